#include "ui/views/common/table_tools.h"

#include "core/base/text.h"
#include "ui/models/result_table.h"
#include "ui/views/common/saving.h"
#include "ui/views/common/theme.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QPainter>
#include <QTreeView>

#include <algorithm>

namespace perfscope {
namespace {

enum class Separator : char { Comma = ',', Tab = '\t' };

template <typename DataOfColumn>
void appendTableLine(std::string& out, int columns, Separator separator, DataOfColumn dataOf) {
    for (int column = 0; column < columns; ++column) {
        QVariant value = dataOf(column, kPlainRole);
        if (!value.isValid()) {
            value = dataOf(column, Qt::DisplayRole);
        }
        const std::string text = value.toByteArray().toStdString();
        if (value.typeId() != QMetaType::QByteArray && value.typeId() != QMetaType::QString) {
            out += text;
        } else if (separator == Separator::Comma) {
            appendCsvText(out, text);
        } else {
            appendEscaped(out, text);
        }
        out += column + 1 < columns ? static_cast<char>(separator) : '\n';
    }
}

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

void appendTableRows(std::string& out, const QModelIndexList& rows, Separator separator) {
    for (const QModelIndex& row : rows) {
        appendTableLine(out, row.model()->columnCount(), separator, [&row](int column, int role) {
            return row.siblingAtColumn(column).data(role);
        });
    }
}

void copySelectedRows(const QAbstractItemView& view) {
    QModelIndexList rows = shownRowsOf(view);
    rows.removeIf([&](const QModelIndex& row) { return !view.selectionModel()->isSelected(row); });
    std::string text;
    appendTableRows(text, rows, Separator::Tab);
    QGuiApplication::clipboard()->setText(QString::fromStdString(text));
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
        const std::string csv = tableAsCsv(view);
        const auto target = askWhereToSave(view.window(), QStringLiteral("table.csv"),
                                           QObject::tr("CSV files (*.csv)"));
        if (target) {
            saveBytes(session, *target, csv);
        }
    });
}

std::string tableAsCsv(const QAbstractItemView& view) {
    const QAbstractItemModel& model = *view.model();
    std::string text;
    appendTableLine(text, model.columnCount(), Separator::Comma, [&model](int column, int role) {
        return model.headerData(column, Qt::Horizontal, role);
    });
    appendTableRows(text, shownRowsOf(view), Separator::Comma);
    return text;
}

} // namespace perfscope
