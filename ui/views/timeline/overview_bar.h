// The whole trace in one strip, with a handle on the part that the tracks show.
#pragma once

#include "ui/models/timeline/time_viewport.h"
#include "ui/views/timeline/track_scene.h"

#include <QImage>
#include <QWidget>

namespace perfscope {

class OverviewBar : public QWidget {
    Q_OBJECT

public:
    OverviewBar(const TrackScene& scene, TimeViewport& viewport, QWidget* parent);

protected:
    void changeEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* /*event*/) override { viewport_.showAll(); }
    void wheelEvent(QWheelEvent* event) override;

private:
    enum class Grip { Outside, Inside, Begin, End };

    TimeScale scale() const { return {viewport_.bounds(), std::max(width(), 1)}; }
    Grip gripAt(int x) const;
    void paintSamples();

    const TrackScene& scene_;
    TimeViewport& viewport_;
    QImage picture_;
    std::optional<Grip> held_;
    int pressedX_ = 0;
    bool hasMoved_ = false;
    TimeRange pressedWindow_;
};

} // namespace perfscope
