#include "core/store/table.h"

#include "core/store/span_table.h"
#include "core/store/span_windows.h"

namespace perfscope {
namespace {

class SamplesAsTable : public Table {
public:
    explicit SamplesAsTable(const Trace& trace) : trace_(trace), samples_(trace.samples) {}

    std::string_view name() const override { return kSamplesTable; }
    const FieldRegistry& fields() const override { return trace_.fields; }

    RowSet rowsAround(const std::optional<TimeRange>& range) const override {
        const SampleIndex first = range ? samples_.lowerBound(range->begin) : 0;
        return {first, range ? std::max(first, samples_.lowerBound(range->end)) : samples_.size()};
    }

    bool keepsAll(std::optional<EventId> event, bool /*hasRange*/) const override {
        return !event || trace_.events[*event].sampleCount == samples_.size();
    }

    void keep(const Reading& reading, std::optional<EventId> event, RowSet::Block rows,
              std::vector<RowIndex>& kept) const override {
        IdVector<EventId, std::uint8_t> isWanted(trace_.events.size());
        for (const EventId each : isWanted.ids()) {
            isWanted[each] = !event || each == event || trace_.events[each].whole == event ? 1 : 0;
        }
        const auto first = std::ssize(kept);
        std::size_t count = kept.size();
        kept.resize(count + rows.size());
        for (const SampleIndex sample : rows) {
            kept[count] = sample;
            count += isWanted[samples_.event[sample]];
        }
        kept.resize(count);
        if (reading.within) {
            const auto isOutside = [&](SampleIndex sample) {
                return !reading.within->holds(trace_.tasks, samples_.task[sample],
                                              samples_.cpu[sample], samples_.time[sample]);
            };
            kept.erase(std::remove_if(kept.begin() + first, kept.end(), isOutside), kept.end());
        }
    }

    void readStacks(RowSet::Block rows, std::span<StackId> stacks) const override {
        std::ranges::transform(rows, stacks.begin(),
                               [&](RowIndex row) { return samples_.stack[row]; });
    }

    void readTasks(RowSet::Block rows, std::span<TaskId> tasks) const override {
        std::ranges::transform(rows, tasks.begin(),
                               [&](RowIndex row) { return samples_.task[row]; });
    }

    RowPlace placeOf(RowIndex row) const override { return {.sample = row}; }

private:
    const Trace& trace_;
    const SampleTable& samples_;
};

} // namespace

void addTables(Trace& trace) {
    trace.tables.push_back(std::make_unique<SamplesAsTable>(trace));
    for (const std::string_view name : {kSpansTable, kWaitsTable, kOffCpuTable, kCountersTable}) {
        if (name == kSpansTable || name == kCountersTable ||
            std::ranges::contains(trace.spanSources, name, &SpanSource::table)) {
            trace.tables.push_back(std::make_unique<SpanTable>(trace, name));
        }
    }
    trace.fields.tolerate(trace.findTable(kSpansTable)->fields());
}

} // namespace perfscope
