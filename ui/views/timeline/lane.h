// A lane is one strip of a track: its samples, its spans, its flame chart. To add one, derive from
// LaneProvider and define a Registration<LaneType> beside it; spans need only a SpanTrackType.
#pragma once

#include "core/base/registry.h"
#include "core/query/timeline/time_scale.h"
#include "core/query/timeline/track_key.h"
#include "core/store/trace.h"

#include <QColor>
#include <QRect>
#include <QString>
#include <Qt>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

class QMenu;
class QPainter;

namespace perfscope {

class LaneCanvas;
class Session;

/// The lane that is being painted or pointed at.
struct LaneContext {
    const Session& session;
    const Profile& profile;
    TrackKey track;
    const TimeScale& scale;
    int height = 0;
    /// The track's samples of the selection's event and filter, over the whole trace, in order.
    std::span<const SampleIndex> samples;
};

/// What lies under the pointer.
struct LaneHit {
    /// Plain text: the tooltip's heading, and its rows of names and values.
    QString title;
    std::vector<DetailRow> rows;
    /// A click makes this the current sample.
    std::optional<SampleIndex> sample;
    /// It is outlined under the pointer. A double click selects it; so does a click that has
    /// neither a sample nor an action.
    std::optional<TimeRange> range;
    /// The rows of pixels of the lane that the outline takes; a height of 0 means all.
    int top = 0;
    int height = 0;
    /// Runs on a click, after the sample is set. The timeline then repaints.
    std::function<void(Session&)> action;
};

struct LegendEntry {
    QString label;
    QColor color;
    Qt::BrushStyle pattern = Qt::SolidPattern;
    /// Plain text for the entry's tooltip.
    QString explanation;
};

/// For marks that cross tracks. Its x is that of `scale`.
struct OverlayContext {
    const Session& session;
    const Profile& profile;
    const TimeScale& scale;
    QPainter& painter;
    /// Where this provider's lane of a track lies, which may be above or below the visible part.
    /// Absent when the track is hidden in a collapsed group or by the search.
    std::function<std::optional<QRect>(TrackKey)> laneRect;
    /// This provider's lane under the pointer, if any, and the time there.
    std::optional<TrackKey> hoveredTrack;
    Nanoseconds hoveredTime = 0;
};

/// Made on a worker thread, once for each trace; then used on the GUI thread alone.
class LaneProvider {
public:
    virtual ~LaneProvider() = default;

    /// The tracks that should be there even without samples.
    virtual std::vector<TrackKey> tracks() const { return {}; }

    /// In pixels; 0 where the track has no such lane. Asked of every track at each layout.
    virtual int height(TrackKey track) const = 0;

    /// Must cost no more than the lane's pixels: some 30 lanes share a frame of 16 ms.
    virtual void paint(const LaneContext& lane, LaneCanvas& canvas) const = 0;

    /// `point` is in the lane's own pixels.
    virtual std::optional<LaneHit> hit(const LaneContext& /*lane*/, QPoint /*point*/) const {
        return std::nullopt;
    }

    virtual std::vector<LegendEntry> legend() const { return {}; }

    /// Adds its own choices to the Tracks menu, once. They call `changed` to have its tracks
    /// laid out and painted again.
    virtual void addOptions(QMenu& /*menu*/, const std::function<void()>& /*changed*/) const {}

    /// Painted over the tracks at every repaint, which each move of the pointer causes.
    virtual void paintOverlay(const OverlayContext& /*overlay*/) const {}
};

/// The rank of the lane of samples; lower ranks lie above it.
inline constexpr int kSampleLaneRank = 50;

struct LaneType {
    int rank = 0;
    /// A lower-case word for the track's header and the legend: "task".
    const char* title = "";
    /// The lane shows only once the user has expanded the track.
    bool needsExpansion = false;
    /// Returns null for a trace that has nothing for it. The trace outlives the provider.
    std::function<std::unique_ptr<LaneProvider>(const Trace&, const std::stop_token&)> make;
};

} // namespace perfscope
