// The timeline's tracks: which there are, which lanes each has, and where they lie from the top.
#pragma once

#include "core/query/timeline/track_list.h"
#include "ui/views/timeline/sample_lane.h"

#include <QObject>

#include <set>

namespace perfscope {

struct PlacedLane {
    const LaneProvider* provider = nullptr;
    const char* title = "";
    /// From the top of its row.
    int top = 0;
    int height = 0;
};

struct PlacedRow : TrackRow {
    bool isPinned = false;
    /// Whether it has lanes that show only when it is expanded, and whether they show.
    bool canExpand = false;
    bool isExpanded = false;
    int top = 0;
    int height = 0;

    int bottom() const { return top + height; }
};

struct LegendGroup {
    QString title;
    std::vector<LegendEntry> entries;
};

class TrackScene : public QObject {
    Q_OBJECT

public:
    /// Queries while `view` is shown.
    TrackScene(Session& session, QWidget& view);

    Session& session() const { return model_.session(); }
    const TimelineModel& model() const { return model_; }
    const HighlightModel& highlight() const { return highlight_; }
    SampleLane& sampleLane() { return sampleLane_; }
    /// Whether the rows are still to come, or to change.
    bool isPending() const { return model_.isPending() || laneRunner_.isRunning(); }
    /// Why there are no rows; empty if there are.
    QString emptyReason() const;

    /// Pinned copies come first.
    const std::vector<PlacedRow>& rows() const { return rows_; }
    std::size_t pinnedCount() const { return arrangement_.pinned.size(); }
    int height() const { return rows_.empty() ? 0 : rows_.back().bottom(); }
    /// The pinned row if there is one. Absent for a track that is hidden.
    std::optional<std::size_t> rowOf(TrackKey track) const;
    std::vector<PlacedLane> lanesOf(const PlacedRow& row) const;
    std::vector<const LaneProvider*> providers() const;
    std::vector<LegendGroup> legend() const;

    std::span<const SampleIndex> samplesOf(TrackKey track) const;
    LaneContext contextOf(TrackKey track, const TimeScale& scale, int height) const;

    const TrackArrangement& arrangement() const { return arrangement_; }
    void setArrangement(TrackArrangement arrangement);
    bool isPinned(TrackKey track) const;
    void togglePin(TrackKey track);
    /// Opens or closes a group, or expands or collapses a track.
    void toggle(const PlacedRow& row);
    void setAllProcessesOpen(bool open);
    /// Opens the groups around a track. Returns its row, unless the search hides it.
    std::optional<std::size_t> uncover(TrackKey track);
    /// For a lane whose own options have changed.
    void followLanes();
    void repaint() { Q_EMIT contentChanged(); }

Q_SIGNALS:
    void lanesArrived();
    void layoutChanged();
    /// Also follows layoutChanged.
    void contentChanged();

private:
    struct Lane {
        const LaneType* type = nullptr;
        std::shared_ptr<const LaneProvider> provider;
    };

    void makeLanes();
    void collectTracks();
    void layOut();
    void place(PlacedRow row);

    TimelineModel model_;
    HighlightModel highlight_;
    SampleLane sampleLane_;
    QueryRunner laneRunner_;
    /// By rank.
    std::vector<Lane> lanes_;
    std::vector<TrackKey> tracksOfLanes_;
    std::vector<TrackKey> tracks_;
    TrackArrangement arrangement_;
    std::set<TrackKey> expanded_;
    std::vector<PlacedRow> rows_;
    /// Ordered by key, and then by row.
    std::vector<std::pair<TrackKey, std::size_t>> rowsByKey_;
};

} // namespace perfscope
