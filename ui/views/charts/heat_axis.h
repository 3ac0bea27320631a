// The vertical axis of a heat map.
#pragma once

#include "core/query/statistics/log_scale.h"
#include "ui/views/charts/plot.h"

#include <QStringList>

namespace perfscope {

/// A labelled stretch of the axis, such as a region of memory.
struct HeatBand {
    double low = 0;
    double high = 0;
    QString label;
};

struct HeatAxis {
    /// Its range is that of the whole map.
    PlotAxis axis;
    /// Words for the positions [low, high), for the hover text.
    std::function<QString(double low, double high)> describe;
    /// Zooming stops at this many positions.
    double smallestSpan = 1;
    /// Cells begin and end at whole positions.
    bool wholeRows = false;
    std::vector<HeatBand> bands;

    /// Row n, counted from the top, covers the positions [n, n + 1).
    static HeatAxis rows(const QStringList& labels);
    /// Positions are those of logPosition.
    static HeatAxis logValues(const QString& title, Unit unit, ValueRange range);
};

} // namespace perfscope
