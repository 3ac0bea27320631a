#include "core/query/timeline/track_index.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/query/calls/call_labels.h"
#include "core/query/timeline/galloping_search.h"

#include <algorithm>
#include <limits>

namespace perfscope {

namespace {

constexpr std::size_t kSmallestChunk = 1 << 16;

std::vector<std::size_t> firstSlotsOf(const TaskTable& tasks) {
    std::vector<std::size_t> firsts{0};
    for (const std::size_t count :
         {std::size_t{kMostCpus}, tasks.threads.size(), tasks.processes.size(),
          tasks.commands.size(), std::size_t{1}}) {
        firsts.push_back(firsts.back() + count);
    }
    return firsts;
}

/// The position of the first sample, from `from` on, that is not before `time`.
std::size_t firstPositionAt(const SampleTable& table, const RowSet& samples, Nanoseconds time,
                            std::size_t from = 0) {
    return gallopPast(from, samples.size(),
                      [&](std::size_t position) { return table.time[samples[position]] < time; });
}

} // namespace

/// Finds the lists that each sample belongs in.
class TrackIndex::Slots {
public:
    Slots(const TrackIndex& index, const Trace& trace, bool hasCommands)
        : table_(trace.samples), other_(index.slotOf({})) {
        ofTask_.reserve(trace.tasks.tasks.size());
        for (const Task& task : trace.tasks.tasks) {
            const ProcessId process = trace.tasks.threads[task.thread].process;
            const bool isGroup = trace.tasks.processes[process].threads.size() > 1;
            const CommandId command = trace.tasks.processes[process].command;
            ofTask_.add({index.slotOf(TrackKey::ofThread(task.thread)),
                         isGroup ? index.slotOf(TrackKey::ofProcess(process)) : kNone,
                         hasCommands && trace.tasks.commands[command].processCount > 1
                             ? index.slotOf(TrackKey::ofCommand(command))
                             : kNone});
        }
    }

    /// Calls `visit(slot, sample)` for the samples at the positions [begin, end).
    template <typename Visit>
    void forEach(const RowSet& samples, std::size_t begin, std::size_t end,
                 const std::stop_token& stop, Visit visit) const {
        for (std::size_t position = begin; position < end; ++position) {
            if (position % kSmallestChunk == 0) {
                throwIfStopped(stop);
            }
            const SampleIndex sample = samples[position];
            const CpuNumber cpu = table_.cpu[sample];
            const TaskId task = table_.task[sample];
            const bool hasCpu = cpu < kMostCpus;
            if (hasCpu) {
                visit(cpu, sample);
            }
            if (task != kNoTask) {
                const TaskSlots& slots = ofTask_[task];
                visit(slots.thread, sample);
                if (slots.process != kNone) {
                    visit(slots.process, sample);
                }
                if (slots.command != kNone) {
                    visit(slots.command, sample);
                }
            } else if (!hasCpu) {
                visit(other_, sample);
            }
        }
    }

private:
    static constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();
    struct TaskSlots {
        std::size_t thread;
        std::size_t process;
        std::size_t command;
    };

    const SampleTable& table_;
    std::size_t other_;
    IdVector<TaskId, TaskSlots> ofTask_;
};

// A counting sort: each chunk counts its samples by slot, and then fills its part of each list.
TrackIndex::TrackIndex(const Trace& trace, RowSet samples, const std::stop_token& stop,
                       bool hasCommands)
    : all_(std::move(samples)),
      size_(firstPositionAt(trace.samples, all_, kNoTime)),
      firstSlots_(firstSlotsOf(trace.tasks)) {
    const std::size_t slotCount = firstSlots_.back();
    const std::size_t chunkSize = std::max({kSmallestChunk, slotCount, size() / workerCount() + 1});
    const Slots slots(*this, trace, hasCommands);

    std::vector<std::vector<std::size_t>> cursors(blockCount(size(), chunkSize));
    parallelBlocks(size(), chunkSize, [&](std::size_t begin, std::size_t end) {
        std::vector<std::size_t>& counts = cursors[begin / chunkSize];
        counts.resize(slotCount);
        slots.forEach(all_, begin, end, stop,
                      [&](std::size_t slot, SampleIndex /*sample*/) { ++counts[slot]; });
    });

    starts_.resize(slotCount + 1);
    std::size_t total = 0;
    for (std::size_t slot = 0; slot < slotCount; ++slot) {
        for (std::vector<std::size_t>& chunk : cursors) {
            total += std::exchange(chunk[slot], total);
        }
        starts_[slot + 1] = total;
    }

    lists_.resize(total);
    parallelBlocks(size(), chunkSize, [&](std::size_t begin, std::size_t end) {
        std::vector<std::size_t>& next = cursors[begin / chunkSize];
        slots.forEach(all_, begin, end, stop,
                      [&](std::size_t slot, SampleIndex sample) { lists_[next[slot]++] = sample; });
    });
}

std::size_t TrackIndex::countWithin(const SampleTable& table, TimeRange range) const {
    const std::size_t begin = firstPositionAt(table, all_, range.begin);
    return firstPositionAt(table, all_, range.end, begin) - begin;
}

SampleColumns TrackIndex::overview(const SampleTable& table,
                                   std::span<const Nanoseconds> edges) const {
    std::vector<std::uint32_t> positions;
    positions.reserve(edges.size());
    std::size_t position = 0;
    for (const Nanoseconds edge : edges) {
        position = firstPositionAt(table, all_, edge, position);
        positions.push_back(static_cast<std::uint32_t>(position));
    }
    return SampleColumns(std::move(positions));
}

std::size_t TrackIndex::slotOf(TrackKey track) const {
    return firstSlots_[indexOf(track.kind)] + track.id;
}

std::span<const SampleIndex> TrackIndex::samplesOf(TrackKey track) const {
    const std::size_t slot = track.canHaveSamples() ? slotOf(track) : 0;
    if (!track.canHaveSamples() || slot >= firstSlots_[indexOf(track.kind) + 1]) {
        return {};
    }
    return std::span(lists_).subspan(starts_[slot], starts_[slot + 1] - starts_[slot]);
}

std::vector<TrackKey> TrackIndex::tracks() const {
    std::vector<TrackKey> found;
    for (std::size_t kind = 0; kind + 1 < firstSlots_.size(); ++kind) {
        for (std::size_t slot = firstSlots_[kind]; slot < firstSlots_[kind + 1]; ++slot) {
            if (starts_[slot] < starts_[slot + 1]) {
                found.push_back({static_cast<TrackKind>(kind),
                                 static_cast<std::uint32_t>(slot - firstSlots_[kind])});
            }
        }
    }
    return found;
}

std::span<const SampleIndex> samplesWithin(const SampleTable& table,
                                           std::span<const SampleIndex> samples, TimeRange range) {
    const auto begin = std::ranges::lower_bound(samples, table.lowerBound(range.begin));
    return {begin, std::lower_bound(begin, samples.end(), table.lowerBound(range.end))};
}

std::optional<SampleIndex> nearestSample(const SampleTable& table,
                                         std::span<const SampleIndex> samples, TimeRange range,
                                         Nanoseconds time) {
    const std::span<const SampleIndex> near = samplesWithin(table, samples, range);
    if (near.empty()) {
        return std::nullopt;
    }
    const auto after = std::ranges::lower_bound(near, table.lowerBound(time));
    if (after == near.begin()) {
        return *after;
    }
    const SampleIndex before = *(after - 1);
    return after == near.end() || time - table.time[before] <= table.time[*after] - time ? before
                                                                                         : *after;
}

std::vector<TrackKey> tracksOfSample(const Trace& trace, SampleIndex sample) {
    return tracksOf(trace.tasks, trace.samples.cpu[sample], trace.samples.task[sample]);
}

std::vector<TrackKey> tracksOf(const TaskTable& tasks, CpuNumber cpu, TaskId task) {
    std::vector<TrackKey> tracks;
    if (cpu != kNoCpu) {
        tracks.push_back(TrackKey::ofCpu(cpu));
    }
    if (task != kNoTask) {
        const ThreadId thread = tasks.tasks[task].thread;
        tracks.push_back(TrackKey::ofThread(thread));
        tracks.push_back(TrackKey::ofProcess(tasks.processOf(task)));
        if (const CommandId command = tasks.processes[tasks.processOf(task)].command;
            tasks.commands[command].processCount > 1) {
            tracks.push_back(TrackKey::ofCommand(command));
        }
    }
    if (tracks.empty()) {
        tracks.emplace_back();
    }
    return tracks;
}

} // namespace perfscope
