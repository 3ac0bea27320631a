#include "ui/views/samples/sample_table_view.h"

#include "ui/views/common/table_tools.h"

#include <QCoreApplication>
#include <QHeaderView>
#include <QItemSelectionModel>

#include <algorithm>
#include <cmath>
#include <limits>

namespace perfscope {

SampleTableView::SampleTableView(SampleList& list, QScrollBar& scrollBar, QWidget* parent)
    : QTableView(parent), list_(list), scrollBar_(scrollBar), page_(list.session().activity()) {
    setAccessibleName(tr("Samples"));
    setModel(&page_);
    applyTableStyle(*this);
    // Stripes would stand still while the rows scroll.
    setAlternatingRowColors(false);
    setAutoScroll(false);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    horizontalHeader()->setSortIndicatorShown(true);
    horizontalHeader()->setSectionsMovable(true);
    horizontalHeader()->setStretchLastSection(true);
    connect(horizontalHeader(), &QHeaderView::sectionClicked, this,
            &SampleTableView::sortBySection);
    connect(&scrollBar, &QScrollBar::valueChanged, this, &SampleTableView::requestPage);
    connect(&list, &SessionModel::updated, this, &SampleTableView::takeRows);
    connect(&list, &SampleList::columnsChanged, this, &SampleTableView::requestPage);
    connect(&list, &SampleList::currentRowFound, this, &SampleTableView::followCurrentSample);
    connect(&page_, &SamplePage::arrived, this, &SampleTableView::takePage);
}

std::pair<std::size_t, std::size_t> SampleTableView::selectedRange() const {
    if (!selection_) {
        return {};
    }
    const auto [first, last] = std::minmax(selection_->anchor, selection_->current);
    return {first, last + 1};
}

void SampleTableView::takeRows() {
    // New names alone leave the rows as they were.
    if (shownSamples_.lock() != list_.rows().source) {
        shownSamples_ = list_.rows().source;
        selection_.reset();
        scrollBar_.setValue(0);
    }
    requestPage();
}

void SampleTableView::requestPage() {
    if (!list_.rows().source) {
        return;
    }
    const int shown = wholeRowsShown();
    const std::int64_t last = std::ssize(list_.rows()) - shown;
    scrollBar_.setPageStep(shown);
    scrollBar_.setMaximum(std::clamp<std::int64_t>(last, 0, std::numeric_limits<int>::max()));
    page_.request(list_.rows(), list_.columns(), scrollBar_.value(), shown + 1);
}

void SampleTableView::takePage(bool hasOtherColumns) {
    needsFit_ = needsFit_ || hasOtherColumns;
    if (needsFit_ && page_.rowCount() > 0) {
        needsFit_ = false;
        fitColumns();
    }
    // A number that is cut short reads as another number.
    for (int column = 0; column < page_.columnCount(); ++column) {
        const int needed = page_.field(column).isText() ? 0 : sizeHintForColumn(column);
        if (needed > columnWidth(column)) {
            setColumnWidth(column, needed);
        }
    }
    showSortOrder();
    showSelection();
}

void SampleTableView::fitColumns() {
    constexpr int kPadding = 14;
    // The first page is no guide to the length of later names.
    constexpr int kNarrowestSymbol = 26;
    constexpr int kWidestColumn = 50;
    const int character = fontMetrics().averageCharWidth();
    for (int column = 0; column < page_.columnCount(); ++column) {
        const bool holdsNames = page_.field(column).needs != NameDepth::None;
        const int wanted = std::max(sizeHintForColumn(column) + kPadding,
                                    horizontalHeader()->sectionSizeHint(column));
        setColumnWidth(column, std::clamp(wanted, holdsNames ? kNarrowestSymbol * character : 0,
                                          kWidestColumn * character));
    }
}

void SampleTableView::showSortOrder() {
    const bool isSorted = !list_.sortField().empty();
    int column = page_.columnCount() - 1;
    while (column >= 0 && page_.field(column).name != (isSorted ? list_.sortField() : "time")) {
        --column;
    }
    const bool descends = isSorted && list_.sortOrder() == SortOrder::Descending;
    horizontalHeader()->setSortIndicator(column,
                                         descends ? Qt::DescendingOrder : Qt::AscendingOrder);
}

void SampleTableView::sortBySection(int column) {
    const Field& field = page_.field(column);
    const bool isByTime = list_.sortField().empty();
    bool descends = field.unit != Unit::None && field.unit != Unit::Timestamp;
    if (field.name == (isByTime ? "time" : list_.sortField())) {
        descends = isByTime || list_.sortOrder() == SortOrder::Ascending;
    }
    shownSamples_.reset();
    list_.sortBy(field.name, descends ? SortOrder::Descending : SortOrder::Ascending);
    showSortOrder();
}

void SampleTableView::followCurrentSample() {
    const std::optional<std::size_t> row = list_.currentRow();
    if (!row) {
        selection_.reset();
    } else if (!selection_ || selection_->current != *row) {
        selection_ = {*row, *row};
        const std::int64_t offset = static_cast<std::int64_t>(*row) - scrollBar_.value();
        if (offset < 0 || offset >= wholeRowsShown()) {
            scrollBar_.setValue(static_cast<int>(*row) - wholeRowsShown() / 2);
        }
    }
    showSelection();
}

void SampleTableView::moveTo(std::int64_t row, bool extends) {
    if (list_.rows().size() == 0) {
        return;
    }
    const auto target = static_cast<int>(std::clamp<std::int64_t>(row, 0, list_.rows().size() - 1));
    selection_ = {extends && selection_ ? selection_->anchor : target,
                  static_cast<std::size_t>(target)};
    scrollBar_.setValue(std::clamp(scrollBar_.value(), target - wholeRowsShown() + 1, target));
    showSelection();
    list_.session().setCurrentSample(list_.rows()[target]);
}

void SampleTableView::showSelection() {
    const auto onPage = [this](std::size_t row) {
        return static_cast<std::int64_t>(row) - static_cast<std::int64_t>(page_.firstRow());
    };
    const auto [begin, end] = selectedRange();
    const std::int64_t first = std::max<std::int64_t>(onPage(begin), 0);
    const std::int64_t last = std::min<std::int64_t>(onPage(end), page_.rowCount()) - 1;
    selectionModel()->clear();
    if (first <= last) {
        selectionModel()->select(
            {page_.index(first, 0), page_.index(last, page_.columnCount() - 1)},
            QItemSelectionModel::Select);
        selectionModel()->setCurrentIndex(page_.index(onPage(selection_->current), 0),
                                          QItemSelectionModel::NoUpdate);
    }
}

int SampleTableView::wholeRowsShown() const {
    return std::max(1, viewport()->height() / verticalHeader()->defaultSectionSize());
}

std::int64_t SampleTableView::rowUnder(const QPoint& point) const {
    const int below = point.y() < 0 ? -1 : point.y() / verticalHeader()->defaultSectionSize();
    return static_cast<std::int64_t>(page_.firstRow()) + below;
}

void SampleTableView::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    requestPage();
}

void SampleTableView::wheelEvent(QWheelEvent* event) {
    const bool isSideways = std::abs(event->angleDelta().x()) > std::abs(event->angleDelta().y());
    QCoreApplication::sendEvent(isSideways ? horizontalScrollBar() : &scrollBar_, event);
}

void SampleTableView::keyPressEvent(QKeyEvent* event) {
    const bool extends = event->modifiers().testFlag(Qt::ShiftModifier);
    const auto step = [&](std::int64_t rows) {
        moveTo(
            selection_ ? static_cast<std::int64_t>(selection_->current) + rows : scrollBar_.value(),
            extends);
    };
    if (event->matches(QKeySequence::SelectAll) && list_.rows().size() > 0) {
        selection_ = {list_.rows().size() - 1, 0};
        showSelection();
        return;
    }
    switch (event->key()) {
    case Qt::Key_Up:
    case Qt::Key_Down:
        step(event->key() == Qt::Key_Up ? -1 : 1);
        break;
    case Qt::Key_PageUp:
    case Qt::Key_PageDown:
        step(event->key() == Qt::Key_PageUp ? -wholeRowsShown() : wholeRowsShown());
        break;
    case Qt::Key_Home:
    case Qt::Key_End:
        moveTo(event->key() == Qt::Key_Home ? 0 : std::ssize(list_.rows()), extends);
        break;
    case Qt::Key_Left:
    case Qt::Key_Right:
        QCoreApplication::sendEvent(horizontalScrollBar(), event);
        break;
    case Qt::Key_Return:
    case Qt::Key_Enter:
        if (selection_) {
            Q_EMIT sampleActivated(list_.rows()[selection_->current]);
        }
        break;
    default:
        event->ignore();
    }
}

void SampleTableView::mousePressEvent(QMouseEvent* event) {
    const std::int64_t row = rowUnder(event->pos());
    const auto [begin, end] = selectedRange();
    const bool isSelected = std::cmp_greater_equal(row, begin) && std::cmp_less(row, end);
    const bool chooses =
        event->button() == Qt::LeftButton || (event->button() == Qt::RightButton && !isSelected);
    if (chooses && row < std::ssize(list_.rows())) {
        moveTo(row, event->modifiers().testFlag(Qt::ShiftModifier));
    }
    event->setAccepted(chooses);
}

void SampleTableView::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons().testFlag(Qt::LeftButton)) {
        moveTo(rowUnder(event->pos()), true);
    }
}

void SampleTableView::mouseReleaseEvent(QMouseEvent* /*event*/) {}

void SampleTableView::mouseDoubleClickEvent(QMouseEvent* event) {
    mousePressEvent(event);
    if (selection_ && event->button() == Qt::LeftButton) {
        Q_EMIT sampleActivated(list_.rows()[selection_->current]);
    }
}

} // namespace perfscope
