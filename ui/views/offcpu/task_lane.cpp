// The lane of a CPU that shows who ran on it.
#include "core/base/parallel.h"
#include "ui/models/qt_text.h"
#include "ui/models/session.h"
#include "ui/views/common/theme.h"
#include "ui/views/offcpu/span_painting.h"

namespace perfscope {
namespace {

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

class TaskLane : public LaneProvider {
public:
    TaskLane(const Trace& trace, const Schedule& schedule)
        : tasks_(trace.tasks), schedule_(schedule), indexes_(schedule.cpus.size()) {
        parallelFor(indexes_.size(), [&](std::size_t cpu) {
            indexes_[cpu] = {{&schedule.cpus[cpu], &tasks_}, kOtherRun};
        });
    }

    std::vector<TrackKey> tracks() const override {
        std::vector<TrackKey> keys;
        for (std::size_t cpu = 0; cpu < indexes_.size(); ++cpu) {
            if (indexes_[cpu].size() > 0) {
                keys.push_back(TrackKey::ofCpu(static_cast<CpuNumber>(cpu)));
            }
        }
        return keys;
    }

    int height(TrackKey track) const override {
        constexpr int kHeight = 16;
        return track.kind == TrackKind::Cpu && schedule_.runsOf(track.cpu()) != nullptr ? kHeight
                                                                                        : 0;
    }

    void paint(const LaneContext& lane, LaneCanvas& canvas) const override {
        const IntervalIndex<RunIntervals>& index = indexes_[lane.track.cpu()];
        paintColumns(index, canvas);
        forEachWideSpan(index, canvas, [&](std::size_t position) {
            const RunSpan& run = (*index.intervals().runs)[position];
            const auto [range, category] = index[position];
            const QRect box = canvas.boxOf(range);
            if (category == kBusyRun) {
                canvas.slice(box, colorOf(run.task),
                             LaneCanvas::fitsLabel(box) ? labelOf(run.task) : QString());
            } else if (category == kLostRun) {
                canvas.slice(box, theme().background.rgb());
            }
            if (category != kOtherRun) {
                paintDoubts(canvas, lane.scale, range, run.doubts);
            }
        });
    }

    std::optional<LaneHit> hit(const LaneContext& lane, QPoint point) const override {
        const CpuRuns& runs = schedule_.cpus[lane.track.cpu()];
        const std::optional<std::size_t> index = runs.indexAt(lane.scale.timeAt(point.x()));
        if (!index) {
            return std::nullopt;
        }
        const RunSpan& run = runs[*index];
        LaneHit found;
        found.range = runs.rangeOf(*index);
        found.rows = spanRows(*found.range, run.doubts);
        if (run.task == kNoTask) {
            found.title = run.doubts.lost || schedule_.sources.systemWide
                              ? "Unknown"
                              : "Idle, or a task that was not recorded";
        } else if (tasks_.tasks[run.task].tid == 0) {
            found.title = "Idle";
        } else {
            const ThreadId thread = tasks_.tasks[run.task].thread;
            found.title = toQString(tasks_.label(thread));
            found.action = [place = Moment{*found.range, thread, lane.track.cpu()},
                            section =
                                DetailSection{tasks_.label(thread), found.rows}](Session& session) {
                session.setMoment(place);
                session.inspect({section});
            };
        }
        return found;
    }

private:
    QRgb colorOf(TaskId task) const { return theme().ofThread(tasks_.tasks[task].thread).rgb(); }

    QString labelOf(TaskId task) const {
        const std::string& name = tasks_.threads[tasks_.tasks[task].thread].name;
        return name.empty() ? QString::number(tasks_.tasks[task].tid) : toQString(name);
    }

    /// A column is as high as the CPU was busy, in the colour of the first task that ran in it.
    void paintColumns(const IntervalIndex<RunIntervals>& index, LaneCanvas& canvas) const {
        const std::span<const Nanoseconds> edges = canvas.edges();
        const Coverage coverage = index.coverage(edges);
        const QRgb lostColor = theme().bad.rgb();
        std::size_t position = 0;
        for (int x = 0; x < canvas.width(); ++x) {
            const std::span<const Nanoseconds> times = coverage.of(x);
            if (times[kBusyRun] > 0) {
                position = index.firstEndingAfter(edges[x], position);
                while (index[position].category != kBusyRun) {
                    ++position;
                }
                const double share = static_cast<double>(times[kBusyRun]) /
                                     static_cast<double>(edges[x + 1] - edges[x]);
                const int height = std::max(2, qRound(share * canvas.height()));
                canvas.fill(x, canvas.height() - height, 1, height,
                            colorOf((*index.intervals().runs)[position].task));
            }
            if (times[kLostRun] > 0) {
                canvas.fill(x, 0, 1, 2, lostColor);
            }
        }
    }

    const TaskTable& tasks_;
    const Schedule& schedule_;
    std::vector<IntervalIndex<RunIntervals>> indexes_;
};

std::unique_ptr<LaneProvider> makeTaskLane(const Trace& trace, const std::stop_token& /*stop*/) {
    const auto* schedule = trace.extension<Schedule>();
    return schedule == nullptr || schedule->cpus.empty()
               ? nullptr
               : std::make_unique<TaskLane>(trace, *schedule);
}

const Registration<LaneType> taskLane({.rank = 20, .title = "task", .make = makeTaskLane});

} // namespace
} // namespace perfscope
