#include "ui/views/tree/call_tree_view.h"

#include "ui/views/common/menu_command.h"
#include "ui/views/common/saving.h"
#include "ui/views/common/table_tools.h"
#include "ui/views/common/theme.h"

#include <QContextMenuEvent>
#include <QFrame>
#include <QHeaderView>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QTimer>

#include <algorithm>

namespace perfscope {
namespace {

constexpr int kIndentation = 12;

const Registration<ShortcutHelp> kTreeKeys({
    .rank = 42,
    .view = "Trees",
    .entries = {{"H", "Expand the hottest path below the current row"},
                {"Right, Left", "Expand or collapse the row"}},
});

class CallTreeDelegate : public BarDelegate {
public:
    using BarDelegate::BarDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        constexpr QSize kPadding(8, 3);
        return BarDelegate::sizeHint(option, index) + kPadding;
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        constexpr double kTintOfMatches = 0.3;
        BarDelegate::initStyleOption(option, index);
        option->font.setItalic(index.data(TreeItems::kInlinedRole).toBool());
        if (index.data(TreeItems::kMatchRole).toBool()) {
            option->backgroundBrush = mixColors(theme().background, theme().match, kTintOfMatches);
        }
    }
};

int depthOfRow(const QModelIndex& index) {
    int depth = 0;
    for (QModelIndex above = index.parent(); above.isValid(); above = above.parent()) {
        ++depth;
    }
    return depth;
}

} // namespace

CallTreeView::CallTreeView(TreeModel& model, QWidget* parent)
    : QTreeView(parent),
      model_(model),
      items_(model.items()),
      functionActions_(
          new FunctionActions(model.session(), *this, [this] { return chosenFunction(); })),
      hottestPath_(addAction(tr("Expand &Hottest Path"), Qt::Key_H)),
      save_(addAction(tr("Save as CS&V…"), this, [this] { saveCsv(); })) {
    constexpr int kMeasuredRows = 40;
    setAccessibleName(tr("Call tree"));
    setModel(&items_);
    setItemDelegate(new CallTreeDelegate(this));
    setFrameShape(QFrame::NoFrame);
    setUniformRowHeights(true);
    setAlternatingRowColors(true);
    setAllColumnsShowFocus(true);
    setIndentation(kIndentation);
    header()->setStretchLastSection(false);
    header()->setResizeContentsPrecision(kMeasuredRows);
    header()->setSectionsClickable(true);
    header()->setSortIndicatorShown(true);

    hottestPath_->setShortcutContext(Qt::WidgetShortcut);
    hottestPath_->setShortcutVisibleInContextMenu(true);
    connect(hottestPath_, &QAction::triggered, this, [this] {
        selectsEndOfPath_ = true;
        model_.open(selectedIndexes().value(0, hottestRoot()), Descent::HottestPath);
    });
    connect(header(), &QHeaderView::sectionClicked, this, [this](int section) {
        const TreeOrder old = model_.order();
        const bool rises = old.column == static_cast<std::size_t>(section)
                               ? old.direction == SortOrder::Descending
                               : items_.columns()->all()[section].isText();
        model_.setOrder({static_cast<std::size_t>(section),
                         rises ? SortOrder::Ascending : SortOrder::Descending});
    });
    connect(this, &QTreeView::expanded, this, [this](const QModelIndex& index) {
        items_.setExpanded(index, true);
        model_.open(index, Descent::OneLevel);
    });
    // Later, since finding the rows in view lays out the whole tree.
    auto* refit = new QTimer(this);
    refit->setSingleShot(true);
    refit->callOnTimeout(this, &CallTreeView::fitNameColumn);
    connect(this, &QTreeView::expanded, refit, qOverload<>(&QTimer::start));
    connect(this, &QTreeView::collapsed, refit, qOverload<>(&QTimer::start));
    connect(verticalScrollBar(), &QScrollBar::valueChanged, refit, qOverload<>(&QTimer::start));
    connect(this, &QTreeView::collapsed, this,
            [this](const QModelIndex& index) { items_.setExpanded(index, false); });
    connect(this, &QTreeView::clicked, &items_, &TreeItems::showMore);
    connect(this, &QTreeView::activated, &items_, &TreeItems::showMore);
    connect(&items_, &TreeItems::modelAboutToBeReset, this, &CallTreeView::rememberPlace);
    connect(&items_, &TreeItems::modelReset, this, &CallTreeView::restorePlace);
    connect(&model, &TreeModel::opened, this, &CallTreeView::showOpened);
}

std::optional<ChosenFunction> CallTreeView::chosenFunction() const {
    const std::optional<TreeItems::Row> row = items_.rowAt(selectedIndexes().value(0));
    if (!row || row->key().kind != RowKind::Function) {
        return std::nullopt;
    }
    return ChosenFunction{&model_.tree()->costs().labels(), row->key().label()};
}

bool CallTreeView::selectSibling(Label function) {
    const QModelIndex found = items_.reveal(
        currentIndex().parent(), {RowKind::Function, static_cast<std::uint32_t>(function)});
    if (found.isValid()) {
        setCurrentIndex(found);
    }
    return found.isValid();
}

void CallTreeView::selectionChanged(const QItemSelection& selected,
                                    const QItemSelection& deselected) {
    QTreeView::selectionChanged(selected, deselected);
    // Qt also calls this with nothing to report, as when the model is set.
    if (!isQuiet_ && !(selected.isEmpty() && deselected.isEmpty())) {
        chooseFunction(model_.session(), chosenFunction());
        Q_EMIT currentRowChanged();
    }
}

void CallTreeView::setCurrentQuietly(const QModelIndex& index) {
    const QScopedValueRollback quiet(isQuiet_, true);
    setCurrentIndex(index);
    Q_EMIT currentRowChanged();
}

void CallTreeView::rememberPlace() {
    currentPath_.clear();
    for (QModelIndex index = selectedIndexes().value(0); index.isValid(); index = index.parent()) {
        if (const std::optional<TreeItems::Row> row = items_.rowAt(index)) {
            currentPath_.push_back(row->key());
        }
    }
    std::ranges::reverse(currentPath_);
    scrolled_ = verticalScrollBar()->value();
}

void CallTreeView::restorePlace() {
    const TreeOptions& options = model_.tree()->options();
    const TreeOrder order = model_.order();
    header()->setSortIndicator(
        static_cast<int>(order.column),
        order.direction == SortOrder::Ascending ? Qt::AscendingOrder : Qt::DescendingOrder);
    setRootIsDecorated(options.shape != TreeShape::Flat || options.grouping != TreeGrouping::None);
    for (const QModelIndex& row : items_.openRows()) {
        expand(row);
    }

    const bool continues = model_.continuesLastResult();
    const bool searchIsNew = std::exchange(lastSearch_, options.search) != options.search;
    QModelIndex current;
    for (std::size_t depth = 0; continues && depth < currentPath_.size(); ++depth) {
        const QModelIndex next = items_.reveal(current, currentPath_[depth]);
        if (!next.isValid()) {
            break;
        }
        current = next;
    }
    if (!current.isValid() && options.shape != TreeShape::TopDown) {
        current = rowOfCurrentFunction();
    }
    setCurrentQuietly(current);
    fitColumns();
    if (continues && !searchIsNew) {
        verticalScrollBar()->setValue(scrolled_);
    }

    const bool seeksMatch = searchIsNew && !options.search.empty();
    const bool hasDepth =
        options.shape == TreeShape::TopDown || options.grouping != TreeGrouping::None;
    if (hasDepth && (!continues || seeksMatch)) {
        selectsEndOfPath_ = false;
        if (options.shape == TreeShape::TopDown) {
            model_.open(hottestRoot(), Descent::HottestPath);
        } else {
            expand(hottestRoot());
        }
    }
}

/// Among the first rows. A flat list falls back on its top row, whose callers it then shows.
QModelIndex CallTreeView::rowOfCurrentFunction() const {
    const std::optional<FunctionKey>& wanted = model_.session().currentFunction();
    for (int place = 0; wanted && place < items_.rowCount(); ++place) {
        const std::optional<TreeItems::Row> row = items_.rowAt(items_.index(place, 0));
        if (row && row->key().kind == RowKind::Function &&
            isFunction(model_.tree()->costs().labels(), row->key().label(), *wanted)) {
            return items_.index(place, 0);
        }
    }
    return model_.tree()->options().shape == TreeShape::Flat ? items_.index(0, 0) : QModelIndex();
}

QModelIndex CallTreeView::hottestRoot() const {
    const std::optional<TreeItems::Row> first = items_.rowAt(items_.index(0, 0));
    if (!first) {
        return {};
    }
    return items_.reveal({}, first->level->keyOf(*hottestRow(*model_.tree(), *first->level)));
}

void CallTreeView::showOpened(const QModelIndexList& rows, const QModelIndex& end) {
    for (const QModelIndex& row : rows) {
        expand(row);
    }
    fitColumns();
    if (selectsEndOfPath_) {
        setCurrentIndex(end);
    }
    if (selectsEndOfPath_ || !model_.tree()->options().search.empty()) {
        scrollTo(end);
    }
}

void CallTreeView::fitColumns() {
    constexpr int kWidestColumn = 240;
    executeDelayedItemsLayout();
    QStringList titles;
    for (int column = 0; column < items_.columnCount(); ++column) {
        titles += items_.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
    }
    // While the columns stay the same they only grow, so that the numbers do not jump about.
    const bool areSame = std::exchange(lastTitles_, titles) == titles;
    for (int column = 1; column < items_.columnCount(); ++column) {
        const int wanted = std::max(std::min(sizeHintForColumn(column), kWidestColumn),
                                    header()->sectionSizeHint(column));
        setColumnWidth(column, std::max(wanted, areSame ? columnWidth(column) : 0));
    }
    fitNameColumn();
}

void CallTreeView::fitNameColumn() {
    constexpr int kRoomForNames = 230;
    int deepest = 0;
    for (QModelIndex row = indexAt({0, 0}).siblingAtColumn(0);
         row.isValid() && visualRect(row).top() < height(); row = indexBelow(row)) {
        deepest = std::max(deepest, depthOfRow(row));
    }
    const int others = header()->length() - columnWidth(0);
    setColumnWidth(0,
                   std::max(viewport()->width() - others, kRoomForNames + deepest * kIndentation));
}

void CallTreeView::resizeEvent(QResizeEvent* event) {
    QTreeView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width()) {
        fitNameColumn();
    }
}

void CallTreeView::saveCsv() {
    const auto target =
        askWhereToSave(window(), QStringLiteral("tree.csv"), tr("CSV files (*.csv)"));
    if (target) {
        model_.session().whenSettled(this, [this, target] {
            model_.makeCsv([&session = model_.session(), target](const std::string& csv) {
                saveBytes(session, *target, csv);
            });
        });
    }
}

void CallTreeView::contextMenuEvent(QContextMenuEvent* event) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(hottestPath_);
    menu->addAction(tr("Copy as Co&mmand"), this,
                    [this] { copyCommand(model_.session(), model_.command()); });
    menu->addAction(tr("Collapse &All"), this, [this] {
        for (const QModelIndex& row : items_.openRows()) {
            items_.setExpanded(row, false);
        }
        collapseAll();
        fitNameColumn();
    });
    functionActions_->addTo(*menu);
    menu->addSeparator();
    menu->addAction(save_);
    menu->popup(event->globalPos());
}

} // namespace perfscope
