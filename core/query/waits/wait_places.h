// Where threads waited: blocking stacks without the scheduler's own frames.
#pragma once

#include "core/store/profile.h"

#include <string>

namespace perfscope {

struct WaitSite {
    /// The program's functions, leaf first, without the C library's at either end. The library's
    /// or the kernel's for a stack that has no others.
    std::vector<FunctionId> functions;
    /// The kernel function that called the scheduler if it has a name, or else the library call.
    std::optional<FunctionId> channel;
};

WaitSite siteOf(const Profile& profile, StackId stack);
/// "flush_ledger ← clerk"; empty for a site without functions.
std::string siteLabel(const Profile& profile, const WaitSite& site);

} // namespace perfscope
