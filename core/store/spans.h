// Intervals, as decoders offer them. They stay in each decoder's own structures, and take no
// memory of their own.
#pragma once

#include "core/store/fields.h"
#include "core/store/profile.h"
#include "core/store/table.h"
#include "core/store/values.h"

#include <algorithm>

namespace perfscope {

/// What the trace does not show of a span.
struct SpanDoubts {
    /// It began at or before the time given.
    bool openBegin : 1 = false;
    /// It ended at or after the time given.
    bool openEnd : 1 = false;
    /// Records were lost during it.
    bool lost : 1 = false;
    /// Queued only: an interrupt woke it, so the task of the wake-up's sample is a bystander.
    bool wokenByInterrupt : 1 = false;
    bool wokenByHardInterrupt : 1 = false;

    bool isOpen() const { return openBegin || openEnd; }
};

enum class TimeUse : std::uint8_t { Unknown, Running, Runnable, Blocked, Stolen, Interrupted };
inline constexpr std::size_t kTimeUseCount = indexOf(TimeUse::Interrupted) + 1;

struct Span {
    /// Where its source keeps it.
    std::uint32_t track = 0;
    std::uint32_t position = 0;
    /// kNoTime for a total that perf recorded without times.
    Nanoseconds begin = 0;
    Nanoseconds length = 0;
    /// From here on, it is runnable whatever `use` says.
    Nanoseconds queuedFrom = kNoTime;
    /// As of its beginning.
    TaskId task = kNoTask;
    /// It has the stack, and the other fields that the span has none of its own for.
    SampleIndex sample = kNoSample;
    /// That of the event that ended it, for the fields that the first lacks.
    SampleIndex lastSample = kNoSample;
    /// Indexes SpanSource::names.
    std::uint16_t name = 0;
    std::uint16_t source = 0;
    CpuNumber cpu = kNoCpu;
    TimeUse use = TimeUse::Unknown;
    SpanDoubts doubts;
    /// True for only one of the spans of a sample.
    bool ownsSample = true;
    /// False for a position of the track that holds no span.
    bool isRow = true;

    TimeRange range() const { return {begin, begin == kNoTime ? kNoTime : begin + length}; }
    TimeRange within(const Reading& reading) const {
        const TimeRange part = reading.range ? range().clippedTo(*reading.range) : range();
        return reading.within ? hullInWindows(part, reading) : part;
    }
    /// How much of a part of it is selected.
    Nanoseconds selectedOf(TimeRange part, const Reading& reading) const {
        part = reading.range ? part.clippedTo(*reading.range) : part;
        return reading.within ? coveredByWindows(part, reading) : part.duration();
    }
    Nanoseconds duration(const Reading& reading) const {
        return reading.range || reading.within ? selectedOf(range(), reading) : length;
    }
    /// The part of its duration that its thread is known to have waited for a CPU.
    Nanoseconds runnable(const Reading& reading) const {
        return selectedOf(range().clippedTo({use == TimeUse::Runnable ? 0 : queuedFrom, kNoTime}),
                          reading);
    }
    bool isSelected(const Reading& reading) const {
        return isRow && (((!reading.range || reading.range->contains(begin)) &&
                          (!reading.within || beginsInWindows(reading))) ||
                         duration(reading) > 0);
    }

private:
    TimeRange hullInWindows(TimeRange part, const Reading& reading) const;
    Nanoseconds coveredByWindows(TimeRange part, const Reading& reading) const;
    bool beginsInWindows(const Reading& reading) const;
};

struct SpanSource {
    /// A field whose values this source gives for its own spans. Sources may share one.
    struct OwnField {
        Field field;
        std::function<FieldValue(const Span&, const Reading&)> of;
    };

    std::string_view table = kSpansTable;
    std::string kind;
    std::vector<std::string> names;
    /// If not empty: for each name, the kernel function that takes its place once it is known.
    std::vector<Address> namingAddresses;
    /// Each track, such as a thread's or a CPU's, has this many positions.
    std::vector<std::uint32_t> trackSizes;
    /// Completes spans that have only their track and position.
    std::function<void(std::span<Span>)> fill;
    std::vector<OwnField> fields;
    /// Its tracks are CPUs, and not threads.
    bool isOfCpus = false;
    /// Its spans are pairs of events, so that each is an operation of its own. Every position has
    /// one.
    bool isOfPairs = false;

    std::string nameOf(const Profile& profile, std::uint16_t name) const;
};

/// Makes SpanSource::fill from a function of one Span.
template <typename FillOne>
auto eachSpan(const FillOne& fillOne) {
    return [fillOne](std::span<Span> spans) { std::ranges::for_each(spans, fillOne); };
}

} // namespace perfscope
