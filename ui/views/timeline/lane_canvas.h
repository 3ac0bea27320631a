// What a lane is painted on. Its fills write straight into the frame's pixels, because a frame has
// tens of thousands of them and QPainter would spend the whole budget on their set-up.
#pragma once

#include "core/query/timeline/interval_index.h"
#include "core/query/timeline/time_scale.h"

#include <QColor>
#include <QPainter>
#include <QRect>
#include <QString>

#include <span>
#include <vector>

namespace perfscope {

/// All positions are in the lane's own pixels, and everything is clipped to the lane.
class LaneCanvas {
public:
    /// `painter` is active on `frame`, an image of 32 bits a pixel. `lane` and `visible` are in the
    /// frame's logical pixels.
    LaneCanvas(QImage& frame, QPainter& painter, QRect lane, QRect visible, const TimeScale& scale,
               std::span<const Nanoseconds> edges);
    LaneCanvas(const LaneCanvas&) = delete;
    LaneCanvas& operator=(const LaneCanvas&) = delete;
    ~LaneCanvas();

    int width() const { return lane_.width(); }
    int height() const { return lane_.height(); }
    /// Column x covers [edges[x], edges[x + 1]), which is empty at the deepest zooms.
    std::span<const Nanoseconds> edges() const { return edges_; }
    /// For whatever the other members cannot draw.
    QPainter& painter() { return painter_; }

    /// Opaque, whatever the colour's alpha.
    void fill(int x, int y, int width, int height, QRgb color);
    /// The columns that `range` touches, at least one, over the lane's height.
    QRect boxOf(TimeRange range) const;
    /// A filled box with a seam at its right end, and as much of the label as fits.
    void slice(QRect box, QRgb color, const QString& label = {});
    /// One line, centred in the box's height, that fades out where it does not fit.
    void label(QRect box, const QString& text, QRgb ink);
    /// Whether slice would show any of a label; spares the making of one.
    static bool fitsLabel(QRect box) { return box.width() >= kNarrowestLabel; }
    /// Diagonal lines, which mean that data is missing.
    void hatch(QRect box, QRgb color);

    /// What becomes of a category whose share is less than a pixel.
    enum class Slivers { Shown, Rounded };
    /// The edges of bars that are `step` columns wide.
    std::vector<Nanoseconds> barEdges(int step) const;
    /// Stacks each bar's categories from the bottom up, each as high as its share of the bar's
    /// time. `coverage` is over `barEdges(step)`, which for a step of 1 are `edges()`.
    void stack(const Coverage& coverage, std::span<const QRgb> colors,
               Slivers slivers = Slivers::Shown, int step = 1);

private:
    static constexpr int kNarrowestLabel = 28;

    /// The frame's own pixels for the part of a box that is not clipped.
    QRect devicePixels(int x, int y, int width, int height) const;

    QPainter& painter_;
    QRect lane_;
    /// In the lane's pixels.
    QRect clip_;
    const TimeScale& scale_;
    std::span<const Nanoseconds> edges_;
    QRgb* pixels_;
    qsizetype pixelsPerLine_;
    QSize deviceSize_;
    double ratio_;
};

} // namespace perfscope
