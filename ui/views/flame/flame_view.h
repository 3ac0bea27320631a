// The flame graph as a widget: scrolling, the mouse and the keyboard.
#pragma once

#include "ui/views/calls/function_actions.h"
#include "ui/views/flame/flame_painter.h"

#include <QAbstractScrollArea>
#include <QPixmap>

#include <optional>
#include <vector>

namespace perfscope {

class FlameView : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit FlameView(FlameModel& model, QWidget* parent = nullptr);

    /// In the viewport.
    QRect rectOf(const FlameBox& box) const { return placement().rectOf(box); }
    /// These are null where there is none.
    const FlameBox* boxAt(QPoint point) const;
    const FlameBox* selected() const;
    const FlameGraph* graph() const { return model_.graph(); }

    /// Selects the widest box of a function, if it has one.
    void selectWidest(Label label);

Q_SIGNALS:
    /// One line on the box under the pointer, or else the selected one; empty without either.
    void described(const QString& text);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;
    bool viewportEvent(QEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    /// What the view remembers from one graph to the next.
    struct Shown {
        /// Keeps the meaning of the labels in the paths.
        std::shared_ptr<const CallPaths> paths;
        bool inverted = false;
        std::vector<Label> zoom;
        std::optional<std::vector<Label>> selection;
    };

    FlameGeometry placement() const;
    const FlameBox* hovered() const { return pointer_ ? boxAt(*pointer_) : nullptr; }
    std::optional<ChosenFunction> chosenFunction() const;
    const FlameBox* neighbourOf(const FlameBox& box, int key) const;

    void takeGraph();
    void fitScrollBar(int scrolled);
    void scrollTo(const FlameBox& box);
    void repaintGraph();
    void describe();
    void select(const FlameBox* box);
    void selectNextMatch();
    void zoomTo(const FlameBox* box);
    void zoomOut();

    FlameModel& model_;
    FunctionActions* functionActions_;
    QAction* zoomIn_;
    QAction* zoomOut_;
    Shown shown_;
    std::optional<QPoint> pointer_;
    /// The graph without its outlines, so that hovering repaints next to nothing.
    QPixmap picture_;
};

} // namespace perfscope
