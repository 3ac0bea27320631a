// A gzipped pprof profile, with one sample for each stack and thread.
#include "core/base/errors.h"
#include "core/base/ordered_output.h"
#include "core/export/export.h"
#include "core/export/gzip_writer.h"
#include "core/export/pprof_schema.h"
#include "core/export/pprof_tables.h"

#include <protozero/pbf_builder.hpp>

#include <algorithm>
#include <limits>
#include <tuple>

namespace perfscope {
namespace {

using ProfileBuilder = protozero::pbf_builder<pprof::Profile>;

std::int64_t saturated(std::uint64_t amount) {
    return static_cast<std::int64_t>(
        std::min<std::uint64_t>(amount, std::numeric_limits<std::int64_t>::max()));
}

void mergeCosts(std::vector<StackCost>& costs) {
    const auto keyOf = [](const StackCost& cost) {
        return std::tuple(cost.stack, cost.task, cost.kind);
    };
    std::ranges::sort(costs, {}, keyOf);
    std::size_t kept = 0;
    for (const StackCost& cost : costs) {
        if (kept > 0 && keyOf(costs[kept - 1]) == keyOf(cost)) {
            costs[kept - 1].amount += cost.amount;
        } else if (cost.amount > 0) {
            costs[kept++] = cost;
        }
    }
    costs.resize(kept);
}

/// The label fields of Sample messages, encoded once.
class SampleTags {
public:
    SampleTags(const Trace& trace, const std::vector<StackCost>& costs, PprofTables& tables)
        : ofTask_(trace.tasks.tasks.size()) {
        for (const StackCost& cost : costs) {
            if (cost.task != kNoTask && ofTask_[cost.task].empty()) {
                const Task& task = trace.tasks.tasks[cost.task];
                ofTask_[cost.task] = (task.comm ? tag(tables, "comm", *task.comm) : "") +
                                     tag(tables, "pid", std::to_string(task.pid)) +
                                     tag(tables, "tid", std::to_string(task.tid));
            }
        }
        if (std::ranges::any_of(
                costs, [](const StackCost& cost) { return cost.kind != CostKind::OnCpu; })) {
            const std::string waiting = tag(tables, "state", "waiting");
            ofKind_ = {tag(tables, "state", "running"), waiting,
                       waiting + tag(tables, "for", "cpu"),
                       waiting + tag(tables, "for", "hypervisor")};
        }
    }

    void append(const StackCost& cost, std::string& sample) const {
        if (cost.task != kNoTask) {
            sample += ofTask_[cost.task];
        }
        sample += ofKind_[indexOf(cost.kind)];
    }

private:
    static std::string tag(PprofTables& tables, std::string_view key, std::string_view text) {
        std::string bytes;
        protozero::pbf_builder<pprof::Sample> sample(bytes);
        protozero::pbf_builder<pprof::Label> label(sample, pprof::Sample::Label);
        label.add_int64(pprof::Label::Key, tables.stringId(key));
        label.add_int64(pprof::Label::Text, tables.stringId(text));
        label.commit();
        return bytes;
    }

    IdVector<TaskId, std::string> ofTask_;
    std::array<std::string, kCostKindCount> ofKind_;
};

std::string describeProfile(const Scope& source, const CostSeries& series, PprofTables& tables) {
    const Trace& trace = *source.profile.trace;
    std::string bytes;
    ProfileBuilder profile(bytes);
    protozero::pbf_builder<pprof::ValueType> type(profile, pprof::Profile::SampleType);
    type.add_int64(pprof::ValueType::Type, tables.stringId(series.title));
    type.add_int64(
        pprof::ValueType::Unit,
        tables.stringId(series.costs.unit == Unit::Nanoseconds ? "nanoseconds" : "count"));
    type.commit();
    if (trace.hasTime) {
        const Nanoseconds duration =
            trace.span.overlap(source.selection.range.value_or(trace.span));
        profile.add_int64(pprof::Profile::DurationNanos, saturated(duration));
    }
    if (!series.costs.remark.empty()) {
        profile.add_int64(pprof::Profile::Comment, tables.stringId(series.costs.remark));
    }
    return bytes;
}

} // namespace

ExportResult writePprof(const Scope& source, OutputFile& out, const std::stop_token& stop) {
    const CallPaths paths(source.profile, source.shape, {}, stop);
    CostSeries series =
        costSeries(paths, source.selection, Side::Current, CostSplit::ByStackAndTask, stop);
    std::vector<StackCost>& costs = series.costs.stacks;
    mergeCosts(costs);
    PprofTables tables(paths);
    for (const StackCost& cost : costs) {
        throwIfStopped(stop);
        tables.addStack(cost);
    }
    const SampleTags tags(*source.profile.trace, costs, tables);

    GzipWriter gzip(out);
    gzip.write(describeProfile(source, series, tables));
    formatInOrder(
        costs.size(),
        [&](std::size_t index, std::string& bytes) {
            thread_local std::vector<std::uint32_t> locations;
            ProfileBuilder profile(bytes);
            protozero::pbf_builder<pprof::Sample> sample(profile, pprof::Profile::Sample);
            tables.locationsOf(costs[index], locations);
            sample.add_packed_uint64(pprof::Sample::LocationId, locations.begin(), locations.end());
            sample.add_int64(pprof::Sample::Value, saturated(costs[index].amount));
            tags.append(costs[index], bytes);
        },
        [&](std::string_view bytes) { gzip.write(bytes); }, stop);
    gzip.write(tables.finish());
    gzip.finish();
    return {costs.empty(), series.costs.remark};
}

} // namespace perfscope
