// The lanes of spans, which are rows of the table `spans`.

#include "core/base/text.h"
#include "core/export/trace_lanes.h"
#include "core/query/engine/query.h"
#include "core/store/span_table.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

struct SpanLanes {
    std::string_view kind;
    bool (*holds)(const Span&);
    /// The group of lanes that go by CPU. Null gives each thread a lane in its process.
    const char* group;
    /// Of a lane, with the CPU or the thread.
    const char* title;
    /// The fields that give a slice its name, the second where it lacks the first.
    std::array<const char*, 2> nameFields;
    /// Each argument's name, and its field.
    std::vector<std::pair<const char*, const char*>> arguments;
    bool hasStacks = false;
};

const std::array<SpanLanes, 3> kSpanLanes{{
    {"dispatch",
     [](const Span&) { return true; },
     "Hypervisor",
     "vCPU {}",
     {"name", "kind"},
     {{"preempt_reason", "dtl.preempt_reason"},
      {"dispatch_reason", "dtl.dispatch_reason"},
      {"processor_id", "dtl.processor_id"}}},
    {"state",
     [](const Span& span) { return span.use == TimeUse::Running && span.cpu != kNoCpu; },
     "Scheduler",
     "CPU {}",
     {"comm", "thread"},
     {{"pid", "pid"}, {"tid", "tid"}}},
    {"state",
     [](const Span& span) { return span.use != TimeUse::Unknown; },
     nullptr,
     "{} state",
     {"name", "kind"},
     {{"cpu", "cpu"}, {"woken by", "waker"}},
     true},
}};

class SpanLaneWriter {
public:
    SpanLaneWriter(const LaneSource& source, const SpanTable& spans, const SpanLanes& lanes)
        : source_(source),
          spans_(spans),
          lanes_(lanes),
          reading_{source.profile(), source.selection.range, source.stop} {
        for (const char* name : lanes.nameFields) {
            fields_.emplace_back("", spans.fields().find(name));
        }
        for (const auto& [argument, name] : lanes.arguments) {
            if (const Field* field = spans.fields().find(name)) {
                fields_.emplace_back("," + jsonString(argument) + ":", field);
            }
        }
    }

    void write(const RowSource& selected, TraceEventFile& file) {
        const Field laneOf = spans_.fieldOf({}, [this](const Span& span, const Reading& reading) {
            return valueIf(lanes_.holds(span) && span.duration(reading) > 0 &&
                               spans_.sources()[span.source]->kind == lanes_.kind,
                           numberOfLane(span));
        });
        RowSource rows = selected.having(laneOf, source_.stop);
        rows.by = {laneOf};
        const ResultTable used = runQuery({{rows}}, source_.stop);
        for (RowIndex row = 0; row < used.size(); ++row) {
            addLane(file, *used.columns.front().valueAt(row));
        }
        file.writeEvents(
            blockCount(rows.rows.size(), kSpansAtOnce),
            [&](std::size_t block, std::string& out) {
                std::vector<RowIndex> scratch;
                const std::size_t begin = block * kSpansAtOnce;
                appendSlices(rows.rows.slice(
                                 begin, std::min(begin + kSpansAtOnce, rows.rows.size()), scratch),
                             out);
            },
            1);
    }

private:
    static constexpr std::size_t kSpansAtOnce = 512;

    std::uint64_t numberOfLane(const Span& span) const {
        return lanes_.group != nullptr ? span.cpu
                                       : indexOf(source_.trace().tasks.tasks[span.task].thread);
    }

    void addLane(TraceEventFile& file, std::uint64_t number) {
        const auto title = fmt::runtime(lanes_.title);
        const TaskTable& tasks = source_.trace().tasks;
        const auto thread = static_cast<ThreadId>(number);
        if (lanes_.group != nullptr && !group_) {
            group_ = file.addGroup(lanes_.group);
        }
        added_.emplace(number, group_ ? file.addLane(*group_, fmt::format(title, number), number)
                                      : file.addLane(file.groupOf(tasks.threads[thread].process),
                                                     fmt::format(title, tasks.label(thread)),
                                                     sortIndexOf(thread, ThreadLane::States)));
    }

    void appendSlices(RowSet::Block rows, std::string& out) const {
        std::vector<std::vector<FieldValue>> values;
        for (const auto& [lead, field] : fields_) {
            field->read(reading_, rows, values.emplace_back(rows.size()));
        }
        std::string name;
        std::string arguments;
        spans_.forEach(rows, [&](std::size_t index, const Span& span) {
            name.clear();
            arguments.clear();
            for (std::size_t place = 0; place < fields_.size(); ++place) {
                const auto& [lead, field] = fields_[place];
                if (const FieldValue value = values[place][index];
                    value && (!lead.empty() || name.empty())) {
                    std::string& json = lead.empty() ? name : arguments += lead;
                    field->isText() ? appendJsonString(json, field->plain(reading_, *value))
                                    : appendNumber(json, field->type, field->unit, *value);
                }
            }
            appendDoubtAndStack(span, arguments);
            added_.at(numberOfLane(span))
                .appendSlice(out, name, span.within(reading_),
                             std::string_view(arguments).substr(arguments.empty() ? 0 : 1));
        });
    }

    void appendDoubtAndStack(const Span& span, std::string& arguments) const {
        if (span.doubts.lost || span.doubts.isOpen()) {
            arguments += span.doubts.lost ? R"(,"doubt":"records were lost during it")"
                                          : R"(,"doubt":"it may have been longer")";
        }
        if (lanes_.hasStacks && span.sample != kNoSample && span.ownsSample) {
            source_.appendStackArgument(arguments, source_.trace().samples.stack[span.sample]);
        }
    }

    const LaneSource& source_;
    const SpanTable& spans_;
    const SpanLanes& lanes_;
    Reading reading_;
    /// Each with what goes before its value, which is nothing for those of the name.
    std::vector<std::pair<std::string, const Field*>> fields_;
    std::optional<LaneGroup> group_;
    absl::flat_hash_map<std::uint64_t, EventLane> added_;
};

} // namespace

void writeSpanLanes(const LaneSource& source, TraceEventFile& file) {
    const SpanTable& spans = *findSpanTable(source.trace(), kSpansTable);
    const RowSource selected =
        sourceOf({source.profile()}, spans, source.selection, {}, source.stop);
    for (const SpanLanes& lanes : kSpanLanes) {
        SpanLaneWriter(source, spans, lanes).write(selected, file);
    }
}

} // namespace perfscope
