// What the window shows without a trace: Open, Record, recent files and the demos.
#pragma once

#include "ui/models/window/demos.h"

#include <QAction>
#include <QBoxLayout>
#include <QScrollArea>

namespace perfscope {

class StartPage : public QScrollArea {
    Q_OBJECT

public:
    /// Each action gets a button.
    StartPage(const QList<QAction*>& actions, const std::vector<Demo>& demos,
              QWidget* parent = nullptr);

Q_SIGNALS:
    void traceChosen(const std::filesystem::path& path);
    void demoChosen(const perfscope::Demo& demo);

private:
    QLayout* recentColumn();
    QLayout* demoColumn(const std::vector<Demo>& demos);
};

} // namespace perfscope
