// The counter tracks, which are rows of the table `counters`.

#include "core/decoders/counters/counters.h"
#include "core/export/trace_lanes.h"
#include "core/store/span_table.h"

#include <fmt/format.h>

namespace perfscope {

void writeCounterLanes(const LaneSource& source, TraceEventFile& file) {
    const Trace& trace = source.trace();
    const SpanTable& table = *findSpanTable(trace, kCountersTable);
    const RowSet rows = selectRows(source.profile(), table, source.selection, source.stop);
    const Reading reading = readingOf(source.profile(), source.selection, source.stop);
    std::optional<LaneGroup> machine;
    std::map<std::uint32_t, std::pair<EventLane, std::string>> lanes;
    table.forEachOf(rows, source.stop, [&](RowIndex, const Span& span) {
        if (lanes.contains(span.track)) {
            return;
        }
        const CounterSeries& series = trace.decoded.counters->series[span.track];
        if (series.task == kNoTask && !machine) {
            machine = file.addGroup("Counters");
        }
        const LaneGroup group =
            series.task == kNoTask ? *machine : file.groupOf(trace.tasks.processOf(series.task));
        const std::string name =
            series.cpu == kNoCpu ? series.name : fmt::format("{} CPU {}", series.name, series.cpu);
        lanes.try_emplace(span.track, EventLane(group, 0), jsonString(name));
    });
    file.writeEvents(rows.size(), [&](std::size_t position, std::string& out) {
        const Span span = table.spanAt(rows[position]);
        const auto& [lane, name] = lanes.at(span.track);
        if (const std::int64_t value =
                trace.decoded.counters->series[span.track].values[span.position];
            value != CounterSeries::kNoValue) {
            lane.appendCounter(out, name, span.within(reading).begin, value);
        }
    });
}

} // namespace perfscope
