#include "ui/views/timeline/time_ruler.h"

#include "ui/models/qt_text.h"
#include "ui/views/common/theme.h"
#include "ui/views/timeline/track_painter.h"

#include <QPainter>

namespace perfscope {

namespace {

constexpr int kRulerPadding = 4;
constexpr int kMinorTickHeight = 3;

} // namespace

Ruler rulerOf(const TimeViewport& viewport, const TimeScale& scale, const QFont& font) {
    return viewport.axis().ruler(scale, QFontMetrics(font).horizontalAdvance("+0,000.00 ms"));
}

TimeRuler::TimeRuler(Session& session, TimeViewport& viewport, QWidget* parent)
    : QWidget(parent), session_(session), viewport_(viewport), gestures_(*this, viewport) {
    setAccessibleName("Time ruler");
    setMouseTracking(true);
    setFixedHeight(fontMetrics().height() + kRulerPadding);
    const Trace& trace = session.trace();
    setToolTip(plainToolTip(
        trace.hasTime ? toQString("Time since " + formatTimestamp(trace.span.begin) +
                                  " s on the trace's clock")
                      : "The trace has no timestamps, so samples lie in the order of the file"));
    connect(&viewport, &TimeViewport::windowChanged, this, qOverload<>(&QWidget::update));
    connect(&viewport, &TimeViewport::marksChanged, this, qOverload<>(&QWidget::update));
}

void TimeRuler::mouseReleaseEvent(QMouseEvent* /*event*/) {
    if (gestures_.release()) {
        session_.setRange(std::nullopt);
    }
}

std::vector<TimeRuler::Tag> TimeRuler::tags(const QFontMetrics& metrics) const {
    const TimeScale scale = gestures_.scale();
    std::vector<Tag> found;
    const auto add = [&](double centre, const std::string& label, const QColor& color) {
        const QString text = toQString(label);
        const int size = metrics.horizontalAdvance(text) + 2 * kRulerPadding;
        const int x =
            std::max(std::min(static_cast<int>(centre) - size / 2, scale.width - size), 0);
        const QRect rect(gestures_.left() + x, 1, size, height() - 3);
        if (found.empty() || !found.front().rect.intersects(rect)) {
            found.push_back({rect, text, color});
        }
    };
    if (const auto range = viewport_.selection(); range && range->overlap(scale.window) > 0) {
        add((scale.clampedXOf(range->begin) + scale.clampedXOf(range->end)) / 2,
            viewport_.axis().length(range->overlap(viewport_.bounds())), theme().accent);
    }
    if (const std::optional<Nanoseconds> time = viewport_.pointer()) {
        add(scale.clampedXOf(*time),
            viewport_.axis().position(*time, scale.window.duration() / scale.width),
            theme().mutedText);
    }
    return found;
}

void TimeRuler::paintEvent(QPaintEvent* /*event*/) {
    const Theme& colors = theme();
    const TimeScale scale = gestures_.scale();
    const int left = gestures_.left();
    const Ruler ruler = rulerOf(viewport_, scale, font());
    QPainter painter(this);
    painter.setFont(smallFont(font()));
    const QFontMetrics metrics = painter.fontMetrics();
    painter.fillRect(rect(), colors.alternateBackground);
    painter.fillRect(0, height() - 1, width(), 1, colors.neutral);

    painter.setPen(colors.mutedText);
    const QRect corner(kRulerPadding, 0, left - 3 * kRulerPadding, height() - 1);
    if (!ruler.base.empty()) {
        painter.drawText(corner, Qt::AlignRight | Qt::AlignVCenter, toQString(ruler.base));
    } else if (!session_.trace().hasTime) {
        painter.drawText(corner, Qt::AlignRight | Qt::AlignVCenter, "no timestamps: file order");
    }

    const std::vector<Tag> shown = tags(metrics);
    for (const RulerTick& tick : ruler.ticks) {
        const int x = left + static_cast<int>(scale.xOf(tick.time));
        const int length = tick.label.empty() ? kMinorTickHeight : height() - kRulerPadding;
        painter.fillRect(x, height() - 1 - length, 1, length, colors.neutral);
        const QString label = toQString(tick.label);
        const QRect room(x + kRulerPadding, 0, metrics.horizontalAdvance(label) + 1, height() - 2);
        const auto covers = [&](const Tag& tag) { return tag.rect.intersects(room); };
        if (!label.isEmpty() && room.right() < width() && std::ranges::none_of(shown, covers)) {
            painter.drawText(room, Qt::AlignVCenter, label);
        }
    }

    gestures_.paintMarks(painter, session_);
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Tag& tag : shown) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(tag.color);
        painter.drawRoundedRect(tag.rect, kMinorTickHeight, kMinorTickHeight);
        painter.setPen(textColorOn(tag.color));
        painter.drawText(tag.rect, Qt::AlignCenter, tag.text);
    }
}

} // namespace perfscope
