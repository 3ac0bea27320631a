// The Off-CPU tab: waits by stack and by thread, the longest, their lengths, and who ended them.
#pragma once

#include "core/decoders/scheduling/wait.h"
#include "core/query/statistics/distribution.h"
#include "core/query/waits/thread_times.h"
#include "ui/models/query_model.h"

#include <QResizeEvent>
#include <QWidget>

class QPushButton;
class QSplitter;
class QStackedWidget;
class QTabBar;

namespace perfscope {

class ElidedLabel;

class HistogramChart;
class NamedView;
class ResultView;

class OffCpuTab : public QWidget {
    Q_OBJECT

public:
    enum Page { Stacks, Threads, Longest, Wakers, Pairs, Runs, Futexes };

    OffCpuTab(Session& session, QWidget* parent);

    void showPage(Page page);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void layOut();
    void connectTables();
    void listLengths(std::optional<ValueRange> lengths);
    void showHistogram();
    void showChain();

    Session& session_;
    QueryModel<WaitSummary> summary_;
    QueryModel<Distribution> lengths_;
    QTabBar* pageBar_;
    QStackedWidget* pages_;
    NamedView* stacks_;
    NamedView* threads_;
    NamedView* longest_;
    ResultView* wakers_;
    NamedView* pairs_;
    NamedView* runs_;
    HistogramChart* histogram_;
    ElidedLabel* headline_;
    ElidedLabel* caveat_;
    QPushButton* allLengths_;
    QSplitter* splitter_ = nullptr;
    std::optional<ValueRange> listed_;
    /// The wait that the chain of wakers begins with.
    std::optional<Wait> chainStart_;
};

} // namespace perfscope
