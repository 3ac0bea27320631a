#include "ui/views/timeline/track_geometry.h"

#include <QFontMetrics>

#include <algorithm>

namespace perfscope {

int trackHeaderWidth(const QFont& font) {
    constexpr int kHeaderLetters = 32;
    return QFontMetrics(font).horizontalAdvance(u'x') * kHeaderLetters;
}

TrackGeometry::TrackGeometry(const TrackScene& scene, QSize size, int headerWidth, int scroll)
    : rows_(scene.rows()), size_(size), headerWidth_(headerWidth), scroll_(scroll) {
    constexpr double kMostHeld = 0.7;
    const std::size_t pinned = std::min(scene.pinnedCount(), rows_.size());
    if (pinned > 0 && rows_[pinned - 1].bottom() <= size.height() * kMostHeld) {
        heldHeight_ = rows_[pinned - 1].bottom();
    }
}

QRect TrackGeometry::rowRect(std::size_t row) const {
    return {0, rows_[row].top - (isHeld(row) ? 0 : scroll_), size_.width(), rows_[row].height};
}

QRect TrackGeometry::laneRect(std::size_t row, const PlacedLane& lane) const {
    return {headerWidth_, rowRect(row).y() + lane.top, laneWidth(), lane.height};
}

QRect TrackGeometry::clipOf(std::size_t row) const {
    const int top = isHeld(row) ? 0 : heldHeight_;
    return {0, top, size_.width(), size_.height() - top};
}

std::size_t TrackGeometry::firstEndingAfter(int sceneY) const {
    return std::ranges::upper_bound(rows_, sceneY, {}, &PlacedRow::bottom) - rows_.begin();
}

std::vector<std::size_t> TrackGeometry::visibleRows() const {
    std::vector<std::size_t> visible;
    for (std::size_t row = 0; row < rows_.size() && isHeld(row); ++row) {
        visible.push_back(row);
    }
    for (std::size_t row = firstEndingAfter(heldHeight_ + scroll_);
         row < rows_.size() && rows_[row].top < scroll_ + size_.height(); ++row) {
        visible.push_back(row);
    }
    return visible;
}

std::optional<std::size_t> TrackGeometry::rowAt(int y) const {
    const std::size_t row = firstEndingAfter(y < heldHeight_ ? y : y + scroll_);
    return y >= 0 && row < rows_.size() ? std::optional(row) : std::nullopt;
}

int TrackGeometry::scrollShowing(std::size_t row) const {
    if (isHeld(row)) {
        return scroll_;
    }
    return std::min(std::max(scroll_, rows_[row].bottom() - size_.height()),
                    rows_[row].top - heldHeight_);
}

QRect TrackGeometry::pinRect(std::size_t row) const {
    constexpr int kPinSize = 18;
    return {headerWidth_ - kPinSize - 2, rowRect(row).y() + 2, kPinSize, kPinSize};
}

} // namespace perfscope
