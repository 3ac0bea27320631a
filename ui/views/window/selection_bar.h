// The row above the timeline that shows and edits the selection.
#pragma once

#include "ui/models/session.h"

#include <QComboBox>
#include <QToolButton>
#include <QWidget>
#include <Qt>

namespace perfscope {

class FilterEdit;

class SelectionBar : public QWidget {
    Q_OBJECT

public:
    explicit SelectionBar(Session& session, QWidget* parent = nullptr);

    void focusFilter();

private:
    QToolButton* addHistoryButton(Qt::ArrowType arrow, const QString& name, void (Session::*go)());
    void listChoices();
    void listWeights();
    void showSelection();
    void chooseEvent();
    void chooseWeight();

    Session& session_;
    QComboBox* events_;
    QComboBox* weights_;
    FilterEdit* filter_;
    QToolButton* range_;
    QToolButton* within_;
    QToolButton* baseline_;
    QToolButton* back_;
    QToolButton* forward_;
};

} // namespace perfscope
