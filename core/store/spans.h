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

    bool isOpen() const { return openBegin || openEnd; }
};

enum class TimeUse : std::uint8_t { Unknown, Running, Runnable, Blocked, Stolen };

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
        return reading.range ? range().clippedTo(*reading.range) : range();
    }
    Nanoseconds duration(const Reading& reading) const {
        return reading.range ? range().overlap(*reading.range) : length;
    }
    bool isSelected(const Reading& reading) const {
        return isRow && (!reading.range || reading.range->contains(begin) || duration(reading) > 0);
    }
};

struct SpanSource {
    /// A field that only this source's spans have.
    struct OwnField {
        Field field;
        std::function<FieldValue(const Span&)> of;
    };

    std::string_view table = kSpansTable;
    std::string kind;
    std::vector<std::string> names;
    /// Each track, such as a thread's or a CPU's, has this many positions.
    std::vector<std::uint32_t> trackSizes;
    /// Completes spans that have only their track and position.
    std::function<void(std::span<Span>)> fill;
    std::vector<OwnField> fields;
    /// Its tracks are CPUs, and not threads.
    bool isOfCpus = false;
};

/// Makes SpanSource::fill from a function of one Span.
template <typename FillOne>
auto eachSpan(FillOne fillOne) {
    return [fillOne](std::span<Span> spans) { std::ranges::for_each(spans, fillOne); };
}

} // namespace perfscope
