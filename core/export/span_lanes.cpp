// The lanes of spans, which are rows of the table `spans`.

#include "core/base/text.h"
#include "core/decoders/pairs/pair_sources.h"
#include "core/decoders/tracepoints/payload_words.h"
#include "core/export/trace_lanes.h"
#include "core/query/engine/query.h"
#include "core/store/span_table.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

struct SpanLanes {
    std::string_view kind;
    bool (*holds)(const Span&);
    /// The group of lanes that go by CPU or device. Empty gives each thread a lane in its process.
    std::string group;
    /// Of a lane, with the CPU, the device or the thread.
    std::string title;
    /// The fields that give a slice its name, the second where it lacks the first.
    std::array<const char*, 2> nameFields;
    /// Each argument's name, and its field.
    std::vector<std::pair<const char*, const char*>> arguments;
    bool hasStacks = false;
    std::optional<PairKind> pairs;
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
     "",
     "{} state",
     {"name", "kind"},
     {{"cpu", "cpu"}, {"woken by", "waker"}},
     true},
}};

SpanLanes lanesOfPairs(PairKind kind) {
    const PairKindFacts& facts = factsOf(kind);
    constexpr std::array kGroups{"", "Interrupts", "Block devices"};
    constexpr std::array kOwners{"{} ", "CPU {} ", "Device {} "};
    return {facts.name,
            [](const Span&) { return true; },
            kGroups[indexOf(facts.owner)],
            kOwners[indexOf(facts.owner)] + std::string(facts.name),
            {"name", "kind"},
            {{"error", "error"}, {"payload", "trace"}},
            facts.owner != PairOwner::Cpu,
            kind};
}

class SpanLaneWriter {
public:
    SpanLaneWriter(const LaneSource& source, const SpanTable& spans, const SpanLanes& lanes,
                   std::map<std::string, LaneGroup>& groups)
        : source_(source),
          spans_(spans),
          lanes_(lanes),
          reading_(readingOf(source.profile(), source.selection, source.stop)),
          groups_(groups) {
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
            return lanes_.holds(span) && span.duration(reading) > 0 ? FieldValue(numberOfLane(span))
                                                                    : std::nullopt;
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

    /// Its owner and, above that, its level if slices would otherwise overlap without nesting.
    std::uint64_t numberOfLane(const Span& span) const {
        if (lanes_.pairs) {
            const PairedTrack& track =
                source_.trace().decoded.pairs->sets[*lanes_.pairs].tracks[span.track];
            const bool nests = factsOf(*lanes_.pairs).repeat == Repeat::Nests;
            return std::uint64_t{nests ? 0U : track.spans[span.position].level} << 32 | track.owner;
        }
        return lanes_.group.empty() ? indexOf(source_.trace().tasks.tasks[span.task].thread)
                                    : span.cpu;
    }

    void addLane(TraceEventFile& file, std::uint64_t number) {
        const auto title = fmt::runtime(lanes_.title);
        const auto owner = static_cast<std::uint32_t>(number);
        const TaskTable& tasks = source_.trace().tasks;
        if (lanes_.group.empty()) {
            const ThreadId thread{owner};
            added_.emplace(number,
                           file.addLane(file.groupOf(tasks.threads[thread].process),
                                        fmt::format(title, tasks.label(thread)),
                                        sortIndexOf(thread, lanes_.pairs ? ThreadLane::Operations
                                                                         : ThreadLane::States)));
            return;
        }
        const auto [group, isNew] = groups_.try_emplace(lanes_.group);
        group->second = isNew ? file.addGroup(lanes_.group) : group->second;
        const std::string name =
            lanes_.pairs == PairKind::Block ? deviceName(owner) : std::to_string(owner);
        added_.emplace(number, file.addLane(group->second, fmt::format(title, name), owner));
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
    std::map<std::string, LaneGroup>& groups_;
    absl::flat_hash_map<std::uint64_t, EventLane> added_;
};

} // namespace

void writeSpanLanes(const LaneSource& source, TraceEventFile& file) {
    const SpanTable& spans = *findSpanTable(source.trace(), kSpansTable);
    std::vector<SpanLanes> all(kSpanLanes.begin(), kSpanLanes.end());
    for (const SpanSource* each : spans.sources()) {
        if (each->isOfPairs) {
            all.push_back(lanesOfPairs(pairKindOf(*each)));
        }
    }
    std::map<std::string, LaneGroup> groups;
    for (const SpanLanes& lanes : all) {
        const RowSet own =
            spans.rowsOfSources([&](const SpanSource& each) { return each.kind == lanes.kind; });
        const RowSet rows =
            selectAmong(source.profile(), spans, own, source.selection, source.stop);
        SpanLaneWriter(source, spans, lanes, groups)
            .write(sourceOfRows(source.profile(), spans, source.selection, rows, {}, source.stop),
                   file);
    }
}

} // namespace perfscope
