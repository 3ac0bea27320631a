// The call tree as a widget. It keeps the user's place while the rows are replaced.
#pragma once

#include "ui/models/tree/tree_model.h"
#include "ui/views/calls/function_actions.h"

#include <QTreeView>

#include <vector>

namespace perfscope {

class CallTreeView : public QTreeView {
    Q_OBJECT

public:
    explicit CallTreeView(TreeModel& model, QWidget* parent = nullptr);

    std::optional<ChosenFunction> chosenFunction() const;
    /// Selects the function among the rows beside the current one. False if it is not there.
    bool selectSibling(Label function);

    QAction* hottestPathAction() const { return hottestPath_; }
    QAction* saveAction() const { return save_; }

Q_SIGNALS:
    /// The current row is another, or has other costs.
    void currentRowChanged();

protected:
    void selectionChanged(const QItemSelection& selected,
                          const QItemSelection& deselected) override;
    void resizeEvent(QResizeEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void rememberPlace();
    void restorePlace();
    QModelIndex rowOfCurrentFunction() const;
    QModelIndex hottestRoot() const;
    void setCurrentQuietly(const QModelIndex& index);
    void showOpened(const QModelIndexList& rows, const QModelIndex& end);
    void fitColumns();
    void fitNameColumn();
    void saveCsv();

    TreeModel& model_;
    TreeItems& items_;
    FunctionActions* functionActions_;
    QAction* hottestPath_;
    QAction* save_;

    std::vector<RowKey> currentPath_;
    int scrolled_ = 0;
    std::string lastSearch_;
    QStringList lastTitles_;
    /// The current row changes without the user's doing, so the session is not told.
    bool isQuiet_ = false;
    bool selectsEndOfPath_ = false;
};

} // namespace perfscope
