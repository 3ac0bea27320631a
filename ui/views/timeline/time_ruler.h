// The ruler above the tracks, with the pointer's time and the selection's length.
#pragma once

#include "ui/views/timeline/time_gestures.h"

namespace perfscope {

class TimeRuler : public QWidget {
    Q_OBJECT

public:
    TimeRuler(Session& session, TimeViewport& viewport, QWidget* parent);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override { gestures_.press(*event); }
    void mouseMoveEvent(QMouseEvent* event) override { gestures_.move(*event); }
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override { gestures_.wheel(*event, true); }
    void leaveEvent(QEvent* /*event*/) override { viewport_.setPointer(std::nullopt); }

private:
    struct Tag {
        QRect rect;
        QString text;
        QColor color;
    };

    std::vector<Tag> tags(const QFontMetrics& metrics) const;

    Session& session_;
    TimeViewport& viewport_;
    TimeGestures gestures_;
};

/// The ticks that the ruler shows, and that the tracks continue as lines.
Ruler rulerOf(const TimeViewport& viewport, const TimeScale& scale, const QFont& font);

} // namespace perfscope
