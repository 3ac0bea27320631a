#include "ui/views/timeline/span_lane.h"

#include "core/query/timeline/span_tracks.h"
#include "ui/models/navigation.h"
#include "ui/models/qt_text.h"
#include "ui/views/common/theme.h"
#include "ui/views/timeline/lane_canvas.h"

#include <QLineF>
#include <QMenu>
#include <QPen>
#include <QPolygonF>

#include <cmath>
#include <iterator>

namespace perfscope {
namespace {

/// A saw-toothed edge, as of torn paper. `inward` is 1 at a left end and -1 at a right one.
void paintTornEdge(LaneCanvas& canvas, QRect box, int inward) {
    const int x = inward > 0 ? box.left() : box.left() + box.width();
    constexpr int kToothDepth = 3;
    const QRgb background = theme().background.rgb();
    for (int y = box.top(); y <= box.bottom(); ++y) {
        const int depth = 1 + std::abs(y % (2 * kToothDepth) - kToothDepth);
        canvas.fill(inward > 0 ? x : x - depth, y, depth, 1, background);
    }
}

/// Hatches a span in which records were lost, and notches each end that was not recorded.
void paintDoubts(LaneCanvas& canvas, const TimeScale& scale, const SpanSlice& slice, QRect box) {
    constexpr int kNarrowestTorn = 10;
    const auto& [range, tint, label, doubts] = slice;
    if (doubts.lost) {
        canvas.hatch(box, theme().bad.rgb());
    } else if (box.width() >= kNarrowestTorn) {
        if (doubts.openBegin && range.begin >= scale.window.begin) {
            paintTornEdge(canvas, box, 1);
        }
        if (doubts.openEnd && range.end <= scale.window.end) {
            paintTornEdge(canvas, box, -1);
        }
    }
}

void paintArrow(QPainter& painter, QPointF from, QPointF to, const QColor& color) {
    constexpr double kHeadLength = 8;
    constexpr double kHeadAngle = 25;
    constexpr double kLineWidth = 1.6;
    constexpr double kDotRadius = 2.5;
    QLineF side(to, from);
    side.setLength(kHeadLength);
    QLineF otherSide = side;
    side.setAngle(side.angle() + kHeadAngle);
    otherSide.setAngle(otherSide.angle() - kHeadAngle);

    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(color, kLineWidth));
    painter.setBrush(color);
    painter.drawLine(from, to);
    painter.drawEllipse(from, kDotRadius, kDotRadius);
    painter.drawPolygon(QPolygonF({to, side.p2(), otherSide.p2()}));
    painter.restore();
}

class SpanLane : public LaneProvider {
public:
    SpanLane(const Trace& trace, const SpanTrackType& type, std::unique_ptr<SpanTracks> usual,
             std::unique_ptr<SpanTracks> variant)
        : tasks_(trace.tasks),
          type_(type),
          usual_(std::move(usual)),
          variant_(std::move(variant)) {}

    std::vector<TrackKey> tracks() const override { return shown_->tracks; }

    int height(TrackKey track) const override {
        if (track.kind == TrackKind::Process) {
            return shown_->isOfOperations || threadsOf(track.process()).empty() ? 0 : kLevelHeight;
        }
        return has(track) ? levelHeight(track) * static_cast<int>(shown_->levelCount(track)) : 0;
    }

    void paint(const LaneContext& lane, LaneCanvas& canvas) const override {
        if (lane.track.kind == TrackKind::Process) {
            Coverage coverage = summedCoverage(lane.track.process(), canvas.edges());
            const std::size_t threads = tasks_.processes[lane.track.process()].threads.size();
            for (Nanoseconds& time : coverage.times) {
                time = time == 0 ? 0 : std::max<Nanoseconds>(1, time / threads);
            }
            canvas.stack(coverage, colors());
            return;
        }
        for (TrackLevel level{lane.track}; level.level < shown_->levelCount(lane.track);
             ++level.level) {
            paintShares(lane, level, canvas);
            paintWideSpans(lane, level, canvas);
        }
    }

    std::optional<LaneHit> hit(const LaneContext& lane, QPoint point) const override {
        // Under a column that holds more, the tooltip gives shares.
        constexpr std::size_t kMostToTellApart = 6;
        if (lane.track.kind == TrackKind::Process) {
            return hitProcess(lane.track.process(), lane.scale.timeAt(point.x()));
        }
        const TrackLevel level{lane.track,
                               static_cast<std::size_t>(point.y() / levelHeight(lane.track))};
        if (shown_->isOfOperations) {
            return hitOperation(lane, level, point.x());
        }
        const SpanIndex& spans = shown_->spansOf(level);
        const TimeRange column = lane.scale.around(point.x(), 0);
        const std::size_t first = spans.firstEndingAfter(column.begin, 0);
        const std::size_t last = spans.firstEndingAfter(column.end - 1, first);
        if (first == spans.size() || spans[first].range.begin >= column.end) {
            return std::nullopt;
        }
        if (last - first > kMostToTellApart) {
            return hitColumn(spans, column);
        }
        std::size_t longest = first;
        for (std::size_t position = first; position <= last && position < spans.size();
             ++position) {
            longest = spans[position].range.overlap(column) > spans[longest].range.overlap(column)
                          ? position
                          : longest;
        }
        return hitSpan(lane, level, longest);
    }

    std::vector<LegendEntry> legend() const override {
        std::vector<LegendEntry> entries;
        entries.reserve(shown_->legend.size());
        for (const auto& [name, tint, meaning, isLost] : shown_->legend) {
            entries.push_back({toQString(name),
                               tint ? theme().of(isLost ? Tint{Tint::Bad} : *tint) : QColor(),
                               isLost ? Qt::BDiagPattern : Qt::SolidPattern, toQString(meaning)});
        }
        return entries;
    }

    void addOptions(QMenu& menu, const std::function<void()>& changed) const override {
        if (variant_) {
            menu.addSeparator();
            menu.addAction(type_.variantTitle, &menu,
                           [this, changed](bool isOn) {
                               shown_ = isOn ? variant_.get() : usual_.get();
                               changed();
                           })
                ->setCheckable(true);
        }
    }

    void paintOverlay(const OverlayContext& overlay) const override {
        if (overlay.hoveredTrack && overlay.hoveredTrack->kind == TrackKind::Thread) {
            paintArrows(
                overlay,
                shown_->arrowsTo(overlay.hoveredTrack->thread(), overlay.hoveredTime, false),
                theme().mutedText);
        }
        if (const std::optional<Wait> wait = currentWait(overlay.session)) {
            paintArrows(overlay, shown_->arrowsTo(wait->thread, wait->range.begin, true),
                        theme().text);
        }
        if (const std::optional<Moment>& moment = overlay.session.moment();
            moment && moment->span) {
            paintPath(overlay, *moment->span);
        }
    }

private:
    static constexpr int kLevelHeight = 16;

    /// Many levels get thinner.
    int levelHeight(TrackKey track) const {
        constexpr int kUsualTallest = 6 * kLevelHeight;
        constexpr int kThinnest = 3;
        return std::clamp(kUsualTallest / static_cast<int>(shown_->levelCount(track)), kThinnest,
                          kLevelHeight);
    }

    /// Its rows of pixels in the lane.
    QRect stripOf(TrackLevel level) const {
        const int height = levelHeight(level);
        return {0, static_cast<int>(level.level) * height, 0,
                height - (shown_->levelCount(level) > 1 ? 1 : 0)};
    }

    bool has(TrackKey track) const { return std::ranges::binary_search(shown_->tracks, track); }

    /// Those that the lane of a process sums. Each costs a pass over the columns.
    std::vector<ThreadId> threadsOf(ProcessId process) const {
        constexpr std::size_t kMostSummed = 64;
        std::vector<ThreadId> found;
        if (const std::vector<ThreadId>& all = tasks_.processes[process].threads;
            all.size() <= kMostSummed) {
            std::ranges::copy_if(all, std::back_inserter(found), [this](ThreadId thread) {
                return has(TrackKey::ofThread(thread));
            });
        }
        return found;
    }

    std::vector<QRgb> colors() const {
        std::vector<QRgb> found;
        found.reserve(shown_->categories.size());
        for (const SpanCategory& category : shown_->categories) {
            found.push_back(theme().of(*category.tint).rgb());
        }
        return found;
    }

    Coverage summedCoverage(ProcessId process, std::span<const Nanoseconds> edges) const {
        const std::size_t count = shown_->categories.size();
        Coverage sum{count, std::vector<Nanoseconds>((edges.size() - 1) * count)};
        for (const ThreadId thread : threadsOf(process)) {
            std::ranges::transform(
                sum.times, shown_->spansOf({TrackKey::ofThread(thread)}).coverage(edges).times,
                sum.times.begin(), std::plus());
        }
        return sum;
    }

    void paintShares(const LaneContext& lane, TrackLevel level, LaneCanvas& canvas) const {
        constexpr int kSmoothedPixels = 3;
        const SpanIndex& spans = shown_->spansOf(level);
        if (shown_->tintsEachSpan) {
            paintFirstCategory(level, canvas);
            if (!std::ranges::any_of(shown_->categories, &SpanCategory::isLost)) {
                return;
            }
        }
        const std::size_t first = spans.firstEndingAfter(lane.scale.window.begin, 0);
        const bool isCrowded = 2 * (spans.firstEndingAfter(lane.scale.window.end, first) - first) >
                               kSmoothedPixels * canvas.edges().size();
        const int step = shown_->smoothsShares && isCrowded ? kSmoothedPixels : 1;
        const Coverage coverage = spans.coverage(canvas.barEdges(step));
        if (!shown_->tintsEachSpan) {
            canvas.stack(
                coverage, colors(),
                shown_->smoothsShares ? LaneCanvas::Slivers::Rounded : LaneCanvas::Slivers::Shown,
                step);
        }
        for (std::size_t category = 0; category < coverage.categoryCount; ++category) {
            for (int x = 0; shown_->categories[category].isLost && x < canvas.width(); x += step) {
                if (coverage.of(x / step)[category] > 0) {
                    canvas.hatch({x, 0, step, canvas.height()}, theme().bad.rgb());
                }
            }
        }
    }

    /// A column is as high as its share, in the colour of one of its spans.
    void paintFirstCategory(TrackLevel level, LaneCanvas& canvas) const {
        const std::span<const Nanoseconds> edges = canvas.edges();
        const QRect strip = stripOf(level);
        const int least = std::max(shown_->isOfOperations ? strip.height() / 3 : 0, 2);
        const Theme& colors = theme();
        for (const auto& [x, time, position] : shown_->spansOf(level).busyColumns(edges)) {
            const int height =
                std::clamp(qRound(fractionOf(time, edges[x + 1] - edges[x]) * strip.height()),
                           least, std::max(least, strip.height()));
            canvas.fill(static_cast<int>(x), strip.bottom() + 1 - height, 1, height,
                        colors.of(shown_->tintOf(level, position)).rgb());
        }
    }

    void paintWideSpans(const LaneContext& lane, TrackLevel level, LaneCanvas& canvas) const {
        constexpr std::size_t kNarrowest = 3;
        constexpr int kThinnestLabelled = 11;
        const SpanIndex& spans = shown_->spansOf(level);
        const std::span<const Nanoseconds> edges = canvas.edges();
        const Nanoseconds shortest = (edges.back() - edges.front()) / edges.size() * kNarrowest;
        const QRect strip = stripOf(level);
        const Theme& colors = theme();
        for (const std::size_t position : spans.longerThan(shortest, edges)) {
            const int pixels = strip.height() < kThinnestLabelled
                                   ? 0
                                   : canvas.boxOf(spans[position].range).width();
            for (const SpanSlice& slice : shown_->slicesOf(lane.profile, level, position, pixels)) {
                if (slice.range.overlap(lane.scale.window) == 0) {
                    continue;
                }
                const QRect columns = canvas.boxOf(slice.range);
                const QRect box(columns.x(), strip.y(), columns.width(), strip.height());
                if (shown_->isOfOperations) {
                    // Without a gap on each side it would merge with short neighbours of its own
                    // colour.
                    canvas.fill(box.x() - 1, box.y(), box.width() + 1, box.height(),
                                colors.background.rgb());
                }
                if (slice.tint) {
                    canvas.slice(box, colors.of(*slice.tint).rgb(),
                                 LaneCanvas::fitsLabel(box) ? toQString(slice.label) : QString());
                }
                paintDoubts(canvas, lane.scale, slice, box);
            }
        }
    }

    LaneHit hitSpan(const LaneContext& lane, TrackLevel level, std::size_t position) const {
        const SpanDetails details = shown_->describe(lane.profile, level, position);
        const QRect strip = stripOf(level);
        LaneHit found{toQString(details.title),
                      details.rows,
                      shown_->isOfOperations ? std::nullopt : details.sample,
                      details.range,
                      strip.top(),
                      strip.height()};
        if (details.moment) {
            found.action = [details](Session& session) {
                choosePlace(session, details, {{details.title, details.rows}});
            };
        }
        return found;
    }

    /// The longest under the pointer, or else beside it.
    std::optional<LaneHit> hitOperation(const LaneContext& lane, TrackLevel level, int x) const {
        for (const int reach : {0, 2}) {
            const TimeRange near = lane.scale.around(x, reach);
            if (const auto busy =
                    shown_->spansOf(level).busyColumns(std::array{near.begin, near.end});
                !busy.empty()) {
                return hitSpan(lane, level, busy.front().position);
            }
        }
        return std::nullopt;
    }

    LaneHit hitColumn(const SpanIndex& spans, TimeRange column) const {
        const std::vector<Nanoseconds> times =
            spans.coverage(std::array{column.begin, column.end}).times;
        LaneHit found{.title = toQString("In these " + formatDuration(column.duration())),
                      .range = column};
        for (std::size_t category = 0; category < times.size(); ++category) {
            if (times[category] > 0) {
                found.rows.push_back({shown_->categories[category].name,
                                      formatPercent(static_cast<double>(times[category]) /
                                                    static_cast<double>(column.duration()))});
            }
        }
        return found;
    }

    std::optional<LaneHit> hitProcess(ProcessId process, Nanoseconds time) const {
        const Coverage counts = summedCoverage(process, std::array{time, time + 1});
        LaneHit found{toQString(tasks_.label(process))};
        for (std::size_t category = 0; category < counts.times.size(); ++category) {
            if (counts.times[category] > 0) {
                found.rows.push_back({shown_->categories[category].name,
                                      formatCount(counts.times[category], "thread")});
            }
        }
        return found.rows.empty() ? std::nullopt : std::optional(found);
    }

    /// A thread in a collapsed group is stood for by its process.
    std::optional<QRect> laneOf(const OverlayContext& overlay, ThreadId thread) const {
        const std::optional<QRect> own = overlay.laneRect(TrackKey::ofThread(thread));
        return own ? own : overlay.laneRect(TrackKey::ofProcess(tasks_.threads[thread].process));
    }

    /// Without a lane to come from, an arrow comes from just above.
    void paintArrows(const OverlayContext& overlay, const std::vector<SpanArrow>& arrows,
                     const QColor& color) const {
        for (const auto& [from, to, times] : arrows) {
            const std::optional<QRect> target = laneOf(overlay, to);
            if (!target ||
                TimeRange{times.begin, times.end + 1}.overlap(overlay.scale.window) == 0) {
                continue;
            }
            const std::optional<QRect> source = from ? laneOf(overlay, *from) : std::nullopt;
            const int fromY = source && source != target ? source->center().y()
                                                         : target->top() - target->height() / 2;
            paintArrow(overlay.painter, QPointF(overlay.scale.clampedXOf(times.begin), fromY),
                       QPointF(overlay.scale.clampedXOf(times.end), target->center().y()), color);
        }
    }

    /// Outlines each step of the operation's critical path, and leads from one to the next.
    void paintPath(const OverlayContext& overlay, RowIndex operation) const {
        constexpr int kLineWidth = 2;
        if (pathOf_ != operation) {
            pathOf_ = operation;
            path_ = shown_->pathOf(overlay.profile, operation);
        }
        std::optional<QRect> before;
        for (const auto& [thread, range] : path_) {
            const std::optional<QRect> lane = laneOf(overlay, thread);
            const double left = overlay.scale.clampedXOf(range.begin);
            if (lane && range.overlap(overlay.scale.window) > 0) {
                overlay.painter.setPen(
                    QPen(theme().text, kLineWidth, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
                overlay.painter.setBrush(Qt::NoBrush);
                overlay.painter.drawRect(QRectF(
                    left, lane->top(), overlay.scale.clampedXOf(range.end) - left, lane->height()));
            }
            if (lane && before && before != lane && overlay.scale.window.contains(range.begin)) {
                paintArrow(overlay.painter, QPointF(left, before->center().y()),
                           QPointF(left, lane->center().y()), theme().text);
            }
            before = lane;
        }
    }

    const TaskTable& tasks_;
    const SpanTrackType& type_;
    std::unique_ptr<SpanTracks> usual_;
    std::unique_ptr<SpanTracks> variant_;
    mutable const SpanTracks* shown_ = usual_.get();
    mutable std::optional<RowIndex> pathOf_;
    mutable std::vector<ThreadTime> path_;
};

} // namespace

const std::vector<LaneType>& allLaneTypes() {
    static const std::vector<LaneType> kTypes = [] {
        std::vector<LaneType> types = Registration<LaneType>::all();
        for (const SpanTrackType& type : Registration<SpanTrackType>::all()) {
            const auto make = [&type](
                                  const Trace& trace,
                                  const std::stop_token& stop) -> std::unique_ptr<LaneProvider> {
                std::unique_ptr<SpanTracks> tracks = type.make(trace, stop);
                return !tracks ? nullptr
                               : std::make_unique<SpanLane>(trace, type, std::move(tracks),
                                                            type.makeVariant != nullptr
                                                                ? type.makeVariant(trace, stop)
                                                                : nullptr);
            };
            types.push_back({.rank = type.rank, .title = type.title, .make = make});
        }
        return types;
    }();
    return kTypes;
}

} // namespace perfscope
