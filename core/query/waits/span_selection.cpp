#include "core/query/waits/span_selection.h"

#include "core/base/parallel.h"
#include "core/query/filter.h"

#include <algorithm>
#include <numeric>

namespace perfscope {
namespace {

/// Numbers the spans of all threads as the rows of one table, which has the trace's fields.
class SpanRows {
public:
    SpanRows(const Trace& trace, const Schedule& schedule) : schedule_(schedule) {
        SampleIndex rows = 0;
        for (const ThreadStates& states : schedule.threads) {
            firstRows_.push_back(rows);
            rows += static_cast<SampleIndex>(states.size());
        }
        for (const Field& field : trace.fields.all()) {
            addFieldOfCause(field);
        }
        addOwnFields(trace);
    }

    const FieldRegistry& fields() const { return fields_; }
    SampleIndex rowOf(ThreadId thread, std::size_t index) const {
        return static_cast<SampleIndex>(firstRows_[indexOf(thread)] + index);
    }

private:
    struct Place {
        ThreadId thread{};
        /// Both parts of a wait answer as its first.
        StateSpan span;
    };

    Place placeOf(SampleIndex row) const {
        const auto first = std::ranges::upper_bound(firstRows_, row) - 1;
        const auto thread = static_cast<ThreadId>(first - firstRows_.begin());
        const ThreadStates& states = schedule_.threads[thread];
        return {thread, states[waitAround(states, row - *first).first]};
    }

    void addFieldOfCause(const Field& original) {
        Field field = original;
        field.read = [this, &original](const Profile& profile, std::span<const SampleIndex> rows,
                                       std::span<FieldValue> values) {
            std::vector<SampleIndex> causes;
            std::vector<std::size_t> positions;
            for (std::size_t position = 0; position < rows.size(); ++position) {
                const StateSpan span = placeOf(rows[position]).span;
                values[position] = std::nullopt;
                if (span.cause != kNoCause && span.state != ThreadState::Queued) {
                    causes.push_back(span.cause);
                    positions.push_back(position);
                }
            }
            std::vector<FieldValue> read(causes.size());
            original.read(profile, causes, read);
            for (std::size_t index = 0; index < read.size(); ++index) {
                values[positions[index]] = read[index];
            }
        };
        fields_.add(std::move(field));
    }

    template <typename Read>
    void addOwnField(std::string name, FieldType type, Read read, TextWriter appendText = {}) {
        const Field* original = fields_.find(name);
        Field field = original != nullptr ? *original : Field{};
        field.name = std::move(name);
        field.type = type;
        field.appendText = std::move(appendText);
        field.read = eachSample([this, read](const Profile& /*profile*/, SampleIndex row) {
            return FieldValue(read(placeOf(row)));
        });
        fields_.add(std::move(field));
    }

    void addOwnFields(const Trace& trace) {
        const TaskTable& tasks = trace.tasks;
        addOwnField("tid", FieldType::Signed,
                    [&tasks](const Place& place) { return tasks.threads[place.thread].tid; });
        addOwnField("pid", FieldType::Signed, [&tasks](const Place& place) {
            return tasks.processes[tasks.threads[place.thread].process].pid;
        });
        addOwnField(
            "comm", FieldType::Text, [](const Place& place) { return indexOf(place.thread); },
            [&tasks](const Profile& /*profile*/, std::uint64_t code, std::string& out) {
                out += tasks.threads[static_cast<ThreadId>(code)].name;
            });
        addOwnField("time", FieldType::Unsigned,
                    [](const Place& place) { return place.span.begin; });
        addOwnField("cpu", FieldType::Unsigned, [](const Place& place) {
            return place.span.cpu == kNoCpu ? std::nullopt : FieldValue(place.span.cpu);
        });
    }

    const Schedule& schedule_;
    std::vector<SampleIndex> firstRows_;
    FieldRegistry fields_;
};

class SpanFilter {
public:
    SpanFilter(const Profile& profile, const Schedule& schedule, std::string_view text)
        : profile_(profile), rows_(*profile.trace, schedule), filter_(text, rows_.fields()) {}

    /// Returns whether any span matches.
    bool apply(SelectedSpans& spans, const std::stop_token& stop) const {
        const SampleIndex firstRow = rows_.rowOf(spans.thread, spans.begin);
        spans.matches.resize(spans.end - spans.begin);
        std::vector<SampleIndex> block;
        std::vector<SampleIndex> kept;
        for (std::size_t done = 0; done < spans.matches.size(); done += block.size()) {
            throwIfStopped(stop);
            block.resize(std::min(SampleSet::kBlockSize, spans.matches.size() - done));
            std::iota(block.begin(), block.end(), static_cast<SampleIndex>(firstRow + done));
            filter_.keepMatches(profile_, block, kept);
        }
        for (const SampleIndex row : kept) {
            spans.matches[row - firstRow] = true;
        }
        return !kept.empty();
    }

private:
    const Profile& profile_;
    SpanRows rows_;
    Filter filter_;
};

} // namespace

void forEachSelectedThread(const Profile& profile, const Selection& selection,
                           const std::stop_token& stop,
                           const std::function<void(const SelectedSpans&)>& visit) {
    const auto* schedule = profile.trace->extension<Schedule>();
    if (schedule == nullptr) {
        return;
    }
    std::optional<SpanFilter> filter;
    if (!selection.filter.empty()) {
        filter.emplace(profile, *schedule, selection.filter);
    }
    const TimeRange range = selection.range.value_or(TimeRange{0, kNoTime});
    parallelFor(schedule->threads.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        const auto thread = static_cast<ThreadId>(index);
        const ThreadStates& states = schedule->threads[thread];
        if (states.extent().overlap(range) == 0) {
            return;
        }
        const auto after = std::ranges::lower_bound(states.spans, range.end, {}, &StateSpan::begin);
        SelectedSpans spans{thread,
                            states,
                            range,
                            states.firstFrom(range.begin),
                            static_cast<std::size_t>(after - states.spans.begin()),
                            {}};
        if (!filter || filter->apply(spans, stop)) {
            visit(spans);
        }
    });
}

} // namespace perfscope
