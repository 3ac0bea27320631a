// The lane of a thread that shows its states, with the arrows of wake-ups.
#include "core/base/parallel.h"
#include "core/query/waits/wait_description.h"
#include "core/query/waits/wait_places.h"
#include "ui/models/offcpu/wait_navigation.h"
#include "ui/models/qt_text.h"
#include "ui/views/common/theme.h"
#include "ui/views/offcpu/span_painting.h"
#include "ui/views/offcpu/state_colors.h"

#include <array>

namespace perfscope {
namespace {

struct StateIntervals {
    const ThreadStates* states = nullptr;

    std::size_t size() const { return states != nullptr ? states->size() : 0; }
    Interval operator[](std::size_t index) const {
        return {states->rangeOf(index), static_cast<std::uint32_t>((*states)[index].state)};
    }
};

using StateColors = std::array<QRgb, kThreadStateCount>;

StateColors allStateColors() {
    StateColors colors{};
    for (std::size_t state = 0; state < colors.size(); ++state) {
        colors[state] = colorOfState(static_cast<ThreadState>(state)).rgb();
    }
    return colors;
}

QString sliceLabel(const Profile& profile, const StateSpan& span, TimeRange range) {
    if (span.state == ThreadState::Unknown) {
        return {};
    }
    std::string label =
        std::string(stateName(span.state)) + " " + describeLength(range.duration(), span.doubts);
    if (isBlocked(span.state) && span.cause != kNoCause &&
        profile.names->depth != NameDepth::None) {
        const WaitSite site = siteOf(profile, profile.trace->samples.stack[span.cause]);
        label += site.functions.empty() ? "" : " in " + siteLabel(profile, site);
    }
    return toQString(label);
}

class StateLane : public LaneProvider {
public:
    StateLane(const Trace& trace, const Schedule& schedule)
        : trace_(trace), schedule_(schedule), indexes_(trace.tasks.threads.size()) {
        parallelFor(schedule.threads.size(), [&](std::size_t index) {
            const auto thread = static_cast<ThreadId>(index);
            indexes_[thread] = {{&schedule.threads[thread]}, kThreadStateCount};
        });
        for (const IntervalIndex<StateIntervals>& index : indexes_) {
            if (index.size() > 0) {
                const std::vector<Nanoseconds> times = index.covered(trace.span);
                std::ranges::transform(totals_, times, totals_.begin(), std::plus());
            }
        }
    }

    std::vector<TrackKey> tracks() const override {
        std::vector<TrackKey> keys;
        for (const ThreadId thread : indexes_.ids()) {
            if (indexes_[thread].size() > 0) {
                keys.push_back(TrackKey::ofThread(thread));
            }
        }
        return keys;
    }

    int height(TrackKey track) const override {
        constexpr int kHeight = 16;
        if (track.kind == TrackKind::Process) {
            const std::vector<ThreadId>& threads = trace_.tasks.processes[track.process()].threads;
            const auto hasSpans = [this](ThreadId thread) { return indexes_[thread].size() > 0; };
            return threads.size() <= kMostSummedThreads && std::ranges::any_of(threads, hasSpans)
                       ? kHeight
                       : 0;
        }
        return track.kind == TrackKind::Thread && indexes_[track.thread()].size() > 0 ? kHeight : 0;
    }

    void paint(const LaneContext& lane, LaneCanvas& canvas) const override {
        const StateColors colors = allStateColors();
        if (lane.track.kind == TrackKind::Process) {
            canvas.stack(meanCoverage(lane.track.process(), canvas.edges()), colors);
            return;
        }
        const IntervalIndex<StateIntervals>& index = indexes_[lane.track.thread()];
        canvas.stack(index.coverage(canvas.edges()), colors);
        forEachWideSpan(index, canvas, [&](std::size_t position) {
            const StateSpan& span = (*index.intervals().states)[position];
            const TimeRange range = index[position].range;
            const QRect box = canvas.boxOf(range);
            if (box.width() >= kNarrowestNamedSlice) {
                canvas.slice(box, colors[indexOf(span.state)],
                             sliceLabel(lane.profile, span, range));
            }
            paintDoubts(canvas, lane.scale, range, span.doubts);
        });
    }

    std::optional<LaneHit> hit(const LaneContext& lane, QPoint point) const override {
        if (lane.track.kind == TrackKind::Process) {
            return hitProcess(lane, point);
        }
        const ThreadId thread = lane.track.thread();
        const ThreadStates& states = schedule_.threads[thread];
        const std::optional<std::size_t> index = states.indexAt(lane.scale.timeAt(point.x()));
        if (!index) {
            return std::nullopt;
        }
        const StateSpan& span = states[*index];
        LaneHit found;
        found.title = toQString(stateName(span.state));
        if (isWaiting(span.state)) {
            const Wait wait = waitOfSpan(states, thread, *index);
            found.rows = summarizeWait(lane.profile, wait);
            found.range = wait.range;
            found.action = [wait](Session& session) { chooseWait(session, wait); };
            return found;
        }
        found.range = states.rangeOf(*index);
        found.rows = spanRows(*found.range, span.doubts);
        if (span.state == ThreadState::Running && span.cpu != kNoCpu) {
            found.rows.push_back({"CPU", std::to_string(span.cpu), {}});
        } else if (schedule_.sources.offCpuSamples) {
            found.title = "Running, or in waits too short for a sample of their own";
        }
        return found;
    }

    std::vector<LegendEntry> legend() const override {
        std::vector<LegendEntry> entries;
        for (std::size_t index = 0; index < kThreadStateCount; ++index) {
            const auto state = static_cast<ThreadState>(index);
            // The two share a colour.
            const bool isRepeat =
                state == ThreadState::Blocked && totals_[indexOf(ThreadState::Sleeping)] > 0;
            if (totals_[index] > 0 && !isRepeat) {
                entries.push_back({toQString(stateName(state)), colorOfState(state),
                                   Qt::SolidPattern, toQString(stateExplanation(state))});
            }
        }
        return entries;
    }

    void paintOverlay(const OverlayContext& overlay) const override {
        if (overlay.hoveredTrack && overlay.hoveredTrack->kind == TrackKind::Thread) {
            if (const auto wait =
                    waitAt(trace_, overlay.hoveredTrack->thread(), overlay.hoveredTime)) {
                paintWakeup(overlay, *wait, theme().mutedText);
            }
        }
        if (const std::optional<Wait> wait = currentWait(overlay.session)) {
            for (const Wait& link : chainOfWakers(trace_, *wait)) {
                paintWakeup(overlay, link, theme().text);
            }
        }
    }

private:
    /// A process's lane costs a pass over the columns for each of its threads.
    static constexpr std::size_t kMostSummedThreads = 64;
    static constexpr int kNarrowestNamedSlice = 90;

    Coverage summedCoverage(ProcessId process, std::span<const Nanoseconds> edges) const {
        Coverage sum{kThreadStateCount,
                     std::vector<Nanoseconds>((edges.size() - 1) * kThreadStateCount)};
        for (const ThreadId thread : trace_.tasks.processes[process].threads) {
            if (indexes_[thread].size() > 0) {
                std::ranges::transform(sum.times, indexes_[thread].coverage(edges).times,
                                       sum.times.begin(), std::plus());
            }
        }
        return sum;
    }

    Coverage meanCoverage(ProcessId process, std::span<const Nanoseconds> edges) const {
        Coverage coverage = summedCoverage(process, edges);
        const std::size_t threads = trace_.tasks.processes[process].threads.size();
        for (Nanoseconds& time : coverage.times) {
            time = time == 0 ? 0 : std::max<Nanoseconds>(1, time / threads);
        }
        return coverage;
    }

    std::optional<LaneHit> hitProcess(const LaneContext& lane, QPoint point) const {
        const Nanoseconds time = lane.scale.timeAt(point.x());
        const std::array<Nanoseconds, 2> instant{time, time + 1};
        const Coverage counts = summedCoverage(lane.track.process(), instant);
        LaneHit found;
        found.title = toQString(trace_.tasks.label(lane.track.process()));
        for (std::size_t state = 0; state < kThreadStateCount; ++state) {
            if (counts.times[state] > 0) {
                found.rows.push_back({std::string(stateName(static_cast<ThreadState>(state))),
                                      formatCount(counts.times[state], "thread"),
                                      {}});
            }
        }
        return found.rows.empty() ? std::nullopt : std::optional(found);
    }

    /// A thread in a collapsed group is stood for by its process.
    std::optional<QRect> laneOf(const OverlayContext& overlay, ThreadId thread) const {
        const std::optional<QRect> own = overlay.laneRect(TrackKey::ofThread(thread));
        return own ? own
                   : overlay.laneRect(TrackKey::ofProcess(trace_.tasks.threads[thread].process));
    }

    /// From the waker at the wake-up to where the thread runs again. Without a lane of the waker,
    /// as for an interrupt, the arrow comes from just above.
    void paintWakeup(const OverlayContext& overlay, const Wait& wait, const QColor& color) const {
        const std::optional<QRect> target = laneOf(overlay, wait.thread);
        if (!wait.wakeup || !target ||
            TimeRange{wait.wakeup->time, wait.range.end + 1}.overlap(overlay.scale.window) == 0) {
            return;
        }
        const std::optional<ThreadId> waker = wakerOf(trace_, wait);
        const std::optional<QRect> source = waker ? laneOf(overlay, *waker) : std::nullopt;
        const int fromY = source && source != target ? source->center().y()
                                                     : target->top() - target->height() / 2;
        paintArrow(overlay.painter, QPointF(overlay.scale.clampedXOf(wait.wakeup->time), fromY),
                   QPointF(overlay.scale.clampedXOf(wait.range.end), target->center().y()), color);
    }

    const Trace& trace_;
    const Schedule& schedule_;
    IdVector<ThreadId, IntervalIndex<StateIntervals>> indexes_;
    std::array<Nanoseconds, kThreadStateCount> totals_{};
};

std::unique_ptr<LaneProvider> makeStateLane(const Trace& trace, const std::stop_token& /*stop*/) {
    const auto* schedule = trace.extension<Schedule>();
    return schedule == nullptr ? nullptr : std::make_unique<StateLane>(trace, *schedule);
}

const Registration<LaneType> stateLane({.rank = 30, .title = "state", .make = makeStateLane});

} // namespace
} // namespace perfscope
