// The tracks of the scheduler: who ran on each CPU, and the states of each thread.

#include "core/base/registry.h"
#include "core/query/spans/critical_path.h"
#include "core/query/spans/operation.h"
#include "core/query/timeline/span_tracks.h"
#include "core/query/waits/wait_description.h"
#include "core/query/waits/wait_places.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

SpanDetails detailsOfSpan(std::string title, TimeRange range, SpanDoubts doubts) {
    SpanDetails details{{},
                        std::move(title),
                        {{"For", describeLength(range.duration(), doubts)},
                         {"From", formatTimestamp(range.begin) + " s"}},
                        range};
    if (const std::string_view doubt = describeDoubts(doubts); !doubt.empty()) {
        details.rows.push_back({"Note", std::string(doubt)});
    }
    return details;
}

struct StateIntervals {
    const ThreadStates* states = nullptr;

    std::size_t size() const { return states != nullptr ? states->size() : 0; }
    Interval operator[](std::size_t index) const {
        return {states->rangeOf(index), static_cast<std::uint32_t>((*states)[index].state)};
    }
};

class StateTracks : public SpanTracks {
public:
    explicit StateTracks(const Trace& trace)
        : trace_(trace), schedule_(*trace.decoded.schedule), indexes_(trace.tasks.threads.size()) {
        parallelFor(schedule_.threads.size(), [&](std::size_t index) {
            const auto thread = static_cast<ThreadId>(index);
            indexes_[thread] = {{&schedule_.threads[thread]}, kThreadStateCount};
        });
        IdVector<ThreadState, Nanoseconds> totals(kThreadStateCount);
        for (const ThreadId thread : indexes_.ids()) {
            if (indexes_[thread].size() > 0) {
                tracks.push_back(TrackKey::ofThread(thread));
                std::ranges::transform(totals, indexes_[thread].covered(trace.span), totals.begin(),
                                       std::plus());
            }
        }
        for (const ThreadState state : totals.ids()) {
            categories.push_back({std::string(stateName(state)), tintOfState(state),
                                  std::string(stateExplanation(state))});
            // The two share a colour.
            if (totals[state] > 0 &&
                (state != ThreadState::Blocked || totals[ThreadState::Sleeping] == 0)) {
                legend.push_back(categories.back());
            }
        }
    }

    const SpanIndex& spansOf(TrackLevel track) const override { return indexes_[track.thread()]; }

    std::vector<SpanSlice> slicesOf(const Profile& profile, TrackLevel track, std::size_t position,
                                    int pixels) const override {
        constexpr int kNarrowestNamed = 90;
        const ThreadStates& states = schedule_.threads[track.thread()];
        const StateSpan& span = states[position];
        SpanSlice slice{.range = states.rangeOf(position), .doubts = span.doubts};
        if (pixels >= kNarrowestNamed && span.state != ThreadState::Unknown) {
            slice.tint = tintOfState(span.state);
            slice.label = fmt::format("{} {}", stateName(span.state),
                                      describeLength(slice.range.duration(), span.doubts));
            if (isBlocked(span.state) && span.cause != kNoSample &&
                profile.names->depth != NameDepth::None) {
                const WaitSite site = siteOf(profile, trace_.samples.stack[span.cause]);
                slice.label += site.functions.empty() ? "" : " in " + siteLabel(profile, site);
            }
        }
        return {slice};
    }

    SpanDetails describe(const Profile& profile, TrackLevel track,
                         std::size_t position) const override {
        const ThreadStates& states = schedule_.threads[track.thread()];
        const StateSpan& span = states[position];
        SpanDetails details = detailsOfSpan(std::string(stateName(span.state)),
                                            states.rangeOf(position), span.doubts);
        if (isWaiting(span.state)) {
            const Wait wait = waitOfSpan(states, track.thread(), position);
            details.rows = summarizeWait(profile, wait);
            details.range = wait.range;
            details.moment = {wait.range, wait.thread};
        } else if (span.state != ThreadState::Unknown && span.cpu != kNoCpu) {
            details.rows.push_back({"CPU", std::to_string(span.cpu)});
        } else if (schedule_.sources.offCpuSamples) {
            details.title = "Running, or in waits too short for a sample of their own";
        }
        return details;
    }

    std::vector<SpanArrow> arrowsTo(ThreadId thread, Nanoseconds time, bool all) const override {
        std::vector<SpanArrow> arrows;
        if (const std::optional<Wait> wait = waitAt(trace_, thread, time)) {
            for (const Wait& link : all ? chainOfWakers(trace_, *wait) : std::vector{*wait}) {
                if (link.wakeup) {
                    arrows.push_back(
                        {wakerOf(trace_, link), link.thread, {link.wakeup->time, link.range.end}});
                }
            }
        }
        return arrows;
    }

    std::vector<ThreadTime> pathOf(const Profile& profile, RowIndex operation) const override {
        const std::optional<ThreadTime> time = Operation(profile, operation).threadTime();
        std::vector<ThreadTime> path;
        for (const PathStep& step : time ? criticalPath(trace_, *time) : std::vector<PathStep>()) {
            if (path.empty() || path.back().thread != step.thread) {
                path.push_back(step);
            }
            path.back().range.end = step.range.end;
        }
        return path;
    }

private:
    const Trace& trace_;
    const Schedule& schedule_;
    IdVector<ThreadId, IntervalIndex<StateIntervals>> indexes_;
};

enum RunCategory : std::uint32_t { kBusyRun, kLostRun, kOtherRun };

struct RunIntervals {
    const CpuRuns* runs = nullptr;
    const TaskTable* tasks = nullptr;

    std::size_t size() const { return runs != nullptr ? runs->size() : 0; }
    Interval operator[](std::size_t index) const {
        const RunSpan& run = (*runs)[index];
        const bool isBusy = run.task != kNoTask && tasks->tasks[run.task].tid != 0;
        const RunCategory otherwise = run.doubts.lost ? kLostRun : kOtherRun;
        return {runs->rangeOf(index), isBusy ? kBusyRun : otherwise};
    }
};

class RunTracks : public SpanTracks {
public:
    explicit RunTracks(const Trace& trace)
        : tasks_(trace.tasks), schedule_(*trace.decoded.schedule), indexes_(schedule_.cpus.size()) {
        parallelFor(indexes_.size(), [&](std::size_t cpu) {
            indexes_[cpu] = {{&schedule_.cpus[cpu], &tasks_}, kOtherRun};
        });
        for (std::size_t cpu = 0; cpu < indexes_.size(); ++cpu) {
            if (indexes_[cpu].size() > 0) {
                tracks.push_back(TrackKey::ofCpu(static_cast<CpuNumber>(cpu)));
            }
        }
        tintsEachSpan = true;
        categories = {{"Busy", Tint()}, {"Records lost", Tint{Tint::Background}, {}, true}};
    }

    const SpanIndex& spansOf(TrackLevel track) const override { return indexes_[track.cpu()]; }

    Tint tintOf(TrackLevel track, std::size_t position) const override {
        return tintOfThread(tasks_.tasks[schedule_.cpus[track.cpu()][position].task].thread);
    }

    std::vector<SpanSlice> slicesOf(const Profile& /*profile*/, TrackLevel track,
                                    std::size_t position, int /*pixels*/) const override {
        const RunSpan& run = schedule_.cpus[track.cpu()][position];
        const auto [range, category] = indexes_[track.cpu()][position];
        if (category != kBusyRun) {
            return {};
        }
        const Task& task = tasks_.tasks[run.task];
        return {{range, tintOf(track, position), task.comm.value_or(std::to_string(task.tid)),
                 run.doubts}};
    }

    SpanDetails describe(const Profile& /*profile*/, TrackLevel track,
                         std::size_t position) const override {
        const CpuRuns& runs = schedule_.cpus[track.cpu()];
        const RunSpan& run = runs[position];
        SpanDetails details = detailsOfSpan("Idle", runs.rangeOf(position), run.doubts);
        if (run.task == kNoTask) {
            details.title = run.doubts.lost || schedule_.sources.systemWide
                                ? "Unknown"
                                : "Idle, or a task that was not recorded";
        } else if (const Task& task = tasks_.tasks[run.task]; task.tid != 0) {
            details.title = tasks_.label(task.thread);
            details.moment = {details.range, task.thread, track.cpu()};
        }
        return details;
    }

private:
    const TaskTable& tasks_;
    const Schedule& schedule_;
    std::vector<IntervalIndex<RunIntervals>> indexes_;
};

template <typename Tracks>
std::unique_ptr<SpanTracks> makeScheduleTracks(const Trace& trace,
                                               const std::stop_token& /*stop*/) {
    return trace.decoded.schedule ? std::make_unique<Tracks>(trace) : nullptr;
}

const Registration<SpanTrackType> kRunTracks({.rank = 20,
                                              .title = "task",
                                              .make = makeScheduleTracks<RunTracks>});
const Registration<SpanTrackType> kStateTracks({.rank = 30,
                                                .title = "state",
                                                .make = makeScheduleTracks<StateTracks>});

} // namespace

} // namespace perfscope
