// The Samples tab: one row for each sample of the selection.
#pragma once

#include "ui/models/samples/sample_list.h"

#include <QMenu>
#include <QToolButton>
#include <QWidget>

namespace perfscope {

class ElidedLabel;
class EmptyState;
class SampleTableView;

class SamplesTab : public QWidget {
    Q_OBJECT

public:
    explicit SamplesTab(Session& session, QWidget* parent = nullptr);

private:
    QLayout* createControls();
    void addTableActions();
    void listColumns();
    void showContextMenu(const QPoint& point);
    void showState();
    void showSourceOf(SampleIndex sample);
    void saveOrCancel();

    Session& session_;
    SampleList list_;
    SampleTableView* table_;
    EmptyState* empty_;
    ElidedLabel* summary_;
    QMenu* columns_;
    QToolButton* save_;
};

} // namespace perfscope
