#include "core/decoders/counters/stat_counts.h"

#include <cmath>

namespace perfscope {
namespace {

class StatReader {
public:
    explicit StatReader(DecodeContext& context) : context_(context) {}

    void read(const SideBandRecord& record) {
        ByteCursor body = context_.recording.cursor(record);
        if (record.type == RecordType::ThreadMap) {
            readThreads(body);
        } else if (record.type == RecordType::StatConfig) {
            readSettings(body);
        } else if (record.type == RecordType::Stat) {
            readCount(body);
        } else if (record.type == RecordType::StatRound) {
            body.skip(sizeof(std::uint64_t)); // whether it is the last
            endInterval(body.u64());
        }
    }

    std::vector<CounterSeries> take() {
        std::vector<CounterSeries> all;
        for (auto& [key, counter] : counters_) {
            if (!counter.series.times.empty()) {
                all.push_back(std::move(counter.series));
            }
        }
        return all;
    }

private:
    /// Since the counter was opened.
    struct Totals {
        std::uint64_t count = 0;
        Nanoseconds enabled = 0;
        Nanoseconds running = 0;
    };
    struct Counter {
        CounterSeries series;
        Totals before;
        std::optional<Totals> now;
    };

    void readThreads(ByteCursor& body) {
        constexpr std::size_t kNameBytes = 16;
        const std::size_t count = body.checkedCount(body.u64(), sizeof(std::uint64_t) + kNameBytes);
        tasks_.clear();
        for (std::size_t index = 0; index < count; ++index) {
            const auto tid = static_cast<std::int32_t>(body.u64());
            const std::string_view name = textBeforeNul(body.take(kNameBytes));
            // Of several threads, the file does not say whose they are.
            tasks_.push_back(
                tid <= 0 ? kNoTask : context_.tasks.find(0, count == 1 ? tid : kNoTid, tid).task);
            if (tid > 0 && !name.empty()) {
                context_.tasks.suggestName(tasks_.back(), name);
            }
        }
    }

    void readSettings(ByteCursor& body) {
        constexpr std::uint64_t kScaleSetting = 2;
        for (std::size_t left = body.checkedCount(body.u64(), 2 * sizeof(std::uint64_t)); left > 0;
             --left) {
            const std::uint64_t setting = body.u64();
            const bool isOn = body.u64() != 0;
            scales_ = setting == kScaleSetting ? isOn : scales_;
        }
    }

    void readCount(ByteCursor& body) {
        const auto owner = context_.recording.events.owner(body.u64());
        const std::uint32_t cpu = body.u32();
        const std::uint32_t thread = body.u32();
        const Totals totals{body.u64(), body.u64(), body.u64()};
        if (!owner) {
            context_.trace.notices.add(Severity::Warning,
                                       "Skipped a count whose id belongs to no event.");
            return;
        }
        Counter& counter = counters_[{owner->event, cpu, thread}];
        counter.now = totals;
        counter.series.name = context_.trace.events[owner->event].name;
        counter.series.event = owner->event;
        counter.series.task = thread < tasks_.size() ? tasks_[thread] : kNoTask;
        counter.series.cpu = counter.series.task == kNoTask ? checkedCpu(cpu) : kNoCpu;
    }

    std::int64_t countSince(const Totals& before, const Totals& now) const {
        if (now.running <= before.running || now.enabled < before.enabled ||
            now.count < before.count) {
            return CounterSeries::kNoValue;
        }
        const std::uint64_t count = now.count - before.count;
        const Nanoseconds enabled = now.enabled - before.enabled;
        const Nanoseconds running = now.running - before.running;
        const double scaled = static_cast<double>(count) * static_cast<double>(enabled) /
                              static_cast<double>(running);
        if (scaled >= static_cast<double>(INT64_MAX) || count > INT64_MAX) {
            return CounterSeries::kNoValue;
        }
        return scales_ && running < enabled ? static_cast<std::int64_t>(scaled)
                                            : static_cast<std::int64_t>(count);
    }

    void endInterval(Nanoseconds time) {
        if (time <= reached_ || time > INT64_MAX) {
            return;
        }
        for (auto& [key, counter] : counters_) {
            if (counter.now) {
                CounterSeries& series = counter.series;
                series.add(series.times.empty() ? 0 : series.end,
                           countSince(counter.before, *counter.now));
                series.end = time;
                counter.before = *std::exchange(counter.now, {});
            }
        }
        reached_ = time;
    }

    DecodeContext& context_;
    std::vector<TaskId> tasks_;
    bool scales_ = true;
    Nanoseconds reached_ = 0;
    std::map<std::tuple<EventId, std::uint32_t, std::uint32_t>, Counter> counters_;
};

} // namespace

std::vector<CounterSeries> readStatCounts(DecodeContext& context) {
    StatReader reader(context);
    for (const SideBandRecord& record : context.recording.statRecords) {
        try {
            reader.read(record);
        } catch (const Truncated&) {
            context.trace.notices.add(Severity::Damage, kShortRecordNotice);
        }
    }
    return reader.take();
}

} // namespace perfscope
