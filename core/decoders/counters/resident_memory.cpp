#include "core/decoders/counters/resident_memory.h"

namespace perfscope {

ResidentMemory::ResidentMemory(const DecodeContext& context) : trace_(context.trace) {
    for (const SideBandRecord& record : context.recording.sideBand) {
        if (record.type == RecordType::Comm && (record.misc & kExecFlag) != 0) {
            newPids_.insert(record.pid);
        }
    }
    for (const Thread& thread : trace_.tasks.threads) {
        if (thread.started && thread.tid == trace_.tasks.processes[thread.process].pid) {
            newPids_.insert(thread.tid);
        }
    }
}

void ResidentMemory::note(ProcessId process, Part part, Nanoseconds time, std::int64_t bytes) {
    constexpr std::array kNames{"rss.file", "rss.anon", "rss.swap", "rss.shared", "rss"};
    CounterSeries& series = series_[{process, part}];
    if (series.times.empty()) {
        const TaskTable& tasks = trace_.tasks;
        const std::vector<ThreadId>& threads = tasks.processes[process].threads;
        const auto first =
            std::ranges::find(threads, tasks.processes[process].pid,
                              [&](ThreadId thread) { return tasks.threads[thread].tid; });
        const Thread& main = tasks.threads[first != threads.end() ? *first : threads.front()];
        series = {.kind = part == Whole ? CounterKind::Memory : CounterKind::MemoryPart,
                  .name = kNames[part],
                  .task = main.tasks.back(),
                  .end = std::min(main.exited.value_or(kNoTime), trace_.span.end)};
    }
    if (series.times.empty() || series.values.back() != bytes) {
        series.add(time, bytes);
        series.end = std::max(series.end, time);
    }
}

// A space's id is a hash of its address, so a later process may get it again. The kernel also
// changes spaces that are not the current task's: at a fork, an exit, or to reclaim pages.
void ResidentMemory::add(SampleIndex sample, const Change& change) {
    const TaskId task = trace_.samples.task[sample];
    const Nanoseconds time = trace_.samples.time[sample];
    if (change.part >= Whole || task == kNoTask) {
        return;
    }
    Space& space = spaces_[change.space];
    const auto hasLeft = [&](ProcessId owner) {
        const auto hasExited = [&](ThreadId thread) {
            return trace_.tasks.threads[thread].exited.value_or(kNoTime) < time;
        };
        const std::vector<ThreadId>& threads = trace_.tasks.processes[owner].threads;
        return spaceOf_[owner] != change.space || std::ranges::all_of(threads, hasExited);
    };
    const ProcessId current = trace_.tasks.processOf(task);
    if (space.owner && (!change.isCurrent || space.owner != current) && hasLeft(*space.owner)) {
        space = {};
    }
    if (change.isCurrent) {
        space.owner = current;
        spaceOf_[current] = change.space;
    }
    space.bytes[change.part] = change.bytes;
    if (!space.owner) {
        return;
    }
    for (const Part part : {File, Anonymous, Swapped, Shared}) {
        if (space.bytes[part]) {
            note(*space.owner, part, time, *space.bytes[part]);
        }
    }
    if (newPids_.contains(trace_.tasks.processes[*space.owner].pid)) {
        std::uint64_t whole = 0;
        for (const Part part : {File, Anonymous, Shared}) {
            whole += space.bytes[part].value_or(0);
        }
        note(*space.owner, Whole, time, static_cast<std::int64_t>(whole));
    }
}

std::vector<CounterSeries> ResidentMemory::take() {
    std::vector<CounterSeries> all;
    all.reserve(series_.size());
    for (auto& [key, series] : series_) {
        all.push_back(std::move(series));
    }
    return all;
}

} // namespace perfscope
