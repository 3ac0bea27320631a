// A wait or a span in words, for tooltips, tables and the inspector.
#pragma once

#include "core/decoders/scheduling/wait.h"
#include "core/query/colors/tint.h"

#include <string>

namespace perfscope {

/// What the state means, in a sentence.
std::string_view stateExplanation(ThreadState state);

/// The same in the timeline and in the Off-CPU tab.
Tint tintOfState(ThreadState state);

/// "12.1 ms", or "at least 12.1 ms" when an end is open.
std::string describeLength(Nanoseconds length, SpanDoubts doubts);
/// Why the length is not exact; empty when it is.
std::string_view describeDoubts(SpanDoubts doubts);

/// "clerk 1 (24135)", "softirq BLOCK" or "an interrupt on CPU 3"; empty without a wake-up.
std::string wakerLabel(const Trace& trace, const Wait& wait);

/// Its length and the parts of that, its stack in one line, and its waker.
std::vector<DetailRow> summarizeWait(const Profile& profile, const Wait& wait);
/// The same, with the stacks of the wait and its waker, and the chain of wakers.
std::vector<DetailSection> describeWait(const Profile& profile, const Wait& wait);

} // namespace perfscope
