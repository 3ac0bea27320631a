// The tables of the Off-CPU tab. Their rows are in the order of their inputs.
#pragma once

#include "core/query/waits/thread_times.h"
#include "core/query/waits/wait_lengths.h"
#include "core/query/waits/wait_places.h"
#include "ui/models/result_table.h"

namespace perfscope {

struct ThreadWaits {
    ThreadId thread{};
    WaitSum sum;
};

ResultTable placeTable(const Profile& profile, std::span<const WaitPlace> places);
/// For a trace with switches.
ResultTable threadStateTable(const Trace& trace, std::span<const ThreadTimes> threads);
/// For a trace that has only the samples of `--off-cpu`.
ResultTable threadWaitTable(const Trace& trace, std::span<const ThreadWaits> threads);
/// Also for a chain of wakers.
ResultTable waitTable(const Profile& profile, std::span<const ClippedWait> waits);

} // namespace perfscope
