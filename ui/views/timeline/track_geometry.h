// Where the scene's rows lie in the widget, once it is scrolled and its pinned rows are held.
#pragma once

#include "ui/views/timeline/track_scene.h"

namespace perfscope {

/// The width of the column of track names, which the overview and the ruler leave free too.
int trackHeaderWidth(const QFont& font);

/// A value for one paint or one event: it refers to the scene's present rows.
class TrackGeometry {
public:
    TrackGeometry(const TrackScene& scene, QSize size, int headerWidth, int scroll);

    int headerWidth() const { return headerWidth_; }
    /// Where the lanes are.
    QRect laneArea() const { return {headerWidth_, 0, laneWidth(), size_.height()}; }
    /// The height of the rows that do not scroll. Pins that would take most of it scroll too.
    int heldHeight() const { return heldHeight_; }

    QRect rowRect(std::size_t row) const;
    QRect laneRect(std::size_t row, const PlacedLane& lane) const;
    /// The part of the widget in which this row can be seen.
    QRect clipOf(std::size_t row) const;
    bool isFullyVisible(std::size_t row) const { return clipOf(row).contains(rowRect(row)); }
    std::vector<std::size_t> visibleRows() const;
    std::optional<std::size_t> rowAt(int y) const;
    /// The scroll position nearest to the present one that shows the row.
    int scrollShowing(std::size_t row) const;

    /// The pin's button, at the right end of a track's name.
    QRect pinRect(std::size_t row) const;

private:
    int laneWidth() const { return std::max(size_.width() - headerWidth_, 1); }
    bool isHeld(std::size_t row) const { return rows_[row].top < heldHeight_; }
    std::size_t firstEndingAfter(int sceneY) const;

    const std::vector<PlacedRow>& rows_;
    QSize size_;
    int headerWidth_;
    int scroll_;
    int heldHeight_ = 0;
};

} // namespace perfscope
