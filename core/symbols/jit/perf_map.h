// Parses perf-PID.map, in which a runtime lists the code that it compiled.
#pragma once

#include "core/symbols/symbol_table.h"

namespace perfscope {

/// Lines are "START SIZE NAME"; others are skipped. The list has no times, so where code was
/// replaced, the last line for an address names it.
SymbolTable parsePerfMap(std::string_view text);

} // namespace perfscope
