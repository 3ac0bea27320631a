// The line in which a filter is typed, with completion, and errors marked where they are.
#pragma once

#include "ui/models/query_runner.h"
#include "ui/models/session.h"
#include "ui/models/window/filter_completion.h"

#include <QCompleter>
#include <QLineEdit>
#include <QStandardItemModel>

namespace perfscope {

class FilterEdit : public QLineEdit {
    Q_OBJECT

public:
    explicit FilterEdit(Session& session, QWidget* parent = nullptr);

Q_SIGNALS:
    /// Empty when there is none any more.
    void errorChanged(const QString& message);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    bool focusNextPrevChild(bool next) override;

private:
    void showSessionFilter();
    void apply();
    void takeEdit();
    bool validate();
    void markError(const QString& message, int start, int length);
    void suggest();
    void showChoices(const FilterCompletion& completion);
    void insertChoice(const QModelIndex& choice);
    int positionOfByte(std::size_t byte) const;

    Session& session_;
    QueryRunner runner_;
    QStandardItemModel choices_;
    QCompleter completer_;
    int choiceStart_ = 0;
    bool hasError_ = false;
};

} // namespace perfscope
