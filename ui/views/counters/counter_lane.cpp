// The one lane that draws counters, whichever CounterTracks they come from.

#include "core/query/counters/counter_tracks.h"
#include "core/query/timeline/track_list.h"
#include "ui/models/qt_text.h"
#include "ui/views/common/theme.h"
#include "ui/views/timeline/lane.h"
#include "ui/views/timeline/lane_canvas.h"

#include <QMenu>

#include <cmath>

namespace perfscope {
namespace {

class CounterLane : public LaneProvider {
public:
    CounterLane(const Trace& trace, std::unique_ptr<CounterTracks> counters, const char* title)
        : trace_(trace), counters_(std::move(counters)), title_(title) {}

    std::vector<TrackKey> tracks() const override {
        std::vector<TrackKey> own = counters_->tracks;
        // A process has a row only through one of its threads.
        for (TrackKey& track : own) {
            track =
                track.isSum()
                    ? TrackKey::ofThread(trace_.tasks.processes[track.process()].threads.front())
                    : track;
        }
        return own;
    }

    int height(TrackKey track) const override {
        constexpr int kOfCpu = 16;
        constexpr int kOfOthers = 30;
        if (!std::ranges::binary_search(counters_->tracks, track)) {
            return 0;
        }
        return track.kind == TrackKind::Cpu ? kOfCpu : kOfOthers;
    }

    void paint(const LaneContext& lane, LaneCanvas& canvas) const override {
        constexpr double kFillPaleness = 0.6;
        constexpr int kLabelHeight = 14;
        const std::vector<Nanoseconds> edges = bucketsOf(lane, canvas.edges());
        const std::vector<double> values = counters_->valuesOf(lane.track, edges);
        double greatest = 0;
        for (const double value : values) {
            greatest = std::fmax(greatest, value);
        }
        const double full = counters_->fullScale(lane.track).value_or(greatest);
        const QRgb line = theme().mutedText.rgb();
        const QRgb fill = theme().of({Tint::Muted, 0, kFillPaleness}).rgb();
        for (std::size_t bucket = 0; bucket < values.size(); ++bucket) {
            if (!(values[bucket] > 0)) {
                continue;
            }
            const bool isColumn = edges.size() == canvas.edges().size();
            const QRect box = isColumn ? QRect(static_cast<int>(bucket), 0, 1, 1)
                                       : canvas.boxOf({edges[bucket], edges[bucket + 1]});
            const int top =
                canvas.height() - std::max(qRound(values[bucket] / full * canvas.height()), 1);
            canvas.fill(box.x(), top, box.width(), canvas.height() - top, fill);
            canvas.fill(box.x(), top, box.width(), 1, line);
        }
        if (greatest > 0 && lane.track.kind != TrackKind::Cpu) {
            const QString text = toQString("peak " + counters_->format(lane.track, greatest));
            canvas.slice(
                {2, canvas.height() - kLabelHeight - 1,
                 canvas.painter().fontMetrics().horizontalAdvance(text) + kLabelHeight / 2 + 1,
                 kLabelHeight},
                theme().background.rgb(), text);
        }
    }

    std::optional<LaneHit> hit(const LaneContext& lane, QPoint point) const override {
        const Nanoseconds time = lane.scale.timeAt(point.x());
        const Nanoseconds width = bucketWidth(lane);
        const TimeRange range = width == 0
                                    ? TimeRange{time, time + 1}
                                    : TimeRange{time / width * width, (time / width + 1) * width};
        const double value =
            counters_->valuesOf(lane.track, std::array{range.begin, range.end}).front();
        if (std::isnan(value)) {
            return std::nullopt;
        }
        LaneHit found{toQString(trackLabel(trace_, lane.track)),
                      {{title_, counters_->format(lane.track, value)}}};
        if (width > 0) {
            found.rows.push_back({"Over", formatDuration(width)});
            found.range = range;
        }
        return found;
    }

protected:
    const Trace& trace() const { return trace_; }
    std::vector<TrackKey>& shownTracks() const { return counters_->tracks; }

private:
    /// 0 where a column is a bucket. A power of two, so that buckets stay in place while zooming.
    Nanoseconds bucketWidth(const LaneContext& lane) const {
        constexpr int kNarrowestBucket = 2;
        const Nanoseconds grain = counters_->grainOf(lane.track);
        const auto least =
            static_cast<Nanoseconds>(lane.scale.nanosecondsPerPixel() * kNarrowestBucket);
        return grain == 0 ? 0 : std::bit_ceil(std::max(grain, least));
    }

    std::vector<Nanoseconds> bucketsOf(const LaneContext& lane,
                                       std::span<const Nanoseconds> columns) const {
        const Nanoseconds width = bucketWidth(lane);
        if (width == 0) {
            return {columns.begin(), columns.end()};
        }
        std::vector<Nanoseconds> edges{columns.front() / width * width};
        do {
            edges.push_back(edges.back() + width);
        } while (edges.back() < columns.back());
        return edges;
    }

    const Trace& trace_;
    std::unique_ptr<CounterTracks> counters_;
    const char* title_;
};

/// Its tracks come and go with the user's choices.
class RateLane : public CounterLane {
public:
    using CounterLane::CounterLane;

    void addOptions(QMenu& menu, const std::function<void()>& changed) const override {
        const std::vector<EventId> events = eventsWithRates(trace());
        const auto nameOf = [this](EventId event) {
            return plainMenuText(toQString(trace().events[event].name));
        };
        menu.addSeparator();
        QMenu* rates = menu.addMenu("Show the &rate of");
        for (const EventId event : events) {
            addChoice(*rates, nameOf(event), TrackKey::ofRate(event), changed);
        }
        QMenu* ratios = menu.addMenu("Show the rat&io of");
        ratios->setEnabled(events.size() > 1);
        for (const EventId event : events) {
            QMenu* divisors = ratios->addMenu(nameOf(event));
            // Hundreds of events would make too many entries to build them all ahead.
            QObject::connect(
                divisors, &QMenu::aboutToShow, divisors,
                [=, this] {
                    for (const EventId divisor : events) {
                        if (divisor != event) {
                            addChoice(*divisors, "to " + nameOf(divisor),
                                      TrackKey::ofRate(event, divisor), changed);
                        }
                    }
                },
                Qt::SingleShotConnection);
        }
    }

private:
    void addChoice(QMenu& menu, const QString& text, TrackKey track,
                   const std::function<void()>& changed) const {
        QAction* action = menu.addAction(text, &menu, [this, track, changed](bool isOn) {
            std::erase(shownTracks(), track);
            if (isOn) {
                shownTracks().insert(std::ranges::upper_bound(shownTracks(), track), track);
            }
            changed();
        });
        action->setCheckable(true);
        action->setChecked(height(track) > 0);
    }
};

LaneType stateCounterLane(int rank, const char* title, const char* heading, CounterKind kind) {
    return {
        .rank = rank,
        .title = title,
        .make = [=](const Trace& trace, const std::stop_token&) -> std::unique_ptr<LaneProvider> {
            std::unique_ptr<CounterTracks> counters = makeStateCounterTracks(trace, kind);
            return counters ? std::make_unique<CounterLane>(trace, std::move(counters), heading)
                            : nullptr;
        }};
}

const Registration<LaneType> kFrequencyLane(stateCounterLane(52, "frequency", "Frequency",
                                                             CounterKind::Frequency));
const Registration<LaneType> kIdleLane(stateCounterLane(53, "idle state", "Idle",
                                                        CounterKind::IdleState));
const Registration<LaneType> kMemoryLane(stateCounterLane(54, "memory", "Resident",
                                                          CounterKind::Memory));
const Registration<LaneType> kRateLane(
    {.rank = 55,
     .title = "rate",
     .make = [](const Trace& trace, const std::stop_token&) -> std::unique_ptr<LaneProvider> {
         std::unique_ptr<CounterTracks> rates = makeRateTracks(trace);
         return rates ? std::make_unique<RateLane>(trace, std::move(rates), "Rate") : nullptr;
     }});

} // namespace
} // namespace perfscope
