#include "core/query/counters/counter_tracks.h"

#include "core/query/selection.h"
#include "core/query/timeline/sample_density.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace perfscope {
namespace {

constexpr double kNotKnown = std::numeric_limits<double>::quiet_NaN();

/// A level that changes in steps, with its integral over time up to each of them.
class Steps {
public:
    /// `levelAt(position)` is the height of each of the series' steps.
    Steps(const CounterSeries& series, std::function<double(std::size_t)> levelAt)
        : series_(series), levelAt_(std::move(levelAt)), before_(series.times.size()) {
        for (std::size_t step = 1; step < before_.size(); ++step) {
            before_[step] = before_[step - 1] + areaOf(step - 1, kAllTime);
        }
    }

    double meanOver(TimeRange range) const {
        // A column that holds no whole nanosecond shows the one that it lies in.
        range = TimeRange{range.begin, std::max(range.end, range.begin + 1)}.clippedTo(
            {series_.times.front(), series_.end});
        if (range.duration() == 0) {
            return kNotKnown;
        }
        const std::size_t first = stepAt(range.begin);
        const std::size_t last = stepAt(range.end - 1);
        return first == last ? levelAt_(first)
                             : (areaOf(first, range) + (before_[last] - before_[first + 1]) +
                                areaOf(last, range)) /
                                   static_cast<double>(range.duration());
    }

private:
    std::size_t stepAt(Nanoseconds time) const {
        return std::ranges::upper_bound(series_.times, time) - series_.times.begin() - 1;
    }
    double areaOf(std::size_t step, TimeRange range) const {
        return levelAt_(step) * static_cast<double>(series_.rangeOf(step).overlap(range));
    }

    const CounterSeries& series_;
    std::function<double(std::size_t)> levelAt_;
    std::vector<double> before_;
};

/// Not known only where none of them is.
std::vector<double> summedMeans(std::span<const Steps> all, std::span<const Nanoseconds> edges) {
    std::vector<double> sums(edges.size() - 1, kNotKnown);
    for (const Steps& steps : all) {
        for (std::size_t bucket = 0; bucket < sums.size(); ++bucket) {
            const double mean = steps.meanOver({edges[bucket], edges[bucket + 1]});
            sums[bucket] =
                std::isnan(sums[bucket]) ? mean : sums[bucket] + (std::isnan(mean) ? 0 : mean);
        }
    }
    return sums;
}

class StateCounterTracks : public CounterTracks {
public:
    StateCounterTracks(const Trace& trace, CounterKind kind)
        : trace_(trace), lift_(kind == CounterKind::IdleState ? 1 : 0) {
        for (const CounterSeries& series : trace.decoded.counters->series) {
            if (series.kind == kind) {
                add(series);
            }
        }
        // The whole is not known of a process that was there before, but its parts are a floor.
        for (const CounterSeries& series : trace.decoded.counters->series) {
            if (kind == CounterKind::Memory && series.kind == CounterKind::MemoryPart &&
                series.name != "rss.swap") {
                const auto found = lanes_.find(trackOf(series));
                if (found == lanes_.end() || found->second.series->kind == series.kind) {
                    add(series);
                }
            }
        }
        for (const auto& entry : lanes_) {
            tracks.push_back(entry.first);
        }
    }

    std::vector<double> valuesOf(TrackKey track,
                                 std::span<const Nanoseconds> edges) const override {
        return summedMeans(lanes_.at(track).steps, edges);
    }

    std::string format(TrackKey track, double value) const override {
        const CounterSeries& series = *lanes_.at(track).series;
        return (series.kind == CounterKind::MemoryPart ? "at least " : "") +
               formatCounter(trace_, series, value - lift_);
    }

    std::optional<double> fullScale(TrackKey track) const override {
        return track.kind == TrackKind::Cpu ? std::optional(greatest_) : std::nullopt;
    }

private:
    struct Lane {
        const CounterSeries* series = nullptr;
        std::vector<Steps> steps;
    };

    TrackKey trackOf(const CounterSeries& series) const {
        if (series.task == kNoTask) {
            return TrackKey::ofCpu(series.cpu);
        }
        const ProcessId process = trace_.tasks.processOf(series.task);
        const std::vector<ThreadId>& threads = trace_.tasks.processes[process].threads;
        return threads.size() > 1 ? TrackKey::ofProcess(process)
                                  : TrackKey::ofThread(threads.front());
    }

    void add(const CounterSeries& series) {
        Lane& lane = lanes_[trackOf(series)];
        lane.series = &series;
        lane.steps.emplace_back(series, [&series, lift = lift_](std::size_t step) {
            return std::max(static_cast<double>(series.values[step]) + lift, 0.0);
        });
        greatest_ =
            std::max(greatest_, static_cast<double>(std::ranges::max(series.values)) + lift_);
    }

    const Trace& trace_;
    /// Idle states are drawn one higher, so that only a busy CPU has no bar.
    double lift_;
    double greatest_ = 1;
    std::map<TrackKey, Lane> lanes_;
};

/// How much of one event there was in a nanosecond.
class EventRate {
public:
    EventRate(const Trace& trace, EventId event) : trace_(trace), event_(event) {
        if (trace.events[event].sampleCount == 0) {
            addUpCounts();
            return;
        }
        const SampleIndex timed = trace.samples.lowerBound(kNoTime);
        checkpoints_.resize(timed / kStride + 1);
        parallelBlocks(
            checkpoints_.size() - 1, RowSet::kBlockSize, [&](std::size_t begin, std::size_t end) {
                for (std::size_t point = begin; point < end; ++point) {
                    checkpoints_[point + 1] = periodsOf(point * kStride, (point + 1) * kStride);
                }
            });
        std::partial_sum(checkpoints_.begin(), checkpoints_.end(), checkpoints_.begin());
    }
    EventRate(const EventRate&) = delete;
    EventRate& operator=(const EventRate&) = delete;

    std::vector<double> over(std::span<const Nanoseconds> edges) const {
        if (checkpoints_.empty()) {
            return summedMeans(counted_, edges);
        }
        const auto upTo = [&](SampleIndex end) {
            return checkpoints_[end / kStride] + periodsOf(end / kStride * kStride, end);
        };
        const std::vector<SampleIndex> firsts = sampleEdges(trace_.samples, edges);
        std::vector<double> rates(edges.size() - 1);
        std::uint64_t before = upTo(firsts.front());
        for (std::size_t bucket = 0; bucket < rates.size(); ++bucket) {
            const std::uint64_t sum = upTo(firsts[bucket + 1]);
            const Nanoseconds length = trace_.span.overlap({edges[bucket], edges[bucket + 1]});
            rates[bucket] = length == 0 ? kNotKnown : fractionOf(sum - before, length);
            before = sum;
        }
        return rates;
    }

private:
    static constexpr std::size_t kStride = 64;

    std::uint64_t periodsOf(std::size_t begin, std::size_t end) const {
        std::uint64_t sum = 0;
        for (auto sample = static_cast<SampleIndex>(begin); sample < end; ++sample) {
            const EventId own = trace_.samples.event[sample];
            sum += own == event_ || trace_.events[own].whole == event_ ? trace_.period(sample) : 0;
        }
        return sum;
    }

    /// Over all CPUs and threads, whose intervals are the same.
    void addUpCounts() {
        std::map<Nanoseconds, std::uint64_t> sums;
        for (const CounterSeries& series : trace_.decoded.counters->series) {
            for (std::size_t step = 0; series.kind == CounterKind::Count &&
                                       series.event == event_ && step < series.times.size();
                 ++step) {
                sums[series.times[step]] += std::max<std::int64_t>(series.values[step], 0);
                counts_.end = std::max(counts_.end, series.end);
            }
        }
        for (const auto& [time, sum] : sums) {
            counts_.add(time, static_cast<std::int64_t>(sum));
        }
        counted_.emplace_back(counts_, [this](std::size_t step) {
            return fractionOf(counts_.values[step], counts_.rangeOf(step).duration());
        });
    }

    const Trace& trace_;
    EventId event_;
    /// For a sampled event: the sum of its periods before every kStride-th sample of the trace.
    std::vector<std::uint64_t> checkpoints_;
    CounterSeries counts_;
    std::vector<Steps> counted_;
};

class RateTracks : public CounterTracks {
public:
    explicit RateTracks(const Trace& trace) : trace_(trace) {
        for (const EventId event : eventsWithRates(trace)) {
            if (trace.events[event].sampleCount == 0) {
                tracks.push_back(TrackKey::ofRate(event));
            }
        }
    }

    std::vector<double> valuesOf(TrackKey track,
                                 std::span<const Nanoseconds> edges) const override {
        std::vector<double> rates = rateOf(track.event()).over(edges);
        if (const std::optional<EventId> divisor = track.divisor()) {
            std::ranges::transform(
                rates, rateOf(*divisor).over(edges), rates.begin(),
                [](double above, double below) { return below > 0 ? above / below : kNotKnown; });
        }
        return rates;
    }

    std::string format(TrackKey track, double value) const override {
        const auto number = [](double amount) {
            return displayNumber(FieldType::Real, Unit::Count, realValue(amount));
        };
        const auto isTime = [this](EventId event) {
            return trace_.events[event].periodUnit == Unit::Nanoseconds;
        };
        const std::optional<EventId> divisor = track.divisor();
        if (divisor && (isTime(track.event()) || !isTime(*divisor))) {
            return number(value) + (isTime(track.event()) && !isTime(*divisor) ? " ns" : "");
        }
        if (isTime(track.event())) {
            return number(value) +
                   (trace_.events[track.event()].attr.isCpuClock() ? " CPUs" : " s/s");
        }
        return number(value * kNanosecondsPerSecond) + "/s";
    }

    Nanoseconds grainOf(TrackKey track) const override {
        constexpr std::size_t kSamplesInBucket = 12;
        const std::size_t fewest =
            std::min(trace_.events[track.event()].sampleCount,
                     trace_.events[track.divisor().value_or(track.event())].sampleCount);
        // A rare event's bursts would vanish in the buckets that its mean rate asks for.
        constexpr std::size_t kFewestBuckets = 100;
        return fewest == 0
                   ? 0
                   : trace_.span.duration() / std::max(fewest / kSamplesInBucket, kFewestBuckets);
    }

private:
    const EventRate& rateOf(EventId event) const {
        return rates_.try_emplace(event, trace_, event).first->second;
    }

    const Trace& trace_;
    mutable std::map<EventId, EventRate> rates_;
};

} // namespace

std::unique_ptr<CounterTracks> makeStateCounterTracks(const Trace& trace, CounterKind kind) {
    auto made =
        trace.decoded.counters ? std::make_unique<StateCounterTracks>(trace, kind) : nullptr;
    return made && !made->tracks.empty() ? std::move(made) : nullptr;
}

std::unique_ptr<CounterTracks> makeRateTracks(const Trace& trace) {
    return eventsWithRates(trace).empty() ? nullptr : std::make_unique<RateTracks>(trace);
}

std::vector<EventId> eventsWithRates(const Trace& trace) {
    std::vector<EventId> events = sampledEvents(trace);
    std::erase_if(events,
                  [&](EventId event) { return !trace.events[event].carries(SampleBit::Time); });
    if (trace.decoded.counters) {
        for (const CounterSeries& series : trace.decoded.counters->series) {
            if (series.kind == CounterKind::Count && !std::ranges::contains(events, series.event)) {
                events.push_back(series.event);
            }
        }
    }
    return events;
}

} // namespace perfscope
