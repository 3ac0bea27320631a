#include "ui/views/timeline/lane_canvas.h"

#include "ui/views/common/theme.h"

#include <QCache>
#include <QImage>

#include <algorithm>
#include <cmath>

namespace perfscope {

namespace {

constexpr int kFullAlpha = 255;

/// The text's coverage of each pixel. Shaping and drawing text anew in each frame would take
/// several times as long as all the fills together.
const QImage& labelMask(const QString& text, const QFont& font, double ratio) {
    constexpr int kCachedBytes = 8 << 20;
    constexpr int kLongestLabel = 160;
    static QCache<QString, QImage> masks(kCachedBytes);
    static std::pair<QFont, double> madeFor;
    if (madeFor.first != font || madeFor.second != ratio) {
        madeFor = {font, ratio};
        masks.clear();
    }
    if (const QImage* cached = masks.object(text)) {
        return *cached;
    }
    const QString shown = text.left(kLongestLabel);
    const QFontMetrics metrics(font);
    auto* mask = new QImage(QSize(metrics.horizontalAdvance(shown) + 1, metrics.height()) * ratio,
                            QImage::Format_ARGB32_Premultiplied);
    mask->setDevicePixelRatio(ratio);
    mask->fill(Qt::transparent);
    QPainter painter(mask);
    painter.setFont(font);
    painter.drawText(0, metrics.ascent(), shown);
    painter.end();
    masks.insert(text, mask, std::min<qsizetype>(mask->sizeInBytes(), kCachedBytes));
    return *mask;
}

QRgb blend(QRgb under, QRgb ink, int alpha) {
    const auto channel = [alpha](int from, int to) {
        return from + (to - from) * alpha / kFullAlpha;
    };
    return qRgb(channel(qRed(under), qRed(ink)), channel(qGreen(under), qGreen(ink)),
                channel(qBlue(under), qBlue(ink)));
}

} // namespace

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

inline QRect LaneCanvas::devicePixels(int x, int y, int width, int height) const {
    const auto device = [this](int logical, int most) {
        return std::min(ratio_ == 1 ? logical : static_cast<int>(logical * ratio_), most);
    };
    const int left = device(lane_.x() + std::max(x, clip_.left()), deviceSize_.width());
    const int top = device(lane_.y() + std::max(y, clip_.top()), deviceSize_.height());
    const int right =
        device(lane_.x() + std::min(x + width, clip_.right() + 1), deviceSize_.width());
    const int bottom =
        device(lane_.y() + std::min(y + height, clip_.bottom() + 1), deviceSize_.height());
    return {left, top, right - left, bottom - top};
}

void LaneCanvas::fill(int x, int y, int width, int height, QRgb color) {
    const QRect area = devicePixels(x, y, width, height);
    if (area.isEmpty()) {
        return;
    }
    const QRgb opaque = color | qRgb(0, 0, 0);
    const qsizetype stride = pixelsPerLine_;
    const int length = area.width();
    QRgb* line = pixels_ + area.y() * stride + area.x();
    if (length == 1) {
        for (int rows = area.height(); rows > 0; --rows, line += stride) {
            *line = opaque;
        }
        return;
    }
    for (int rows = area.height(); rows > 0; --rows, line += stride) {
        std::fill_n(line, length, opaque);
    }
}

void LaneCanvas::label(QRect box, const QString& text, QRgb ink) {
    constexpr int kFadeWidth = 10;
    const QRect area = devicePixels(box.x(), box.y(), box.width(), box.height());
    if (area.isEmpty()) {
        return;
    }
    const QImage& mask = labelMask(text, painter_.font(), ratio_);
    const auto maskTop =
        static_cast<int>((lane_.y() + box.y() + box.height() / 2.0) * ratio_ - mask.height() / 2.0);
    const int length = std::min(area.width(), mask.width());
    const int fade = length < mask.width() ? static_cast<int>(kFadeWidth * ratio_) : 1;
    const int end = std::min(area.bottom() + 1, maskTop + mask.height());
    for (int row = std::max(area.y(), maskTop); row < end; ++row) {
        const auto* coverage = reinterpret_cast<const QRgb*>(mask.constScanLine(row - maskTop));
        QRgb* line = pixels_ + row * pixelsPerLine_ + area.x();
        for (int x = 0; x < length; ++x) {
            if (coverage[x] != 0) {
                line[x] =
                    blend(line[x], ink, qAlpha(coverage[x]) * std::min(length - x, fade) / fade);
            }
        }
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
    this->label(box.adjusted(kPadding, 0, -kPadding, 0), label, textColorOn(color).rgb());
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

std::vector<Nanoseconds> LaneCanvas::barEdges(int step) const {
    std::vector<Nanoseconds> found;
    for (int x = 0; x < width(); x += step) {
        found.push_back(edges_[x]);
    }
    found.push_back(edges_.back());
    return found;
}

void LaneCanvas::stack(const Coverage& coverage, std::span<const QRgb> colors, Slivers slivers,
                       int step) {
    const int least = slivers == Slivers::Shown ? 1 : 0;
    const int barCount = (width() + step - 1) / step;
    const auto lengthOf = [&](int bar) {
        return edges_[std::min((bar + 1) * step, width())] - edges_[bar * step];
    };
    for (int bar = 0, end = 0; bar < barCount; bar = end) {
        const std::span<const Nanoseconds> times = coverage.of(bar);
        const Nanoseconds length = lengthOf(bar);
        // One wide fill serves a run of bars that one category covers, and those that hold no
        // whole nanosecond.
        const auto whole =
            static_cast<std::size_t>(std::ranges::find(times, length) - times.begin());
        const auto continues = [&](int next) {
            return lengthOf(next) == 0 || (length > 0 && whole < times.size() &&
                                           coverage.of(next)[whole] == lengthOf(next));
        };
        for (end = bar + 1; end < barCount && continues(end);) {
            ++end;
        }
        Nanoseconds below = 0;
        int filled = 0;
        for (std::size_t category = 0; category < times.size(); ++category) {
            if (times[category] == 0) {
                continue;
            }
            below += times[category];
            const double share = static_cast<double>(below) / static_cast<double>(length);
            const int top = std::max(qRound(share * height()), filled + least);
            fill(bar * step, height() - top, (end - bar) * step, top - filled, colors[category]);
            filled = top;
        }
    }
}

} // namespace perfscope
