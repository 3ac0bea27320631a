// Paints the visible tracks into one image, which serves until the view or the data changes.
#pragma once

#include "ui/views/timeline/track_geometry.h"

#include <QImage>

namespace perfscope {

/// `frame` has the widget's size, and 32 bits a pixel.
void paintTracks(QImage& frame, const QFont& font, TrackScene& scene, const TrackGeometry& geometry,
                 const TimeScale& scale, std::span<const Nanoseconds> gridTimes);

void paintPin(QPainter& painter, QRect button, bool isPinned);

/// The font of lanes, the ruler and the legend.
QFont smallFont(QFont font);

} // namespace perfscope
