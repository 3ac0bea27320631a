// The line below the tracks that says what their colours mean.
#pragma once

#include "ui/views/timeline/track_scene.h"

#include <QWidget>

namespace perfscope {

/// It wraps where one line is too short, and shows how to navigate where there is nothing to say.
class LegendBar : public QWidget {
    Q_OBJECT

public:
    LegendBar(const TrackScene& scene, QWidget* parent);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    /// A group's title has no colour.
    struct Item {
        LegendEntry entry;
        QRect rect;
    };

    void arrange();

    const TrackScene& scene_;
    std::vector<Item> items_;
};

} // namespace perfscope
