// Makes the table `counters`, from tracepoints that give a state and from `perf stat record`.
#include "core/decoders/counters/resident_memory.h"
#include "core/decoders/counters/stat_counts.h"
#include "core/decoders/tracepoints/tracepoint_formats.h"
#include "core/store/span_table.h"

#include <fmt/format.h>

#include <cmath>

namespace perfscope {
namespace {

struct CounterTracepoint {
    std::string_view name;
    CounterKind kind;
    /// The value, whose it is, and for memory which part and whether it is the task's own.
    std::array<std::string_view, 4> fields;
};

constexpr auto kCounterTracepoints = std::to_array<CounterTracepoint>({
    {"power:cpu_frequency", CounterKind::Frequency, {"state", "cpu_id"}},
    {"power:cpu_idle", CounterKind::IdleState, {"state", "cpu_id"}},
    {"kmem:rss_stat", CounterKind::Memory, {"size", "mm_id", "member", "curr"}},
});

/// A track is a series, and has a name of its own.
SpanSource counterSource(const Counters& counters) {
    SpanSource source{.table = kCountersTable, .kind = "counter"};
    std::vector<std::uint16_t> nameOf;
    for (const CounterSeries& series : counters.series) {
        nameOf.push_back(std::ranges::find(source.names, series.name) - source.names.begin());
        if (nameOf.back() == source.names.size()) {
            source.names.push_back(series.name);
        }
        source.trackSizes.push_back(series.times.size());
    }
    source.fill = eachSpan([&counters, nameOf](Span& span) {
        const CounterSeries& series = counters.series[span.track];
        span.begin = series.times[span.position];
        span.length = series.rangeOf(span.position).duration();
        span.task = series.task;
        span.cpu = series.cpu;
        span.name = nameOf[span.track];
    });
    const auto valueOf = [&counters](const Span& span, const Reading&) {
        const std::int64_t value = counters.series[span.track].values[span.position];
        return valueIf(value != CounterSeries::kNoValue, value);
    };
    source.fields.push_back(
        {{.name = "value",
          .description =
              "A frequency in kHz, an idle state or -1, bytes of memory, or an interval's count",
          .type = FieldType::Signed,
          .unit = Unit::Count,
          .meaningOf =
              [&counters](const Profile& profile, RowIndex row) {
                  const Span span = findSpanTable(*profile.trace, kCountersTable)->spanAt(row);
                  const CounterSeries& series = counters.series[span.track];
                  return formatCounter(*profile.trace, series,
                                       static_cast<double>(series.values[span.position]));
              }},
         valueOf});
    return source;
}

class CounterDecoder : public Decoder {
public:
    explicit CounterDecoder(DecodeContext& context) : context_(context), trace_(context.trace) {
        for (const CounterTracepoint& tracepoint : kCounterTracepoints) {
            adopt(tracepoint);
        }
    }

    bool rewrites(EventId event) const override { return sources_.contains(event); }

    bool rewrite(EventId event, EventRow row, Sample& sample) override {
        Source& source = sources_.at(event);
        for (std::size_t place = 0; place < source.fields.size(); ++place) {
            const auto value = source.fields[place]->integer(sample.raw);
            source.values[row * source.fields.size() + place] = value.value_or(kUnreadable);
        }
        return true;
    }

    void analyze() override {
        std::vector<CounterSeries> all = readStatCounts(context_);
        for (const CounterSeries& series : all) {
            trace_.span.end = std::max(trace_.span.end, series.end);
        }
        if (!sources_.empty()) {
            replaySamples(all);
        }
        if (!all.empty()) {
            give(trace_.decoded.counters).series = std::move(all);
        }
    }

    void offerSpans() override {
        if (trace_.decoded.counters) {
            trace_.spanSources.push_back(counterSource(*trace_.decoded.counters));
        }
    }

private:
    static constexpr std::uint64_t kUnreadable = kSignBit;
    struct Source {
        const CounterTracepoint* tracepoint = nullptr;
        std::vector<const TracepointField*> fields;
        /// Those of each row, side by side.
        Column<std::uint64_t> values;
    };

    void adopt(const CounterTracepoint& tracepoint) {
        for (const auto& [id, format] : trace_.decoded.tracepoints->byEvent) {
            const Event& event = trace_.events[id];
            if (format.name != tracepoint.name || !event.carries(SampleBit::Raw) ||
                !event.carries(SampleBit::Time)) {
                continue;
            }
            Source source{&tracepoint};
            for (const std::string_view name : tracepoint.fields) {
                if (!name.empty()) {
                    source.fields.push_back(format.field(name));
                }
            }
            if (!std::ranges::contains(source.fields, nullptr)) {
                source.values.resize(event.rowCount * source.fields.size());
                sources_[id] = std::move(source);
                return;
            }
        }
    }

    void replaySamples(std::vector<CounterSeries>& all) const {
        const SampleTable& samples = trace_.samples;
        ResidentMemory memory(context_);
        std::map<std::pair<CounterKind, CpuNumber>, CounterSeries> ofCpus;
        const SampleIndex timed = samples.lowerBound(kNoTime);
        for (SampleIndex sample = 0; sample < timed; ++sample) {
            const auto found = sources_.find(samples.event[sample]);
            if (found == sources_.end()) {
                continue;
            }
            const auto& [tracepoint, fields, values] = found->second;
            const auto row =
                std::span(values).subspan(samples.row[sample] * fields.size(), fields.size());
            if (std::ranges::contains(row, kUnreadable)) {
                continue;
            }
            if (tracepoint->kind == CounterKind::Memory) {
                memory.add(sample,
                           {row[1], row[3] != 0, row[2], static_cast<std::int64_t>(row[0])});
            } else if (const CpuNumber cpu = checkedCpu(row[1]); cpu != kNoCpu) {
                CounterSeries& series = ofCpus[{tracepoint->kind, cpu}];
                if (series.times.empty()) {
                    series = {.kind = tracepoint->kind,
                              .name = std::string(
                                  tracepoint->name.substr(tracepoint->name.find(':') + 1)),
                              .cpu = cpu,
                              .end = trace_.span.end};
                }
                series.add(samples.time[sample], static_cast<std::int32_t>(row[0]));
            }
        }
        for (auto& [key, series] : ofCpus) {
            all.push_back(std::move(series));
        }
        std::ranges::move(memory.take(), std::back_inserter(all));
    }

    DecodeContext& context_;
    Trace& trace_;
    absl::flat_hash_map<EventId, Source> sources_;
};

const Registration<DecoderType> kCounterDecoder(
    {.gives = Product::Counters,
     .needs = {Product::Tracepoints, Product::Schedule, Product::Dispatches},
     .make = [](DecodeContext& context) -> std::unique_ptr<Decoder> {
         return std::make_unique<CounterDecoder>(context);
     }});

} // namespace

std::string formatCounter(const Trace& trace, const CounterSeries& series, double value) {
    constexpr double kKilohertzInGigahertz = 1e6;
    if (series.kind == CounterKind::Frequency) {
        return fmt::format("{:.2f} GHz", value / kKilohertzInGigahertz);
    }
    if (series.kind == CounterKind::IdleState) {
        return value < 0 ? "not idle" : fmt::format("state {:.0f}", value);
    }
    const Unit unit =
        series.kind == CounterKind::Count ? trace.events[series.event].periodUnit : Unit::Bytes;
    return displayNumber(FieldType::Signed, unit == Unit::Events ? Unit::Count : unit,
                         std::llround(value));
}

} // namespace perfscope
