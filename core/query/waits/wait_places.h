// Where threads waited: blocking stacks without the scheduler's own frames, merged by name.
#pragma once

#include "core/query/waits/wait_totals.h"

#include <string>

namespace perfscope {

struct WaitSite {
    /// The program's functions, leaf first, without the C library's at either end. The library's
    /// or the kernel's for a stack that has no others.
    std::vector<FunctionId> functions;
    /// The kernel function that called the scheduler if it has a name, or else the library call.
    std::optional<FunctionId> channel;

    bool operator==(const WaitSite&) const = default;
};

WaitSite siteOf(const Profile& profile, StackId stack);
/// "flush_ledger ← clerk"; empty for a site without functions.
std::string siteLabel(const Profile& profile, const WaitSite& site);

struct WaitPlace {
    WaitSite site;
    ThreadState state = ThreadState::Blocked;
    /// One of the stacks merged.
    StackId stack = kEmptyStack;
    WaitSum sum;
    /// In the order of their ids.
    std::vector<ThreadId> threads;
};

/// The most time first, but the waits without a stack last.
std::vector<WaitPlace> placesOfWaits(const Profile& profile, std::span<const WaitTotal> totals,
                                     const std::stop_token& stop = {});

} // namespace perfscope
