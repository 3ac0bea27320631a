// The widget that shows the tracks, and takes the mouse and the keys.
#pragma once

#include "ui/views/timeline/key_navigator.h"
#include "ui/views/timeline/time_gestures.h"
#include "ui/views/timeline/track_geometry.h"

#include <QImage>
#include <QScrollBar>
#include <QWidget>

class QMenu;

namespace perfscope {

class EmptyState;

class TrackArea : public QWidget {
    Q_OBJECT

public:
    TrackArea(TrackScene& scene, TimeViewport& viewport, QScrollBar& scrollBar, QWidget* parent);

    TrackGeometry geometryOfTracks() const;
    TimeScale scale() const { return gestures_.scale(); }
    /// Rich text, in which the trace's own text is escaped; empty where there is nothing.
    QString toolTipAt(QPoint point) const;
    /// The entries of the context menu for this place.
    void fillMenu(QMenu& menu, QPoint point);

    /// Scrolls to the first of these tracks that exists, unless one of them is in sight already.
    void showAnyOf(std::span<const TrackKey> tracks);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void keyReleaseEvent(QKeyEvent* event) override;

private:
    struct Pointed {
        std::size_t row = 0;
        /// Null over the header, and between lanes.
        const LaneProvider* provider = nullptr;
        QRect lane;
        std::optional<LaneHit> hit;
    };

    std::optional<Pointed> pointedAt(QPoint point) const;
    void renewFrame();
    void fitScrollBar();
    void clickHeader(QPoint point);
    void clickLane(QPoint point);

    void paintOverlays(QPainter& painter, const TrackGeometry& geometry,
                       const std::optional<Pointed>& pointed) const;
    void paintCurrent(QPainter& painter, const TrackGeometry& geometry) const;
    void paintPointed(QPainter& painter, const TrackGeometry& geometry,
                      const Pointed& pointed) const;

    std::optional<std::size_t> currentRow() const;
    void setCurrentRow(std::size_t row);
    void moveCurrentRow(std::ptrdiff_t steps);
    /// On a group, closes or opens it; on a track, goes to its previous or next sample.
    void stepSideways(bool forward);
    bool handleTrackKey(const QKeyEvent& event);
    bool handleTimeKey(const QKeyEvent& event);

    TrackScene& scene_;
    Session& session_;
    TimeViewport& viewport_;
    QScrollBar& scrollBar_;
    TimeGestures gestures_;
    KeyNavigator navigator_;
    EmptyState* empty_;
    QImage frame_;
    bool isFrameStale_ = true;
    std::optional<QPoint> pointer_;
    /// Asked for while the rows were still to come.
    std::vector<TrackKey> awaited_;
    /// The row that the keys act on, in terms that outlive a layout.
    std::optional<PlacedRow> current_;
};

/// The tracks that a moment is marked on, its thread's first.
std::vector<TrackKey> tracksOfMoment(const Profile& profile, const Moment& moment);

} // namespace perfscope
