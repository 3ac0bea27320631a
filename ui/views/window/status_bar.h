// The size of the trace and of the selection, the notices, and the progress of loading.
#pragma once

#include "ui/models/session.h"
#include "ui/models/window/selection_count.h"

#include <QLabel>
#include <QProgressBar>
#include <QStatusBar>
#include <QTimer>
#include <QToolButton>

namespace perfscope {

class StatusBar : public QStatusBar {
    Q_OBJECT

public:
    explicit StatusBar(Session& session, QWidget* parent = nullptr);

private:
    void showTrace();
    void showSelection();
    void showProgress();

    Session& session_;
    SelectionCount selected_;
    QLabel* trace_;
    QLabel* selection_;
    QToolButton* notices_;
    QToolButton* symbols_;
    QLabel* stage_;
    QProgressBar* progress_;
    QToolButton* cancel_;
    QTimer poll_;
    int busyPolls_ = 0;
};

} // namespace perfscope
