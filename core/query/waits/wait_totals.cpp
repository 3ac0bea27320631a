#include "core/query/waits/wait_totals.h"

#include "core/decoders/offcpu/offcpu_samples.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <mutex>
#include <tuple>

namespace perfscope {
namespace {

class WaitTally {
public:
    explicit WaitTally(const Trace& trace) : samples_(trace.samples) {}

    void add(ThreadId thread, std::optional<SampleIndex> cause, ThreadState state,
             const WaitSum& sum) {
        sums_[{thread, cause ? samples_.task[*cause] : kNoTask,
               cause ? samples_.stack[*cause] : kEmptyStack, state}]
            .add(sum);
    }

    void appendTo(std::vector<WaitTotal>& totals) const {
        for (const auto& [key, sum] : sums_) {
            const auto [thread, task, stack, state] = key;
            totals.push_back({thread, task, stack, state, sum});
        }
    }

private:
    const SampleTable& samples_;
    absl::flat_hash_map<std::tuple<ThreadId, TaskId, StackId, ThreadState>, WaitSum> sums_;
};

WaitSum sumOfOne(ThreadId thread, TimeRange wait, Nanoseconds length) {
    return {length, 0, 1, length, thread, wait.begin + wait.duration() / 2};
}

WaitTotals sumOffCpuSamples(const Profile& profile, const Selection& selection, EventId event,
                            const std::stop_token& stop) {
    const Trace& trace = *profile.trace;
    const SampleSet samples =
        selectSamples(profile, {.event = event, .filter = selection.filter}, stop);
    WaitTotals result;
    WaitTally tally(trace);
    for (std::size_t position = 0; position < samples.size(); ++position) {
        const SampleIndex sample = samples[position];
        if (trace.samples.task[sample] == kNoTask) {
            continue;
        }
        const ThreadId thread = trace.tasks.tasks[trace.samples.task[sample]].thread;
        const Nanoseconds period = trace.period(sample);
        if (trace.samples.time[sample] != kNoTime) {
            const TimeRange wait = waitOfDirectSample(trace, sample);
            if (const Nanoseconds length = wait.overlap(selection.range.value_or(wait));
                length > 0) {
                tally.add(thread, sample, ThreadState::Blocked, sumOfOne(thread, wait, length));
            }
        } else if (selection.range) {
            result.leftOut += period;
        } else {
            tally.add(thread, sample, ThreadState::Blocked, {.time = period, .uncounted = period});
        }
    }
    tally.appendTo(result.totals);
    return result;
}

} // namespace

void WaitSum::add(const WaitSum& other) {
    time += other.time;
    uncounted += other.uncounted;
    count += other.count;
    if (std::tie(other.longest, other.longestAt) > std::tie(longest, longestAt)) {
        longest = other.longest;
        longestThread = other.longestThread;
        longestAt = other.longestAt;
    }
}

bool hasWaits(const Trace& trace) {
    return trace.extension<Schedule>() != nullptr || trace.extension<OffCpuSamples>() != nullptr;
}

WaitTotals sumWaits(const Profile& profile, const Selection& selection,
                    const std::stop_token& stop) {
    if (const auto* offCpu = profile.trace->extension<OffCpuSamples>()) {
        return sumOffCpuSamples(profile, selection, offCpu->event, stop);
    }
    WaitTotals result;
    std::mutex mutex;
    forEachSelectedThread(profile, selection, stop, [&](const SelectedSpans& spans) {
        WaitTally tally(*profile.trace);
        spans.forEachWait([&](const Wait& wait, Nanoseconds length) {
            tally.add(wait.thread, wait.cause, wait.state,
                      sumOfOne(wait.thread, wait.range, length));
        });
        const std::scoped_lock lock(mutex);
        tally.appendTo(result.totals);
    });
    return result;
}

std::string describeLeftOut(Nanoseconds leftOut) {
    return leftOut == 0 ? std::string()
                        : fmt::format(
                              "The time range leaves out {} of waits that perf recorded "
                              "only as totals, without times.",
                              formatDuration(leftOut));
}

} // namespace perfscope
