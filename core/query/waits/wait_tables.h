// The tables of waits: by stack, and one by one. The selection's event does not count in any.
#pragma once

#include "core/decoders/scheduling/wait.h"
#include "core/query/statistics/distribution.h"
#include "core/store/span_table.h"

namespace perfscope {

/// The most time first, but the waits without a stack last.
ResultTable waitsByStack(const Scope& scope, const std::stop_token& stop = {});

/// A wait with an open end has no known length, and is left out. A series for each ThreadState: the
/// one in which it spent most, or Unknown where no wake-up says so.
Distribution waitLengths(const Scope& scope, const std::stop_token& stop = {});

/// The 500 longest of these lengths. One that began before the recording comes after all others.
ResultTable longestWaits(const Scope& scope, std::optional<ValueRange> lengths,
                         const std::stop_token& stop = {});

/// `wait`, and the chain of its wakers.
ResultTable wakersOf(const Profile& profile, const Wait& wait);
/// What `--show wakers --of` takes for it.
std::string subjectOfWait(const Trace& trace, const Wait& wait);

/// A span's stack as a WaitSite's label. It has no name.
Field siteField(const SpanTable& spans);

/// The measures of a table that sums waits: first their time, then how they were made up.
std::vector<Measure> measuresOfWaits(const SpanTable& waits);

} // namespace perfscope
