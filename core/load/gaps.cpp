#include "core/load/gaps.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace perfscope {
namespace {

/// A gap that begins and ends at the record, on the CPU of its ring.
Gap gapAt(DecodeContext& context, GapKind kind, const SideBandRecord& record, std::uint64_t id) {
    Gap gap{.kind = kind, .range = {record.time, record.time}, .cpu = record.cpu};
    const EventTable& events = context.recording.events;
    if (const auto owner = events.owner(id); owner && gap.cpu == kNoCpu) {
        gap.cpu = checkedCpu(events[owner->event].ids[owner->slot].cpu.value_or(-1));
    }
    if (record.tid != kNoTid) {
        gap.task = context.tasks.find(record.time, record.pid, record.tid).task;
    }
    return gap;
}

/// The last two times at which each CPU wrote a record.
class Silences {
public:
    void note(CpuNumber cpu, Nanoseconds time) {
        knowsCpus_ = knowsCpus_ && cpu != kNoCpu;
        first_ = std::min(first_, time);
        for (TimeRange* lastTwo : {&byCpu_[cpu], &anywhere_}) {
            *lastTwo = {lastTwo->end, std::max(lastTwo->end, time)};
        }
    }

    // The kernel reports a loss with the first record that fits again, which may carry a slightly
    // earlier time. So the loss is the longer of the last two silences on that CPU.
    TimeRange lossBefore(CpuNumber cpu, Nanoseconds time) const {
        const TimeRange lastTwo = knowsCpus_ && cpu != kNoCpu ? byCpu_[cpu] : anywhere_;
        const auto bounded = [&](Nanoseconds bound) {
            return std::min(std::max(bound, first_), time);
        };
        const TimeRange before{bounded(lastTwo.begin), bounded(lastTwo.end)};
        const TimeRange since{before.end, time};
        return since.duration() >= before.duration() ? since : before;
    }

private:
    std::vector<TimeRange> byCpu_ = std::vector<TimeRange>(std::size_t{kNoCpu} + 1);
    TimeRange anywhere_;
    Nanoseconds first_ = kNoTime;
    bool knowsCpus_ = true;
};

void extendLossesBackwards(const Recording& recording, Trace& trace) {
    const SampleTable& samples = trace.samples;
    Silences silences;
    SampleIndex next = 0;
    auto gap = trace.gaps.begin();
    for (const SideBandRecord& record : recording.sideBand) {
        for (; next < samples.size() && samples.time[next] < record.time; ++next) {
            silences.note(samples.cpu[next], samples.time[next]);
        }
        for (; gap != trace.gaps.end() && gap->range.end <= record.time; ++gap) {
            gap->range = silences.lossBefore(gap->cpu, gap->range.end);
        }
        if (record.type == RecordType::Switch || record.type == RecordType::SwitchCpuWide) {
            silences.note(record.cpu, record.time);
        }
    }
}

struct GapCounts {
    std::uint64_t lostRecords = 0;
    std::uint64_t lostSamples = 0;
    std::uint64_t throttles = 0;
};

void noteGaps(const GapCounts& counts, Notices& notices) {
    // perf repeats the kernel's losses as lost samples at the end of a recording.
    if (const std::uint64_t lost = std::max(counts.lostRecords, counts.lostSamples); lost > 0) {
        notices.add(Severity::Warning,
                    fmt::format("The recording lost {}, so totals are too low. A larger buffer "
                                "(perf record -m) or a lower rate avoids that.",
                                formatCount(lost, "record")));
    }
    if (counts.throttles > 0) {
        notices.add(Severity::Warning,
                    fmt::format("The kernel throttled sampling {}. A lower rate avoids that.",
                                formatCount(counts.throttles, "time")));
    }
}

} // namespace

void findGaps(DecodeContext& context) {
    constexpr std::uint16_t kDroppedByFilterFlag = 1U << 15;
    Trace& trace = context.trace;
    GapCounts counts;
    std::vector<Gap> throttled;
    std::map<std::uint64_t, std::size_t> openByStream;
    for (const SideBandRecord& record : context.recording.sideBand) {
        const Words words(record.body, trace.file.byteOrder);
        if (record.type == RecordType::Lost && words.size() >= 2) {
            trace.gaps.push_back(gapAt(context, GapKind::Lost, record, words[0]));
            trace.gaps.back().lostRecords = words[1];
            counts.lostRecords += words[1];
        } else if (record.type == RecordType::LostSamples && !words.empty()) {
            counts.lostSamples += (record.misc & kDroppedByFilterFlag) != 0 ? 0 : words[0];
        } else if (record.type == RecordType::Throttle && words.size() >= 3) {
            openByStream[words[2]] = throttled.size();
            throttled.push_back(gapAt(context, GapKind::Throttled, record, words[1]));
            ++counts.throttles;
        } else if (record.type == RecordType::Unthrottle && words.size() >= 3) {
            if (const auto open = openByStream.extract(words[2])) {
                throttled[open.mapped()].range.end = record.time;
            }
        }
    }
    if (!trace.gaps.empty()) {
        extendLossesBackwards(context.recording, trace);
    }
    trace.gaps.append_range(throttled);
    std::ranges::stable_sort(trace.gaps, {}, [](const Gap& gap) { return gap.range.begin; });
    noteGaps(counts, trace.notices);
}

} // namespace perfscope
