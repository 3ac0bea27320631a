#include "ui/views/charts/chart.h"

#include "ui/models/qt_text.h"

#include <QApplication>
#include <QKeyEvent>
#include <QToolTip>

#include <algorithm>

namespace perfscope {
namespace {

QPoint arrowDirection(int key) {
    switch (key) {
    case Qt::Key_Left:
        return {-1, 0};
    case Qt::Key_Right:
        return {1, 0};
    case Qt::Key_Up:
        return {0, -1};
    case Qt::Key_Down:
        return {0, 1};
    default:
        return {};
    }
}

} // namespace

Chart::Chart(QWidget* parent) : QWidget(parent), plot_(this), emptyText_(tr("Nothing to show")) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Chart::setEmptyText(const QString& text) {
    emptyText_ = text;
    if (!hasScene_) {
        redraw();
    }
}

QStringList Chart::hoverTextAt(QPoint pixel) {
    const std::optional<Mark> mark = findMark(pixel);
    return mark ? mark->text : QStringList();
}

QSize Chart::sizeHint() const {
    return minimumSizeHint() * 2;
}

QSize Chart::minimumSizeHint() const {
    return QSize(14, 6) * fontMetrics().height();
}

void Chart::redraw() {
    if (!isVisible()) {
        hasScene_ = false;
        return;
    }
    const std::optional<PlotScene> shown = scene();
    hasScene_ = shown.has_value();
    plot_.widget()->setGeometry(rect());
    plot_.show(shown ? *shown : PlotScene{.message = emptyText_});
    plot_.highlight(hasScene_ ? restingHighlight() : std::nullopt);
}

bool Chart::event(QEvent* event) {
    switch (event->type()) {
    case QEvent::Show:
    case QEvent::Resize:
    case QEvent::PaletteChange:
    case QEvent::FontChange:
        redraw();
        break;
    case QEvent::Leave:
    case QEvent::FocusOut:
        pointAt(std::nullopt);
        break;
    default:
        break;
    }
    return QWidget::event(event);
}

void Chart::mousePressEvent(QMouseEvent* event) {
    anchor_ = event->button() == Qt::LeftButton ? std::optional(event->pos()) : std::nullopt;
    event->setAccepted(anchor_.has_value());
}

void Chart::mouseMoveEvent(QMouseEvent* event) {
    if (!event->buttons().testFlag(Qt::LeftButton)) {
        anchor_.reset();
    }
    pointAt(event->pos());
}

void Chart::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton && anchor_) {
        release(event->pos());
    }
}

void Chart::keyPressEvent(QKeyEvent* event) {
    const QPoint direction = arrowDirection(event->key());
    if (hasScene_ && !direction.isNull() && !event->modifiers().testFlag(Qt::AltModifier)) {
        moveCursor(direction, event->modifiers().testFlag(Qt::ShiftModifier));
    } else if (cursor_ && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)) {
        release(*cursor_);
    } else if (anchor_ && event->key() == Qt::Key_Escape) {
        anchor_.reset();
        pointAt(cursor_);
    } else {
        QWidget::keyPressEvent(event);
    }
}

std::optional<Chart::Mark> Chart::findMark(QPoint pixel) {
    return hasScene_ ? markAt(pixel) : std::nullopt;
}

std::optional<QRectF> Chart::draggedArea(QPoint to) const {
    const QRect area = plot_.area();
    if (!hasScene_ || !anchor_ || !area.contains(*anchor_) ||
        (to - *anchor_).manhattanLength() < QApplication::startDragDistance() / 2) {
        return std::nullopt;
    }
    const QPoint end(std::clamp(to.x(), area.left(), area.right() + 1),
                     std::clamp(to.y(), area.top(), area.bottom() + 1));
    return dragArea(QRectF(plot_.coordinatesOf(*anchor_), plot_.coordinatesOf(end)).normalized());
}

void Chart::pointAt(std::optional<QPoint> pixel) {
    cursor_ = pixel;
    if (const std::optional<QRectF> area = pixel ? draggedArea(*pixel) : std::nullopt) {
        QToolTip::hideText();
        plot_.highlight(area);
        return;
    }
    const std::optional<Mark> mark = pixel ? findMark(*pixel) : std::nullopt;
    setCursor(mark ? Qt::PointingHandCursor : Qt::ArrowCursor);
    if (!mark) {
        QToolTip::hideText();
        plot_.highlight(hasScene_ ? restingHighlight() : std::nullopt);
        return;
    }
    const QString text = mark->text.join('\n');
    plot_.highlight(mark->area.isNull() ? std::nullopt : std::optional(mark->area));
    setAccessibleDescription(text);
    QToolTip::showText(mapToGlobal(*pixel), plainToolTip(text), this);
}

void Chart::moveCursor(QPoint direction, bool extends) {
    const QRect area = plot_.area();
    const std::optional<QPoint> from = cursor_ && area.contains(*cursor_) ? cursor_ : std::nullopt;
    anchor_ = extends ? (anchor_ ? anchor_ : from) : std::nullopt;
    const QPoint to = step(from, direction);
    pointAt(area.contains(to) ? to : from);
}

void Chart::release(QPoint pixel) {
    const std::optional<QRectF> area = draggedArea(pixel);
    anchor_.reset();
    if (area) {
        pointAt(std::nullopt);
        finishDrag(*area);
    } else if (const std::optional<Mark> mark = findMark(pixel)) {
        mark->activate();
    }
}

} // namespace perfscope
