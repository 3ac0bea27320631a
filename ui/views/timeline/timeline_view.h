// The timeline: an overview, a ruler, a track for each CPU and thread, and a legend.
#pragma once

#include "ui/models/session.h"

#include <QWidget>

#include <memory>

class QLineEdit;
class QMenu;

namespace perfscope {

class TimeViewport;
class TrackArea;
class TrackScene;

class TimelineView : public QWidget {
    Q_OBJECT

public:
    explicit TimelineView(Session& session, QWidget* parent = nullptr);
    ~TimelineView() override;

    /// Tall enough for the trace's tracks, where they are few.
    QSize sizeHint() const override;

    TimeViewport& viewport() { return *viewport_; }
    TrackScene& scene() { return *scene_; }
    TrackArea& tracks() { return *tracks_; }

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    QWidget* makeTrackTools();
    QWidget* makeFooter();
    void fillTrackMenu(QMenu& menu);
    void followCurrentSample();

    Session& session_;
    std::unique_ptr<TimeViewport> viewport_;
    std::unique_ptr<TrackScene> scene_;
    TrackArea* tracks_ = nullptr;
    QLineEdit* search_ = nullptr;
};

} // namespace perfscope
