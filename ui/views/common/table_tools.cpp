#include "ui/views/common/table_tools.h"

#include "core/base/text.h"
#include "core/query/results/row_writer.h"
#include "ui/models/result_model.h"
#include "ui/views/common/saving.h"
#include "ui/views/common/theme.h"

#include <QAction>
#include <QClipboard>
#include <QFrame>
#include <QGuiApplication>
#include <QHeaderView>
#include <QRectF>
#include <QTreeView>

#include <algorithm>

namespace perfscope {
namespace {

/// The first cell of each row, from the top.
QModelIndexList shownRowsOf(const QAbstractItemView& view) {
    const auto* tree = qobject_cast<const QTreeView*>(&view);
    QModelIndexList rows;
    for (QModelIndex row = view.model()->index(0, 0); row.isValid();
         row = tree != nullptr ? tree->indexBelow(row) : row.siblingAtRow(row.row() + 1)) {
        rows.push_back(row);
    }
    return rows;
}

/// For a view whose model is not a result table.
ResultTable tableOfCells(const QAbstractItemView& view, const QModelIndexList& rows) {
    ResultTable table{.rows = RowSet(0, rows.size())};
    for (int column = 0; column < view.model()->columnCount(); ++column) {
        std::vector<std::string> texts;
        for (const QModelIndex& row : rows) {
            const QVariant plain = row.siblingAtColumn(column).data(kPlainRole);
            texts.push_back((plain.isValid() ? plain : row.siblingAtColumn(column).data())
                                .toByteArray()
                                .toStdString());
        }
        table.columns.push_back(
            ResultColumn{view.model()->headerData(column, Qt::Horizontal).toString().toStdString()}
                .ofText([texts](RowIndex row) { return texts[row]; }));
    }
    return table;
}

std::string textOfRows(const QAbstractItemView& view, const QModelIndexList& rows,
                       const TableStyle& style) {
    const auto* results = qobject_cast<const ResultTableModel*>(view.model());
    if (results == nullptr) {
        return rowsAsText(tableOfCells(view, rows), style);
    }
    ResultTable table = results->table();
    Column<RowIndex> chosen;
    for (const QModelIndex& row : rows) {
        chosen.push_back(table.rowAt(results->sourceRow(row.row())));
    }
    table.rows = RowSet(std::move(chosen));
    return rowsAsText(table, style);
}

void copySelectedRows(const QAbstractItemView& view) {
    QModelIndexList rows = shownRowsOf(view);
    rows.removeIf([&](const QModelIndex& row) { return !view.selectionModel()->isSelected(row); });
    QGuiApplication::clipboard()->setText(
        QString::fromStdString(textOfRows(view, rows, {.hasHeader = false})));
}

} // namespace

void BarDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                        const QModelIndex& index) const {
    const double share = std::min(index.data(kBarRole).toDouble(), 1.0);
    if (share > 0) {
        QRectF bar = option.rect.adjusted(2, 2, -2, -2);
        bar.setWidth(std::max(1.0, bar.width() * share));
        painter->fillRect(bar, mixColors(theme().background, theme().category(0), 0.4));
    }
    QStyledItemDelegate::paint(painter, option, index);
}

void BarDelegate::initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const {
    constexpr QSize kSwatchSize(10, 10);
    QStyleOptionViewItem small = *option;
    small.decorationSize = kSwatchSize;
    QStyledItemDelegate::initStyleOption(&small, index);
    *option = small;
    if (const QVariant swatch = index.data(kSwatchRole); swatch.isValid()) {
        QPixmap square(kSwatchSize);
        square.fill(theme().of(swatch.value<Tint>()));
        option->icon = square;
        option->features |= QStyleOptionViewItem::HasDecoration;
    }
    // Keeps a number apart from text that begins the next column.
    if (option->displayAlignment.testFlag(Qt::AlignRight)) {
        option->text += u'\u2002';
    }
}

void applyTableStyle(QTableView& view) {
    constexpr int kRowPadding = 5;
    const int rowHeight = view.fontMetrics().height() + kRowPadding;
    view.setItemDelegate(new BarDelegate(&view));
    view.setFrameShape(QFrame::NoFrame);
    view.setSelectionBehavior(QAbstractItemView::SelectRows);
    view.setEditTriggers(QAbstractItemView::NoEditTriggers);
    view.setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    view.setAlternatingRowColors(true);
    view.setShowGrid(false);
    view.setWordWrap(false);
    view.setTabKeyNavigation(false);
    view.verticalHeader()->hide();
    view.verticalHeader()->setMinimumSectionSize(rowHeight);
    view.verticalHeader()->setDefaultSectionSize(rowHeight);
    view.horizontalHeader()->setHighlightSections(false);
}

void addTableActions(QAbstractItemView& view, Session& session) {
    view.setContextMenuPolicy(Qt::ActionsContextMenu);
    QAction* copy = view.addAction(QObject::tr("&Copy"), QKeySequence::Copy, &view,
                                   [&view] { copySelectedRows(view); });
    copy->setShortcutContext(Qt::WidgetShortcut);
    view.addAction(QObject::tr("Save as CS&V…"), &view, [&view, &session] {
        const auto target = askWhereToSave(view.window(), QStringLiteral("table.csv"),
                                           QObject::tr("CSV files (*.csv)"));
        if (target) {
            session.whenSettled(&view, [&view, &session, target] {
                saveBytes(session, *target, tableAsCsv(view));
            });
        }
    });
}

void addCommandAction(QWidget& view, Session& session,
                      const std::function<TableCommand()>& command) {
    view.addAction(QObject::tr("Copy as Co&mmand"), &view,
                   [&session, command] { copyCommand(session, command()); });
}

std::string tableAsCsv(const QAbstractItemView& view) {
    return textOfRows(view, shownRowsOf(view), {TableFormat::Csv});
}

} // namespace perfscope
