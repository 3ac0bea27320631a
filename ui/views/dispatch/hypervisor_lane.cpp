// The lane of a CPU that shows when the hypervisor ran it, and when it took it away.
#include "core/base/parallel.h"
#include "core/query/dispatch/vcpu_phases.h"
#include "core/query/timeline/ruler.h"
#include "ui/models/dispatch/dispatch_models.h"
#include "ui/models/qt_text.h"
#include "ui/views/common/theme.h"
#include "ui/views/dispatch/reason_colors.h"
#include "ui/views/offcpu/span_painting.h"
#include "ui/views/timeline/lane.h"
#include "ui/views/timeline/lane_canvas.h"

#include <QMenu>

namespace perfscope {

namespace {

using PhaseIndex = IntervalIndex<VcpuPhases>;
using PlainPhase = PhaseCategories::Plain;

/// A shorter log is indexed when it is first painted, which takes a fraction of a millisecond.
constexpr std::size_t kLongestLazyLog = 10'000;
/// Under a column that holds more entries than this, the tooltip gives shares.
constexpr std::size_t kMostEntriesToTellApart = 2;
/// Where entries are too many to tell apart, shares over one pixel would be noise.
constexpr int kSharePixels = 3;
constexpr double kReadyLightness = 0.45;

struct PhaseLook {
    const char* name;
    const char* meaning;
};
constexpr std::array<PhaseLook, PhaseCategories::kPlainCount> kPhaseLooks{{
    {"waiting", "Stopped and not runnable, as for a lock's holder or for a page. Not steal."},
    {"running", "The vCPU had a physical processor."},
    {"ceded", "The vCPU was idle and had given its processor back. Not steal."},
    {"entries lost", "Entries were probably lost here, so what the vCPU did is unknown."},
}};
constexpr PhaseLook kUnloggedLook{"running or not logged",
                                  "Only some kinds of absence were logged; dtl_all logs all."};

QColor readyColor(const QColor& queued) {
    return mixColors(queued, theme().background, kReadyLightness);
}

/// The intervals of every vCPU, with steal told apart by one kind of reason.
class PhaseIndexes {
public:
    PhaseIndexes(const DispatchLog& log, ReasonKind kind, const std::stop_token& stop)
        : log_(log), categories_(log, kind), indexes_(log.cpus.size()) {
        parallelFor(indexes_.size(), [&](std::size_t cpu) {
            throwIfStopped(stop);
            if (log.cpus[cpu].entries.size() > kLongestLazyLog) {
                of(static_cast<CpuNumber>(cpu));
            }
        });
    }

    const PhaseCategories& categories() const { return categories_; }

    const PhaseIndex& of(CpuNumber cpu) const {
        if (indexes_[cpu].size() == 0) {
            indexes_[cpu] = {VcpuPhases(log_, cpu, categories_), categories_.size()};
        }
        return indexes_[cpu];
    }

private:
    const DispatchLog& log_;
    PhaseCategories categories_;
    mutable std::vector<PhaseIndex> indexes_;
};

class HypervisorLane : public LaneProvider {
public:
    HypervisorLane(const DispatchLog& log, const std::stop_token& stop)
        : log_(log),
          byPreempt_(log, ReasonKind::Preempt, stop),
          byDispatch_(log, ReasonKind::Dispatch, stop) {}

    std::vector<TrackKey> tracks() const override {
        std::vector<TrackKey> keys;
        std::ranges::transform(loggedCpus(log_), std::back_inserter(keys), TrackKey::ofCpu);
        return keys;
    }

    int height(TrackKey track) const override {
        constexpr int kHeight = 16;
        return track.kind == TrackKind::Cpu && track.id < log_.cpus.size() &&
                       !log_.cpus[track.id].entries.empty()
                   ? kHeight
                   : 0;
    }

    void paint(const LaneContext& lane, LaneCanvas& canvas) const override {
        const PhaseIndex& index = shown_->of(lane.track.cpu());
        const std::vector<QRgb> colors = categoryColors();
        const VcpuLog& vcpu = log_.cpus[lane.track.cpu()];
        const std::size_t entries =
            vcpu.firstFrom(lane.scale.window.end) - vcpu.firstFrom(lane.scale.window.begin);
        paintShares(index, canvas, colors, entries * 2 > canvas.edges().size() ? kSharePixels : 1);
        forEachWideSpan(index, canvas, [&](std::size_t phase) {
            paintPhase(lane, canvas, phase, colors[index[phase].category]);
        });
    }

    std::optional<LaneHit> hit(const LaneContext& lane, QPoint point) const override {
        const PhaseIndex& index = shown_->of(lane.track.cpu());
        const TimeRange column = lane.scale.around(point.x(), 0);
        const std::size_t first = index.firstEndingAfter(column.begin);
        const std::size_t last = index.firstEndingAfter(column.end - 1, first);
        if (first == index.size() || index[first].range.begin >= column.end) {
            return std::nullopt;
        }
        if (last - first > kMostEntriesToTellApart * VcpuPhases::kPerEntry) {
            return hitColumn(index, column);
        }
        std::size_t longest = first;
        for (std::size_t phase = first; phase <= last && phase < index.size(); ++phase) {
            if (index[phase].range.overlap(column) > index[longest].range.overlap(column)) {
                longest = phase;
            }
        }
        if (longest % VcpuPhases::kPerEntry != VcpuPhases::AfterSteal) {
            return hitEntry(lane, longest / VcpuPhases::kPerEntry);
        }
        const auto [range, category] = index[longest];
        return LaneHit{.title = categoryName(category),
                       .rows = {{"For", formatDuration(range.duration())},
                                {"Meaning", lookOf(category).meaning}},
                       .range = range};
    }

    std::vector<LegendEntry> legend() const override {
        const PhaseCategories& categories = shown_->categories();
        const std::vector<QRgb> colors = categoryColors();
        std::vector<LegendEntry> entries;
        for (const PlainPhase plain :
             {PlainPhase::Running, PlainPhase::Ceded, PlainPhase::Waiting, PlainPhase::Lost}) {
            const std::uint32_t category = categories.of(plain);
            const bool isLost = plain == PlainPhase::Lost;
            if (categories.occurs(plain)) {
                entries.push_back({categoryName(category), isLost ? theme().bad : colors[category],
                                   isLost ? Qt::BDiagPattern : Qt::SolidPattern,
                                   lookOf(category).meaning});
            }
        }
        entries.push_back(
            {.label = categories.kind() == ReasonKind::Preempt ? "stolen after:" : "stolen until:",
             .explanation = "Steal is coloured by its preempt reason, or by its dispatch reason: "
                            "choose in the Tracks menu. Its ready part is paler than its "
                            "queued part. Zoomed out, its height is its share."});
        for (std::uint32_t category = 0; category < categories.reasons().size(); ++category) {
            entries.push_back(
                {categoryName(category), colors[category], Qt::SolidPattern,
                 toQString(reasonMeaning(categories.kind(), categories.reasons()[category]))});
        }
        return entries;
    }

    void addOptions(QMenu& menu, const std::function<void()>& changed) const override {
        menu.addSeparator();
        menu.addAction("Colour steal by &dispatch reason", &menu,
                       [this, changed](bool isOn) {
                           shown_ = isOn ? &byDispatch_ : &byPreempt_;
                           changed();
                       })
            ->setCheckable(true);
    }

private:
    /// For a category that is not steal.
    const PhaseLook& lookOf(std::uint32_t category) const {
        const std::size_t plain = category - shown_->categories().reasons().size();
        return plain == PlainPhase::Running && !log_.logsEveryAbsence ? kUnloggedLook
                                                                      : kPhaseLooks[plain];
    }

    QString categoryName(std::uint32_t category) const {
        const PhaseCategories& categories = shown_->categories();
        if (category >= categories.reasons().size()) {
            return lookOf(category).name;
        }
        return categories.hasMoreReasons() && category + 1 == categories.reasons().size()
                   ? "other codes"
                   : toQString(reasonName(categories.kind(), categories.reasons()[category]));
    }

    std::vector<QRgb> categoryColors() const {
        constexpr double kRunningLightness = 0.62;
        const Theme& colors = theme();
        const PhaseCategories& categories = shown_->categories();
        std::vector<QRgb> found(categories.size());
        for (std::size_t category = 0; category < categories.reasons().size(); ++category) {
            found[category] = reasonColor(categories.kind(), categories.reasons()[category]).rgb();
        }
        found[categories.of(PlainPhase::Waiting)] = colors.neutral.rgb();
        found[categories.of(PlainPhase::Running)] =
            mixColors(colors.good, colors.background, kRunningLightness).rgb();
        found[categories.of(PlainPhase::Ceded)] =
            mixColors(colors.background, colors.grid, 1.0 / 2).rgb();
        found[categories.of(PlainPhase::Lost)] = colors.background.rgb();
        return found;
    }

    /// Stacks the categories from the bottom up, in bars of `step` pixels.
    void paintShares(const PhaseIndex& index, LaneCanvas& canvas, std::span<const QRgb> colors,
                     int step) const {
        const Coverage coverage = index.coverage(canvas.barEdges(step));
        canvas.stack(coverage, colors, LaneCanvas::Slivers::Rounded, step);
        const std::uint32_t lost = shown_->categories().of(PlainPhase::Lost);
        for (int x = 0; x < canvas.width(); x += step) {
            if (coverage.of(x / step)[lost] > 0) {
                canvas.hatch({x, 0, step, canvas.height()}, theme().bad.rgb());
            }
        }
    }

    void paintPhase(const LaneContext& lane, LaneCanvas& canvas, std::size_t phase,
                    QRgb color) const {
        const PhaseIndex& index = shown_->of(lane.track.cpu());
        const Interval interval = index[phase];
        const auto paintPart = [&](TimeRange range, QRgb fill, const QString& name) {
            constexpr int kNarrowestNamed = 44;
            if (range.overlap(lane.scale.window) > 0) {
                const QRect box = canvas.boxOf(range);
                canvas.slice(box, fill, box.width() >= kNarrowestNamed ? name : QString());
            }
        };
        if (interval.category == shown_->categories().of(PlainPhase::Lost)) {
            canvas.slice(canvas.boxOf(interval.range), color);
            canvas.hatch(canvas.boxOf(interval.range), theme().bad.rgb());
            return;
        }
        if (phase % VcpuPhases::kPerEntry != VcpuPhases::Steal) {
            paintPart(interval.range, color, lookOf(interval.category).name);
            return;
        }
        const Nanoseconds queued = index.intervals().queuedFrom(phase / VcpuPhases::kPerEntry);
        paintPart({interval.range.begin, queued}, readyColor(color).rgb(), "ready");
        paintPart({queued, interval.range.end}, color,
                  "queued: " + categoryName(interval.category));
    }

    LaneHit hitColumn(const PhaseIndex& index, TimeRange column) const {
        const std::vector<Nanoseconds> times = index.covered(column);
        const std::size_t stealCategories = shown_->categories().reasons().size();
        const auto share = [&](Nanoseconds time) {
            return formatPercent(static_cast<double>(time) /
                                 static_cast<double>(column.duration()));
        };
        LaneHit hit{.range = column};
        Nanoseconds steal = 0;
        for (std::uint32_t category = 0; category < times.size(); ++category) {
            const bool isSteal = category < stealCategories;
            steal += isSteal ? times[category] : 0;
            if (times[category] > 0) {
                hit.rows.push_back(
                    {(isSteal ? "stolen: " : "") + categoryName(category).toStdString(),
                     share(times[category])});
            }
        }
        hit.title =
            toQString(share(steal) + " of " + formatDuration(column.duration()) + " stolen");
        return hit;
    }

    LaneHit hitEntry(const LaneContext& lane, std::size_t position) const {
        const Trace& trace = *lane.profile.trace;
        const CpuNumber cpu = lane.track.cpu();
        const DispatchEntry& entry = log_.cpus[cpu].entries[position];
        LaneHit hit{.title = toQString(formatDuration(log_.stealOf(entry).duration()) + " stolen"),
                    .rows = {{"Task", stolenFromLabel(trace.tasks, threadOfEntry(trace.tasks, log_,
                                                                                 cpu, position))},
                             {"Stopped at", TimeAxis{trace.span.begin}.position(entry.time, 1)},
                             {"Stopped by", reasonName(ReasonKind::Preempt, entry.preemptReason)}},
                    .sample = log_.sampleOf(trace, cpu, position),
                    .range = log_.absenceOf(entry),
                    .action = [cpu, position](Session& session) {
                        chooseDispatch(session, cpu, position);
                    }};
        for (const DispatchInterval& interval : kDispatchIntervals) {
            hit.rows.push_back({std::string(interval.title),
                                formatDuration(log_.clock->duration(entry.*interval.ticks))});
        }
        hit.rows.push_back({"Resumed by", reasonName(ReasonKind::Dispatch, entry.dispatchReason)});
        hit.rows.push_back({"On processor", std::to_string(entry.processor)});
        return hit;
    }

    const DispatchLog& log_;
    PhaseIndexes byPreempt_;
    PhaseIndexes byDispatch_;
    mutable const PhaseIndexes* shown_ = &byPreempt_;
};

std::unique_ptr<LaneProvider> makeHypervisorLane(const Trace& trace, const std::stop_token& stop) {
    const DispatchLog* log = timedDispatchLog(trace);
    return log == nullptr ? nullptr : std::make_unique<HypervisorLane>(*log, stop);
}

const Registration<LaneType> kHypervisorLane{
    {.rank = 10, .title = "hypervisor", .make = makeHypervisorLane}};

} // namespace

} // namespace perfscope
