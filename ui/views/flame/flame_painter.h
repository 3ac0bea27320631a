// Draws the boxes of a flame graph, and the key to their colours.
#pragma once

#include "ui/models/flame/flame_model.h"

#include <QColor>
#include <QPainter>
#include <QRect>

#include <vector>

namespace perfscope {

/// Where the rows of a graph lie in a viewport.
struct FlameGeometry {
    QSize size;
    int rowHeight = 1;
    /// The pixels of the graph that are scrolled out of view at the root's end.
    int scrolled = 0;
    /// An inverted graph hangs from the top.
    bool rootIsOnTop = false;

    int topOf(std::size_t depth) const;
    std::size_t depthAt(int y) const;
    QRect rectOf(std::size_t depth, double left, double width) const;
    QRect rectOf(const FlameBox& box) const { return rectOf(box.depth, box.left, box.width); }
};

/// The model must have a graph. Boxes of the session's current function are underlined.
void paintFlameGraph(QPainter& painter, const FlameModel& model, const FlameGeometry& geometry);

struct ColorKeyEntry {
    QColor color;
    QString meaning;
};

/// What the colours of this graph mean, where that is more than the binary of each function.
std::vector<ColorKeyEntry> flameColorKey(const FlameGraph& graph);

} // namespace perfscope
