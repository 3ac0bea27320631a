// What every table and tree has in common: its look, bars in cells, copying, and CSV.
#pragma once

#include "ui/models/session.h"
#include "ui/models/window/command_line.h"

#include <QAbstractItemView>
#include <QPainter>
#include <QStyleOptionViewItem>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QWidget>

#include <string>

namespace perfscope {

/// Draws kBarRole behind a cell's text, and kSwatchRole before it.
class BarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;
    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override;
};

/// Compact whole-row selection, without a grid or row numbers.
void applyTableStyle(QTableView& view);

/// Adds Copy and "Save as CSV…" to the view's actions, which become its context menu. Cells come
/// from kPlainRole, or else from their text. A tree gives the rows that are expanded.
void addTableActions(QAbstractItemView& view, Session& session);

/// Adds "Copy as Command", for the line that prints the table.
void addCommandAction(QWidget& view, Session& session,
                      const std::function<TableCommand()>& command);

/// With a header row.
std::string tableAsCsv(const QAbstractItemView& view);

} // namespace perfscope
