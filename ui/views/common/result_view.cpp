#include "ui/views/common/result_view.h"

#include "ui/views/common/table_tools.h"
#include "ui/views/common/widgets.h"

#include <QHeaderView>
#include <QItemSelectionModel>

#include <algorithm>
#include <numeric>

namespace perfscope {
namespace {

constexpr int kMeasuredRows = 50;
constexpr int kCellPadding = 10;
constexpr int kNarrowestBar = 84;
constexpr int kNarrowestText = 100;

} // namespace

ResultView::ResultView(Session& session, const QString& name, QWidget* parent)
    : QTableView(parent), session_(session), empty_(new EmptyState(this)) {
    setObjectName(name);
    setAccessibleName(name);
    setModel(&model_);
    applyTableStyle(*this);
    addTableActions(*this, session);
    horizontalHeader()->setResizeContentsPrecision(kMeasuredRows);
    horizontalHeader()->setSortIndicator(-1, Qt::DescendingOrder);
    horizontalHeader()->setSortIndicatorClearable(true);
    setSortingEnabled(true);
    connect(this, &QTableView::clicked, this,
            [this](const QModelIndex& index) { Q_EMIT rowChosen(model_.sourceRow(index.row())); });
    connect(this, &QTableView::doubleClicked, this, [this](const QModelIndex& index) {
        Q_EMIT rowActivated(model_.sourceRow(index.row()));
    });
}

void ResultView::setTable(ResultTable table, const QString& whenEmpty) {
    model_.setTable(std::move(table));
    empty_->setMessage(model_.rowCount() == 0 ? whenEmpty : QString());
    measureColumns();
    fitColumns();
}

void ResultView::setCommand(const std::function<TableCommand()>& command) {
    addCommandAction(*this, session_, [this, command] {
        const ResultColumn* column = model_.sortColumn();
        const TableCommand own = command();
        const bool isOrdered = std::ranges::contains(own.words, "--order");
        return TableCommand(own).addOrder(column != nullptr && !isOrdered ? column->heading() : "",
                                          model_.sortOrder());
    });
}

std::optional<std::size_t> ResultView::currentRow() const {
    const QModelIndex index = currentIndex();
    return index.isValid() ? std::optional(model_.sourceRow(index.row())) : std::nullopt;
}

void ResultView::setCurrentRow(std::optional<std::size_t> row) {
    const QModelIndex index = row ? model_.index(model_.shownRow(*row), 0) : QModelIndex();
    selectionModel()->setCurrentIndex(
        index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

void ResultView::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width()) {
        fitColumns();
    }
}

void ResultView::keyPressEvent(QKeyEvent* event) {
    const std::optional<std::size_t> before = currentRow();
    if (before && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)) {
        Q_EMIT rowActivated(*before);
        return;
    }
    QTableView::keyPressEvent(event);
    if (currentRow() && currentRow() != before) {
        Q_EMIT rowChosen(*currentRow());
    }
}

void ResultView::measureColumns() {
    wantedWidths_.clear();
    for (int column = 0; column < model_.columnCount(); ++column) {
        wantedWidths_.push_back(std::max({sizeHintForColumn(column) + kCellPadding,
                                          horizontalHeader()->sectionSizeHint(column),
                                          table().columns[column].bars ? kNarrowestBar : 0}));
    }
}

/// Spare room goes to the widest column of text. Missing room comes from the columns of text, of
/// which a long one keeps more than a short one.
void ResultView::fitColumns() {
    std::vector<int> widths = wantedWidths_;
    std::vector<int> textColumns;
    for (int column = 0; column < std::ssize(widths); ++column) {
        const int alignment =
            model_.headerData(column, Qt::Horizontal, Qt::TextAlignmentRole).toInt();
        if ((alignment & Qt::AlignLeft) != 0) {
            textColumns.push_back(column);
        }
    }
    int spare = viewport()->width() - std::reduce(widths.begin(), widths.end());
    const auto slack = [&](int column) {
        const double width = widths[column];
        return width > kNarrowestText || spare > 0 ? width * width / wantedWidths_[column] : 0;
    };
    while (spare != 0 && !textColumns.empty()) {
        const int column = std::ranges::max(textColumns, {}, slack);
        if (slack(column) == 0) {
            break;
        }
        const int step = std::max(spare, -kCellPadding);
        widths[column] += step;
        spare -= step;
    }
    for (int column = 0; column < std::ssize(widths); ++column) {
        setColumnWidth(column, widths[column]);
    }
}

} // namespace perfscope
