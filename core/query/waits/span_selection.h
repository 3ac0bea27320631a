// Applies a selection's time range and filter to the spans of threads, which are not samples.
#pragma once

#include "core/query/selection.h"
#include "core/query/waits/wait.h"

#include <functional>

namespace perfscope {

/// The spans of one thread that lie in the range and pass the filter.
struct SelectedSpans {
    ThreadId thread{};
    const ThreadStates& states;
    TimeRange range;
    /// The spans [begin, end) touch the range.
    std::size_t begin = 0;
    std::size_t end = 0;
    /// From `begin` on; empty without a filter.
    std::vector<bool> matches;

    bool has(std::size_t index) const { return matches.empty() || matches[index - begin]; }

    /// Calls `visit(wait, length)` for each wait that has some length within the range.
    template <typename Visit>
    void forEachWait(Visit visit) const {
        for (std::size_t index = begin; index < end; ++index) {
            if (!isWaiting(states[index].state) || !has(index)) {
                continue;
            }
            const Wait wait = waitOfSpan(states, thread, index);
            index = waitAround(states, index).last;
            if (const Nanoseconds length = wait.range.overlap(range); length > 0) {
                visit(wait, length);
            }
        }
    }
};

/// Visits, in a parallelFor, each thread that has spans in the selection. The selection's event
/// does not count. In the filter, `pid`, `tid`, `comm`, `cpu` and `time` are the span's own; any
/// other field is that of the sample with the wait's blocking stack, and absent without one.
/// Throws as selectSamples does.
void forEachSelectedThread(const Profile& profile, const Selection& selection,
                           const std::stop_token& stop,
                           const std::function<void(const SelectedSpans&)>& visit);

} // namespace perfscope
