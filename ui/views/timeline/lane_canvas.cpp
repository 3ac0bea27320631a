#include "ui/views/timeline/lane_canvas.h"

#include <QImage>

#include <algorithm>
#include <cmath>

namespace perfscope {

LaneCanvas::LaneCanvas(QImage& frame, QPainter& painter, QRect lane, QRect visible,
                       const TimeScale& scale, std::span<const Nanoseconds> edges)
    : painter_(painter),
      lane_(lane),
      clip_((lane & visible).translated(-lane.topLeft())),
      scale_(scale),
      edges_(edges),
      pixels_(reinterpret_cast<QRgb*>(frame.bits())),
      pixelsPerLine_(frame.bytesPerLine() / static_cast<qsizetype>(sizeof(QRgb))),
      deviceSize_(frame.size()),
      ratio_(frame.devicePixelRatio()) {
    painter_.save();
    painter_.translate(lane.topLeft());
    painter_.setClipRect(clip_);
}

LaneCanvas::~LaneCanvas() {
    painter_.restore();
}

void LaneCanvas::fill(int x, int y, int width, int height, QRgb color) {
    const auto device = [this](int logical, int most) {
        return std::min(static_cast<int>(logical * ratio_), most);
    };
    const int left = device(lane_.x() + std::max(x, clip_.left()), deviceSize_.width());
    const int right =
        device(lane_.x() + std::min(x + width, clip_.right() + 1), deviceSize_.width());
    const int top = device(lane_.y() + std::max(y, clip_.top()), deviceSize_.height());
    const int bottom =
        device(lane_.y() + std::min(y + height, clip_.bottom() + 1), deviceSize_.height());
    if (left >= right || top >= bottom) {
        return;
    }
    constexpr QRgb kOpaque = 0xff00'0000;
    const QRgb opaque = color | kOpaque;
    const qsizetype stride = pixelsPerLine_;
    QRgb* line = pixels_ + top * stride + left;
    if (right - left == 1) {
        for (int row = top; row < bottom; ++row, line += stride) {
            *line = opaque;
        }
        return;
    }
    for (int row = top; row < bottom; ++row, line += stride) {
        std::fill_n(line, right - left, opaque);
    }
}

QRect LaneCanvas::boxOf(TimeRange range) const {
    const auto left = static_cast<int>(std::floor(scale_.clampedXOf(range.begin)));
    const auto right = static_cast<int>(std::floor(scale_.clampedXOf(range.end)));
    return {left, 0, std::max(right - left, 1), height()};
}

void LaneCanvas::slice(QRect box, QRgb color, const QString& label) {
    constexpr int kNarrowestSeamed = 4;
    constexpr int kPadding = 3;
    const int seam = box.width() >= kNarrowestSeamed ? 1 : 0;
    fill(box.x(), box.y(), box.width() - seam, box.height(), color);
    if (label.isEmpty() || !fitsLabel(box)) {
        return;
    }
    const QRect room = box.adjusted(kPadding, 0, -kPadding, 0);
    const QFontMetrics metrics = painter_.fontMetrics();
    const int baseline = box.y() + (box.height() + metrics.ascent() - metrics.descent()) / 2;
    painter_.setPen(inkOn(color));
    painter_.drawText(room.x(), baseline, metrics.elidedText(label, Qt::ElideRight, room.width()));
}

void LaneCanvas::hatch(QRect box, QRgb color) {
    constexpr int kPitch = 5;
    box &= clip_;
    for (int y = box.top(); y <= box.bottom(); ++y) {
        const int phase = (kPitch - (box.left() + y) % kPitch) % kPitch;
        for (int x = box.left() + phase; x <= box.right(); x += kPitch) {
            fill(x, y, 1, 1, color);
        }
    }
}

void LaneCanvas::stack(const Coverage& coverage, std::span<const QRgb> colors) {
    int column = 0;
    while (column < width()) {
        const auto length = static_cast<double>(edges_[column + 1] - edges_[column]);
        // Columns that hold no whole nanosecond continue the one before them.
        int end = column + 1;
        while (end < width() && edges_[end] == edges_[end + 1]) {
            ++end;
        }
        const std::span<const Nanoseconds> times = coverage.of(column);
        Nanoseconds below = 0;
        int filled = 0;
        for (std::size_t category = 0; category < times.size(); ++category) {
            if (times[category] == 0) {
                continue;
            }
            below += times[category];
            const int top =
                std::max(qRound(static_cast<double>(below) / length * height()), filled + 1);
            fill(column, height() - top, end - column, top - filled, colors[category]);
            filled = top;
        }
        column = end;
    }
}

QColor inkOn(QRgb background) {
    constexpr int kLightestUnderWhite = 128;
    return qGray(background) > kLightestUnderWhite ? Qt::black : Qt::white;
}

} // namespace perfscope
