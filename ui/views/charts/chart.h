// What the charts share: a plot that is redrawn when needed, hover text, clicks, drags, and a
// cursor that the arrow keys move.
#pragma once

#include "ui/views/charts/plot.h"

#include <QStringList>
#include <QWidget>

namespace perfscope {

class Chart : public QWidget {
    Q_OBJECT

public:
    /// What a chart without data says.
    void setEmptyText(const QString& text);

    /// The lines that hovering over this pixel shows, as plain text.
    QStringList hoverTextAt(QPoint pixel);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

protected:
    /// Something that can be hovered and clicked.
    struct Mark {
        /// In the coordinates of the axes.
        QRectF area;
        QStringList text;
        std::function<void()> activate;
    };

    explicit Chart(QWidget* parent);

    /// Absent when there is nothing to draw.
    virtual std::optional<PlotScene> scene() const = 0;
    virtual std::optional<Mark> markAt(QPoint pixel) = 0;
    /// The pixel that an arrow key leads to; `from` is absent at the first press.
    virtual QPoint step(std::optional<QPoint> from, QPoint direction) = 0;
    /// The area that a drag over `covered` takes in. Absent for a chart without drags.
    virtual std::optional<QRectF> dragArea(const QRectF& /*covered*/) const { return std::nullopt; }
    virtual void finishDrag(const QRectF& /*area*/) {}
    /// Shaded while nothing is hovered or dragged.
    virtual std::optional<QRectF> restingHighlight() const { return std::nullopt; }

    /// Draws `scene` anew: now if the chart is visible, and otherwise when it is shown.
    void redraw();
    const Plot& plot() const { return plot_; }

    bool event(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    std::optional<Mark> findMark(QPoint pixel);
    std::optional<QRectF> draggedArea(QPoint to) const;
    void pointAt(std::optional<QPoint> pixel);
    void moveCursor(QPoint direction, bool extends);
    void release(QPoint pixel);

    Plot plot_;
    QString emptyText_;
    bool hasScene_ = false;
    std::optional<QPoint> cursor_;
    /// Where a drag began, by mouse or by Shift and an arrow key.
    std::optional<QPoint> anchor_;
};

} // namespace perfscope
