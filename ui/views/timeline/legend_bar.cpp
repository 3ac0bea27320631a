#include "ui/views/timeline/legend_bar.h"

#include "ui/models/qt_text.h"
#include "ui/views/common/theme.h"
#include "ui/views/timeline/track_painter.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace perfscope {

namespace {

constexpr int kSwatchSize = 9;
constexpr int kSwatchRoom = 13;
constexpr int kLegendSpacing = 9;
constexpr int kLongestLegendLabel = 260;
constexpr int kMostLegendLines = 3;
constexpr double kSwatchEdge = 0.55;

} // namespace

LegendBar::LegendBar(const TrackScene& scene, QWidget* parent) : QWidget(parent), scene_(scene) {
    setAccessibleName("Timeline legend");
    setFont(smallFont(font()));
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(&scene, &TrackScene::contentChanged, this, &LegendBar::arrange);
    arrange();
}

void LegendBar::arrange() {
    const QFontMetrics metrics = fontMetrics();
    const int lineHeight = metrics.height() + 3;
    items_.clear();
    QStringList labels;
    QPoint place(kLegendSpacing, 0);
    const auto add = [&](LegendEntry entry) {
        labels.push_back(entry.label);
        entry.label = metrics.elidedText(entry.label, Qt::ElideRight, kLongestLegendLabel);
        const int size =
            metrics.horizontalAdvance(entry.label) + (entry.color.isValid() ? kSwatchRoom : 0);
        if (place.x() + size > width() && place.x() > kLegendSpacing) {
            place = {kLegendSpacing, place.y() + lineHeight};
        }
        items_.push_back({std::move(entry), {place, QSize(size + 1, lineHeight)}});
        place.rx() += size + kLegendSpacing;
    };
    for (const LegendGroup& group : scene_.legend()) {
        // A group that does not fit in the rest of a line begins the next.
        int end = place.x() + metrics.horizontalAdvance(group.title + ':');
        for (const LegendEntry& entry : group.entries) {
            end += kLegendSpacing + kSwatchRoom +
                   std::min(metrics.horizontalAdvance(entry.label), kLongestLegendLabel);
        }
        if (place.x() > kLegendSpacing && end > width()) {
            place.setX(width());
        }
        add({group.title + ':'});
        std::ranges::for_each(group.entries, add);
        place.rx() += kLegendSpacing;
    }
    setAccessibleDescription(labels.join(' '));
    setFixedHeight(std::min(place.y() + lineHeight, kMostLegendLines * lineHeight));
    update();
}

bool LegendBar::event(QEvent* event) {
    if (event->type() == QEvent::Resize || event->type() == QEvent::PaletteChange) {
        arrange();
    } else if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const auto item = std::ranges::find_if(
            items_, [&](const Item& each) { return each.rect.contains(help->pos()); });
        QToolTip::showText(help->globalPos(),
                           item == items_.end() ? QString() : plainToolTip(item->entry.explanation),
                           this);
        return true;
    }
    return QWidget::event(event);
}

void LegendBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setPen(theme().mutedText);
    if (items_.empty()) {
        painter.drawText(
            rect().adjusted(kLegendSpacing, 0, 0, 0), Qt::AlignVCenter,
            fontMetrics().elidedText("Drag to select  ·  Ctrl+wheel or W, S to zoom  ·  "
                                     "Shift+drag or A, D to pan  ·  F to fit",
                                     Qt::ElideRight, width() - kLegendSpacing));
    }
    for (const auto& [entry, room] : items_) {
        const bool hasSwatch = entry.color.isValid();
        if (hasSwatch) {
            const QRect swatch(room.x(), room.center().y() - kSwatchSize / 2, kSwatchSize - 1,
                               kSwatchSize - 1);
            painter.fillRect(swatch, theme().background);
            painter.setPen(mixColors(entry.color, theme().text, kSwatchEdge));
            painter.setBrush({entry.color, entry.pattern});
            painter.drawRect(swatch);
        }
        painter.setPen(hasSwatch ? theme().text : theme().mutedText);
        painter.drawText(room.adjusted(hasSwatch ? kSwatchRoom : 0, 0, 0, 0),
                         Qt::AlignVCenter | Qt::TextSingleLine, entry.label);
    }
}

} // namespace perfscope
