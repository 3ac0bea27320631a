#include "ui/views/flame/flame_view.h"

#include "ui/models/qt_text.h"
#include "ui/views/common/menu_command.h"
#include "ui/views/common/saving.h"
#include "ui/views/common/theme.h"

#include <QFrame>
#include <QHelpEvent>
#include <QKeyEvent>
#include <QLatin1Char>
#include <QPen>
#include <QScrollBar>
#include <QToolTip>
#include <Qt>

#include <algorithm>

namespace perfscope {
namespace {

const Registration<ShortcutHelp> kFlameKeys({
    .rank = 41,
    .view = "Flame graph",
    .entries = {{"Click, arrow keys", "Select a box"},
                {"Double click, Enter", "Zoom to it"},
                {"Ctrl+wheel", "Zoom in towards the pointer, or out"},
                {"Backspace", "Zoom out by one step"},
                {"Escape", "Show everything; then, clear the selected box"},
                {"N", "Select the next match of the search"}},
});

std::string wholeNameOf(const FlameGraph& graph, const FlameBox& box) {
    if (box.isRoot()) {
        return graph.caption(box);
    }
    return graph.labels().name(box.label) +
           (graph.labels().isInlined(box.label) ? " (inlined)" : "");
}

QString boxToolTip(const FlameGraph& graph, const FlameBox& box, CompareBy by) {
    constexpr qsizetype kLongestName = 600;
    QString text = toQString(wholeNameOf(graph, box));
    if (text.size() > kLongestName) {
        text = text.left(kLongestName) + QStringLiteral("…");
    }
    for (const DetailRow& row : graph.describe(box, by)) {
        text += QLatin1Char('\n') + toQString(row.name + ": " + row.value);
    }
    return plainToolTip(text);
}

/// Without costs, which would stay in the inspector after the selection has changed.
std::vector<DetailSection> detailsOfBox(const FlameGraph& graph, const FlameBox& box) {
    constexpr std::size_t kMostFrames = 200;
    const std::string binary(graph.labels().binaryPath(box.label));
    const bool isGroup = graph.labels().isGroup(box.label);
    std::vector<DetailSection> details{
        {isGroup ? "Group" : "Function", {{"Name", wholeNameOf(graph, box)}}}};
    if (!isGroup) {
        details.front().rows.push_back({"Binary", binary.empty() ? "unknown" : binary});
    }
    DetailSection path{graph.isInverted() ? "Calls" : "Called by"};
    for (const FlameBox* step = &graph.boxes()[box.parent];
         !step->isRoot() && path.rows.size() < kMostFrames; step = &graph.boxes()[step->parent]) {
        path.rows.push_back(
            {graph.labels().isGroup(step->label) ? "In" : std::to_string(path.rows.size() + 1),
             wholeNameOf(graph, *step)});
    }
    if (!path.rows.empty()) {
        details.push_back(std::move(path));
    }
    return details;
}

const FlameBox* widestOf(std::span<const FlameBox> boxes) {
    return boxes.empty() ? nullptr : &*std::ranges::max_element(boxes, {}, &FlameBox::width);
}

} // namespace

FlameView::FlameView(FlameModel& model, QWidget* parent)
    : QAbstractScrollArea(parent),
      model_(model),
      functionActions_(
          new FunctionActions(model.session(), *this, [this] { return chosenFunction(); })),
      zoomIn_(addAction(tr("&Zoom In"), this, [this] { zoomTo(selected()); })),
      zoomOut_(addAction(tr("Zoom O&ut"), this, [this] { zoomOut(); })) {
    setAccessibleName(tr("Flame graph"));
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    viewport()->setMouseTracking(true);
    zoomIn_->setShortcuts({Qt::Key_Return, Qt::Key_Enter});
    zoomOut_->setShortcut(Qt::Key_Backspace);
    for (QAction* action : {zoomIn_, zoomOut_}) {
        action->setShortcutContext(Qt::WidgetShortcut);
        action->setShortcutVisibleInContextMenu(true);
    }
    connect(&model, &FlameModel::updated, this, &FlameView::takeGraph);
    model.session().onChange(Change::CurrentFunction, this, [this] { repaintGraph(); });
}

FlameGeometry FlameView::placement() const {
    constexpr int kRowPadding = 3;
    const QScrollBar& bar = *verticalScrollBar();
    return {.size = viewport()->size(),
            .rowHeight = fontMetrics().height() + kRowPadding,
            .scrolled = shown_.inverted ? bar.value() : bar.maximum() - bar.value(),
            .rootIsOnTop = shown_.inverted};
}

const FlameBox* FlameView::boxAt(QPoint point) const {
    constexpr double kMiddleOfPixel = 0.5;
    return graph() == nullptr ? nullptr
                              : graph()->boxAt(placement().depthAt(point.y()),
                                               (point.x() + kMiddleOfPixel) / viewport()->width());
}

const FlameBox* FlameView::selected() const {
    return shown_.selection ? graph()->boxAt(*shown_.selection) : nullptr;
}

std::optional<ChosenFunction> FlameView::chosenFunction() const {
    const FlameBox* box = selected();
    if (box == nullptr || box->isRoot()) {
        return std::nullopt;
    }
    return ChosenFunction{&graph()->labels(), box->label};
}

void FlameView::takeGraph() {
    if (graph() == nullptr) {
        return;
    }
    const int scrolled = placement().scrolled;
    Shown shown{graph()->costs().paths, graph()->isInverted(), graph()->pathTo(graph()->zoomed())};
    const bool isSameKind = shown_.paths && shown_.inverted == shown.inverted &&
                            shown_.paths->labels().numbersLike(graph()->labels());
    const bool keepsPlace = isSameKind && shown_.zoom == shown.zoom;
    if (isSameKind) {
        shown.selection = shown_.selection;
    }
    releaseInBackground(std::exchange(shown_, std::move(shown)).paths);
    constexpr int kAncestorsInView = 2;
    const int zoomedRow = static_cast<int>(shown_.zoom.size()) - kAncestorsInView;
    fitScrollBar(keepsPlace ? scrolled : zoomedRow * placement().rowHeight);
    repaintGraph();
    describe();
}

void FlameView::fitScrollBar(int scrolled) {
    const int rowHeight = placement().rowHeight;
    const int rows = graph() == nullptr ? 0 : static_cast<int>(graph()->depthCount()) + 1;
    QScrollBar& bar = *verticalScrollBar();
    bar.setRange(0, std::max(0, rows * rowHeight - viewport()->height()));
    bar.setPageStep(viewport()->height());
    bar.setSingleStep(rowHeight);
    bar.setValue(shown_.inverted ? scrolled : bar.maximum() - scrolled);
}

void FlameView::scrollTo(const FlameBox& box) {
    const QRect rect = rectOf(box);
    const int beyond = std::max(0, rect.bottom() + 1 - viewport()->height());
    verticalScrollBar()->setValue(verticalScrollBar()->value() + std::min(0, rect.top()) + beyond);
}

void FlameView::repaintGraph() {
    picture_ = {};
    viewport()->update();
}

void FlameView::describe() {
    const FlameBox* box = hovered() != nullptr ? hovered() : selected();
    std::string text;
    if (box != nullptr) {
        text = graph()->caption(*box);
        for (const DetailRow& row : graph()->describe(*box, model_.compareBy())) {
            text += "   " + row.name + ": " + row.value;
        }
    }
    setAccessibleDescription(toQString(text));
    Q_EMIT described(toQString(text));
}

void FlameView::select(const FlameBox* box) {
    shown_.selection = box != nullptr ? std::optional(graph()->pathTo(*box)) : std::nullopt;
    chooseFunction(model_.session(), chosenFunction());
    if (box != nullptr) {
        scrollTo(*box);
    }
    if (box != nullptr && !box->isRoot()) {
        model_.session().inspect(detailsOfBox(*graph(), *box));
    }
    viewport()->update();
    describe();
}

void FlameView::selectWidest(Label label) {
    const FlameBox* widest = nullptr;
    for (const FlameBox& box : graph()->boxes()) {
        if (!box.isRoot() && box.label == label &&
            (widest == nullptr || box.width > widest->width)) {
            widest = &box;
        }
    }
    select(widest);
}

void FlameView::selectNextMatch() {
    if (model_.matches() == nullptr) {
        return;
    }
    const std::vector<FlameBox>& boxes = graph()->boxes();
    const std::size_t from = selected() == nullptr ? 0 : selected() - boxes.data();
    for (std::size_t step = 1; step <= boxes.size(); ++step) {
        const FlameBox& box = boxes[(from + step) % boxes.size()];
        if (!box.isRoot() && model_.matches()->labels[box.label] != 0) {
            select(&box);
            return;
        }
    }
}

void FlameView::zoomTo(const FlameBox* box) {
    // A graph of the other direction may still be shown while its successor is on the way.
    if (box != nullptr && shown_.inverted == model_.isInverted()) {
        model_.zoomTo(graph()->pathTo(*box));
    }
}

void FlameView::zoomOut() {
    if (graph() == nullptr) {
        return;
    }
    const FlameBox* box = &graph()->zoomed();
    while (!box->isRoot() && box->total == graph()->zoomed().total) {
        box = &graph()->boxes()[box->parent];
    }
    zoomTo(box);
}

void FlameView::paintEvent(QPaintEvent* /*event*/) {
    const qreal ratio = devicePixelRatioF();
    if (picture_.size() != viewport()->size() * ratio) {
        picture_ = QPixmap(viewport()->size() * ratio);
        picture_.setDevicePixelRatio(ratio);
        picture_.fill(theme().background);
        if (graph() != nullptr) {
            QPainter painter(&picture_);
            painter.setFont(font());
            paintFlameGraph(painter, model_, placement());
        }
    }
    QPainter painter(viewport());
    painter.drawPixmap(0, 0, picture_);
    if (const FlameBox* box = hovered()) {
        painter.setPen(theme().text);
        painter.drawRect(rectOf(*box).adjusted(0, 0, -1, -2));
    }
    if (const FlameBox* box = selected()) {
        painter.setPen(QPen(hasFocus() ? theme().text : theme().mutedText, 2));
        painter.drawRect(rectOf(*box).adjusted(1, 0, -1, -1));
    }
}

void FlameView::resizeEvent(QResizeEvent* /*event*/) {
    fitScrollBar(placement().scrolled);
    model_.fitWidth(viewport()->width());
}

void FlameView::changeEvent(QEvent* event) {
    QAbstractScrollArea::changeEvent(event);
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange) {
        fitScrollBar(placement().scrolled);
        repaintGraph();
    }
}

void FlameView::scrollContentsBy(int /*dx*/, int /*dy*/) {
    repaintGraph();
}

bool FlameView::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::Leave) {
        pointer_.reset();
        viewport()->update();
        describe();
    } else if (event->type() == QEvent::ToolTip) {
        const auto& help = static_cast<const QHelpEvent&>(*event);
        if (const FlameBox* box = boxAt(help.pos())) {
            QToolTip::showText(help.globalPos(), boxToolTip(*graph(), *box, model_.compareBy()),
                               viewport(), rectOf(*box));
        }
        return true;
    }
    return QAbstractScrollArea::viewportEvent(event);
}

void FlameView::mouseMoveEvent(QMouseEvent* event) {
    const FlameBox* before = hovered();
    pointer_ = event->pos();
    if (hovered() != before) {
        viewport()->update();
        describe();
    }
}

void FlameView::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton || event->button() == Qt::RightButton) {
        select(boxAt(event->pos()));
    } else {
        event->ignore();
    }
}

void FlameView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton) {
        event->ignore();
    } else if (selected() != nullptr) {
        zoomTo(selected());
    } else {
        model_.zoomTo({});
    }
}

void FlameView::wheelEvent(QWheelEvent* event) {
    if (!event->modifiers().testFlag(Qt::ControlModifier)) {
        QAbstractScrollArea::wheelEvent(event);
    } else if (event->angleDelta().y() < 0) {
        zoomOut();
    } else if (event->angleDelta().y() > 0 && graph() != nullptr) {
        const double position = event->position().x() / viewport()->width();
        const FlameBox* box = &graph()->zoomed();
        while (box != nullptr && box->total == graph()->zoomed().total) {
            box = graph()->boxAt(box->depth + 1, position);
        }
        zoomTo(box);
    }
}

const FlameBox* FlameView::neighbourOf(const FlameBox& box, int key) const {
    const std::span<const FlameBox> row = graph()->row(box.depth);
    if (key == Qt::Key_Left) {
        return &box == &row.front() ? nullptr : &box - 1;
    }
    if (key == Qt::Key_Right) {
        return &box == &row.back() ? nullptr : &box + 1;
    }
    const bool towardsRoot = (key == Qt::Key_Up) == shown_.inverted;
    return towardsRoot ? &graph()->boxes()[box.parent] : widestOf(graph()->childrenOf(box));
}

void FlameView::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const bool isArrow =
        key == Qt::Key_Left || key == Qt::Key_Right || key == Qt::Key_Up || key == Qt::Key_Down;
    const bool isPlain = (event->modifiers() & ~Qt::KeypadModifier) == Qt::NoModifier;
    if (graph() == nullptr || !isPlain) {
        event->ignore();
    } else if (isArrow) {
        const FlameBox* next =
            selected() == nullptr ? &graph()->zoomed() : neighbourOf(*selected(), key);
        pointer_.reset();
        select(next != nullptr ? next : selected());
    } else if (key == Qt::Key_N) {
        selectNextMatch();
    } else if (key == Qt::Key_Escape && !shown_.zoom.empty()) {
        model_.zoomTo({});
    } else if (key == Qt::Key_Escape && selected() != nullptr) {
        select(nullptr);
    } else {
        QAbstractScrollArea::keyPressEvent(event);
    }
}

void FlameView::contextMenuEvent(QContextMenuEvent* event) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (selected() != nullptr) {
        menu->addAction(zoomIn_);
    }
    if (!shown_.zoom.empty()) {
        menu->addAction(zoomOut_);
    }
    functionActions_->addTo(*menu);
    menu->addSeparator();
    menu->addAction(tr("Save as &PNG…"), this, [this] {
        const QByteArray picture = asPng(viewport()->grab());
        if (const auto target =
                askWhereToSave(window(), QStringLiteral("flame.png"), tr("PNG images (*.png)"))) {
            saveBytes(model_.session(), *target, picture.toStdString());
        }
    });
    const bool byKey = event->reason() == QContextMenuEvent::Keyboard && selected() != nullptr;
    menu->popup(byKey ? viewport()->mapToGlobal(rectOf(*selected()).center()) : event->globalPos());
}

} // namespace perfscope
