// Functions of one binary that share a name: overloads, clones, and static functions.
#pragma once

#include "core/store/trace.h"

namespace perfscope {

/// Gives each of them a `distinctName`: with its parameters where those differ, else its offset. A
/// public name that would be ambiguous is dropped.
void tellNamesakesApart(std::span<Function> functions);

/// The name with its parameters, where the symbol has them.
std::string signatureOf(const Function& function);

/// Whether `text` is the function's label, its signature, its public name, or the name that its
/// namesakes share.
bool isCalled(const Trace& trace, const Function& function, std::string_view text);

} // namespace perfscope
