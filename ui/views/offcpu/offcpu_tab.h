// The Off-CPU tab: waits by stack and by thread, the longest, their lengths, and who ended them.
#pragma once

#include "ui/models/offcpu/offcpu_model.h"

#include <QWidget>

class QPushButton;
class QSplitter;
class QStackedWidget;
class QTabBar;

namespace perfscope {

class ElidedLabel;
class EmptyState;
class HistogramChart;
class ResultView;

class OffCpuTab : public QWidget {
    Q_OBJECT

public:
    enum Page { Stacks, Threads, Longest, Wakers };

    OffCpuTab(Session& session, QWidget* parent);

    void showPage(Page page);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    ResultView* addPage(const QString& title, const QString& name);
    void layOut();
    void connectTables();
    void showReport();
    void showHistogram();
    void showChain();
    void choosePlace(std::size_t row, bool reveals);
    void filterToThread(std::size_t row);

    Session& session_;
    OffCpuModel model_;
    QTabBar* pageBar_;
    QStackedWidget* pages_;
    ResultView* stacks_;
    ResultView* threads_;
    ResultView* longest_;
    ResultView* wakers_;
    HistogramChart* histogram_;
    ElidedLabel* headline_;
    ElidedLabel* caveat_;
    QPushButton* allLengths_;
    QSplitter* splitter_ = nullptr;
    EmptyState* failure_ = nullptr;
    std::vector<ClippedWait> chain_;
};

} // namespace perfscope
