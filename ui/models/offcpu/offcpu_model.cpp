#include "ui/models/offcpu/offcpu_model.h"

#include "core/decoders/offcpu/offcpu_samples.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace perfscope {
namespace {

constexpr std::size_t kMostPlaces = 2'000;

void reportThreadStates(const Snapshot& snapshot, const std::stop_token& stop,
                        OffCpuReport& report) {
    const std::vector<ThreadTimes> threads =
        threadTimes(snapshot.profile, snapshot.selection, stop);
    ThreadTimes all;
    for (const ThreadTimes& times : threads) {
        report.threads.push_back(times.thread);
        std::ranges::transform(all.states, times.states, all.states.begin(), std::plus());
    }
    report.threadTable = threadStateTable(*snapshot.profile.trace, threads);
    report.headline = fmt::format("{}: {} running, {} waiting for a CPU, {} blocked",
                                  formatCount(threads.size(), "thread"),
                                  formatDuration(all.in(ThreadState::Running)),
                                  formatDuration(all.runnable()), formatDuration(all.blocked()));
    if (all.in(ThreadState::Unknown) > 0) {
        report.headline +=
            fmt::format(", {} unknown", formatDuration(all.in(ThreadState::Unknown)));
    }
}

void reportThreadWaits(const Trace& trace, const WaitTotals& waits, const WaitSum& all,
                       OffCpuReport& report) {
    std::map<ThreadId, WaitSum> sums;
    for (const WaitTotal& total : waits.totals) {
        sums[total.thread].add(total.sum);
    }
    std::vector<ThreadWaits> threads;
    threads.reserve(sums.size());
    for (const auto& [thread, sum] : sums) {
        threads.push_back({thread, sum});
    }
    std::ranges::stable_sort(threads, std::greater(),
                             [](const ThreadWaits& entry) { return entry.sum.time; });
    for (const ThreadWaits& entry : threads) {
        report.threads.push_back(entry.thread);
    }
    report.threadTable = threadWaitTable(trace, threads);
    report.headline = fmt::format("{}: {} off CPU", formatCount(threads.size(), "thread"),
                                  formatDuration(all.time));
}

std::string caveatOfSources(const Trace& trace) {
    const auto* schedule = trace.extension<Schedule>();
    if (schedule == nullptr) {
        return "perf recorded only totals, without times. For single waits add --switch-events, "
               "or lower --off-cpu-thresh.";
    }
    const ScheduleSources& sources = schedule->sources;
    if (!sources.hasSwitches()) {
        return "For run times and wakers add --switch-events -e sched:sched_waking.";
    }
    if (!sources.systemWide && !sources.switchRecords) {
        return "Returns to a CPU were not recorded: add --switch-events.";
    }
    if (trace.extension<OffCpuSamples>() != nullptr) {
        return "Stacks are weighed by --off-cpu, which omits preemptions and unfinished waits.";
    }
    if (sources.wakeups && !sources.systemWide) {
        return "Without -a, wake-ups by timers and other programs are mostly missing, so their "
               "delays count as blocked.";
    }
    return sources.wakeups ? ""
                           : "Without -e sched:sched_waking, the delay after a wake-up counts as "
                             "blocked.";
}

OffCpuReport makeOffCpuReport(const Snapshot& snapshot, std::optional<ValueRange> listed,
                              const std::stop_token& stop) {
    const Profile& profile = snapshot.profile;
    const Trace& trace = *profile.trace;
    OffCpuReport report;

    const WaitTotals waits = sumWaits(profile, snapshot.selection, stop);
    WaitSum all;
    for (const WaitTotal& total : waits.totals) {
        all.add(total.sum);
    }
    report.caveat = waits.leftOut > 0 ? describeLeftOut(waits.leftOut) : caveatOfSources(trace);
    report.places = placesOfWaits(profile, waits.totals, stop);
    if (report.places.size() > kMostPlaces) {
        report.caveat += fmt::format(" The table has the top {} of {}.", formatCount(kMostPlaces),
                                     formatCount(report.places.size(), "stack"));
        report.places.resize(kMostPlaces);
    }
    report.placeTable = placeTable(profile, report.places);

    const auto* schedule = trace.extension<Schedule>();
    if (schedule != nullptr && schedule->sources.hasSwitches()) {
        reportThreadStates(snapshot, stop, report);
    } else {
        reportThreadWaits(trace, waits, all, report);
    }
    if (report.threads.empty()) {
        report.headline.clear();
    }
    report.lengths = measureWaits(profile, snapshot.selection, listed, stop);
    report.longestTable = waitTable(profile, report.lengths.longest);
    return report;
}

} // namespace

OffCpuModel::OffCpuModel(Session& session, QObject* parent)
    : SessionModel(session, Change::Range | Change::Filter | Change::Names, parent) {}

void OffCpuModel::setListedLengths(std::optional<ValueRange> lengths) {
    if (std::exchange(listed_, lengths) != lengths) {
        invalidate();
    }
}

void OffCpuModel::refresh() {
    query(
        [listed = listed_](const Snapshot& snapshot, const std::stop_token& stop) {
            return makeOffCpuReport(snapshot, listed, stop);
        },
        [this](OffCpuReport report) { report_ = std::move(report); });
}

} // namespace perfscope
