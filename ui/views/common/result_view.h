// The table that tabs show results in: sortable, with units and bars, copying and CSV.
#pragma once

#include "ui/models/result_model.h"
#include "ui/models/session.h"
#include "ui/models/window/command_line.h"

#include <QKeyEvent>
#include <QResizeEvent>
#include <QTableView>
#include <QWidget>

#include <optional>

namespace perfscope {

class EmptyState;

/// Rows are numbered as in the ResultTable, however the user has sorted them. `addAction` adds
/// to the context menu.
class ResultView : public QTableView {
    Q_OBJECT

public:
    /// `name` is its accessible name and its object name.
    ResultView(Session& session, const QString& name, QWidget* parent = nullptr);

    /// `whenEmpty` is shown if there are no rows.
    void setTable(ResultTable table, const QString& whenEmpty = {});
    const ResultTable& table() const { return model_.table(); }

    RowLink linkOf(std::size_t row) const { return table().linkAt(row); }
    /// Offers "Copy as Command", with the order that the user chose. Call it once.
    void setCommand(const std::function<TableCommand()>& command);

    std::optional<std::size_t> currentRow() const;
    /// Selects it and scrolls to it, without a signal.
    void setCurrentRow(std::optional<std::size_t> row);

Q_SIGNALS:
    /// By a click or the arrow keys.
    void rowChosen(std::size_t row);
    /// By a double click or Enter.
    void rowActivated(std::size_t row);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void measureColumns();
    void fitColumns();

    Session& session_;
    ResultTableModel model_;
    EmptyState* empty_;
    std::vector<int> wantedWidths_;
};

} // namespace perfscope
