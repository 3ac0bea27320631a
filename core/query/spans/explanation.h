// Where the time of a span went, and what each part of it was waiting for.
#pragma once

#include "core/query/timeline/track_index.h"
#include "core/store/spans.h"

namespace perfscope {

struct TimePart {
    TimeUse use = TimeUse::Unknown;
    Nanoseconds time = 0;
    /// The code that ran or waited, innermost first; may be empty.
    std::string where;
    /// Who held the CPU, or who ended the wait and what that thread was doing; may be empty.
    std::string cause;
    /// Its longest single stretch.
    ThreadTime longest;

    /// The innermost function of `where`, and the cause in few words.
    std::string function;
    std::string shortCause;

    /// "Blocked in take_lock ← serve: woken by …"
    std::string describe() const;
    /// "Blocked in take_lock, for indexer (71) running in rebuild"
    std::string summarize() const;
};

struct Explanation {
    /// The longest first. They add up to the time that was asked about.
    std::vector<TimePart> parts;

    Nanoseconds total() const;
    Nanoseconds timeOf(TimeUse use) const;
    /// "30.1 ms blocked, 812 µs running"
    std::string describeUses() const;
};

/// "Waiting for a CPU"
std::string_view titleOfUse(TimeUse use);

class Explainer {
public:
    /// It will be asked only about times within `reach`.
    Explainer(Profile profile, TimeRange reach, std::stop_token stop);

    /// The times of one thread must not overlap.
    Explanation explain(std::span<const ThreadTime> times) const { return explain(times, 0); }

private:
    class Parts;

    /// `depth` counts the wakers that have been followed.
    Explanation explain(std::span<const ThreadTime> times, std::size_t depth) const;

    Profile profile_;
    std::stop_token stop_;
    /// The samples of running code.
    TrackIndex samples_;
};

/// What the recording lacks to explain spans, and how to add it. Empty if nothing.
std::string adviceOnExplaining(const Trace& trace);

} // namespace perfscope
