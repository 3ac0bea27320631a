// The names of functions in DWARF, which only some entries spell out in full.
#pragma once

#include <elfutils/libdw.h>

#include <string>

namespace perfscope {

/// Deeper nesting than any compiler makes; a damaged file could otherwise exhaust the stack.
inline constexpr int kDeepestDwarfEntry = 256;

/// The attribute's text, also from the entries that this one completes; null without it.
const char* dwarfText(Dwarf_Die& entry, unsigned attribute);

bool isDwarfTypeScope(int tag);

/// The entry that first declares the function of which `entry` is an instance.
Dwarf_Die dwarfDeclarationOf(Dwarf_Die entry);

/// Qualified and demangled, like the function's symbol if it had one.
std::string dwarfFunctionName(Dwarf_Die& entry);

} // namespace perfscope
