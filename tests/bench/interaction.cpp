#include "tests/bench/interaction.h"

#include "tests/ui/support/window_fixture.h"
#include "ui/models/timeline/time_viewport.h"
#include "ui/views/samples/sample_table_view.h"
#include "ui/views/timeline/timeline_view.h"
#include "ui/views/tree/call_tree_view.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QHeaderView>
#include <QScrollBar>
#include <QTest>
#include <QTimer>

#include <fmt/format.h>

#include <algorithm>
#include <thread>

namespace perfscope::test {
namespace {

using Action = std::function<void()>;

double millisecondsOf(const Action& action) {
    QElapsedTimer timer;
    timer.start();
    action();
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

void printTime(std::string_view title, double milliseconds) {
    fmt::print("{}\t{:.1f} ms\n", title, milliseconds);
}

void printQuantile(std::string_view title, std::vector<double> times, double quantile) {
    std::ranges::sort(times);
    printTime(title,
              times[static_cast<std::size_t>(quantile * static_cast<double>(times.size() - 1))]);
}

class TimedWindow : public WindowFixture {
public:
    TimedWindow() { window().resize(1920, 1080); }

    void load(const std::filesystem::path& trace) {
        session().open({.path = trace});
        settle();
    }

    /// Until the widgets have painted what they have.
    static double frame(const Action& action) {
        return millisecondsOf([&] {
            action();
            QApplication::sendPostedEvents();
            QApplication::processEvents();
        });
    }

    /// Until every query has answered, and the answers are painted.
    double result(const Action& action) {
        return frame([&] {
            action();
            settle();
        });
    }

    void timeNewRanges(std::string_view title) {
        const TimeRange span = session().trace().span;
        std::vector<double> times;
        for (const Nanoseconds tenths : {9, 3, 7, 5, 8}) {
            times.push_back(result([&] {
                session().setRange(TimeRange{span.end - span.duration() / 10 * tenths, span.end});
            }));
        }
        printQuantile(fmt::format("{}, median", title), times, 0.5);
        result([&] { session().setRange(std::nullopt); });
    }
};

double longestStallDuring(const Action& action) {
    QElapsedTimer sinceTick;
    qint64 longest = 0;
    QTimer ticker;
    QObject::connect(&ticker, &QTimer::timeout,
                     [&] { longest = std::max(longest, sinceTick.restart()); });
    sinceTick.start();
    ticker.start(1);
    action();
    return static_cast<double>(std::max(longest, sinceTick.elapsed()));
}

/// Until the loader has returned, which the window does not wait for.
double slowestCancel(const std::filesystem::path& trace, double loadMilliseconds) {
    double slowest = 0;
    for (const double share : {0.1, 0.3, 0.5, 0.7}) {
        Progress progress;
        std::thread loader([&] {
            try {
                loadTrace(trace, {}, progress).named(NameDepth::Symbols, progress);
            } catch (const Cancelled&) {
                return;
            }
        });
        std::this_thread::sleep_for(
            std::chrono::duration<double, std::milli>(share * loadMilliseconds));
        progress.cancel();
        slowest = std::max(slowest, millisecondsOf([&] { loader.join(); }));
    }
    return slowest;
}

void timeTimeline(TimedWindow& window) {
    constexpr int kZoomLevels = 24;
    constexpr int kPansPerLevel = 16;
    auto& timeline = window.find<TimelineView>();
    std::vector<double> times;
    for (int level = 0; level < kZoomLevels; ++level) {
        times.push_back(TimedWindow::frame([&] { timeline.viewport().zoom(0.5, 0.4); }));
        for (int step = 0; step < kPansPerLevel; ++step) {
            const double share = step < kPansPerLevel / 2 ? 0.03 : -0.03;
            times.push_back(TimedWindow::frame([&] { timeline.viewport().pan(share); }));
        }
    }
    printQuantile("Pan and zoom, p99 frame", times, 0.99);
    timeline.viewport().showAll();
}

void timeScrolling(TimedWindow& window, std::string_view title, const QWidget& pane) {
    const QList<QScrollBar*> bars = pane.findChildren<QScrollBar*>();
    QScrollBar& bar = **std::ranges::max_element(bars, {}, &QScrollBar::maximum);
    constexpr int kSteps = 200;
    std::vector<double> times;
    for (int step = 1; step <= kSteps; ++step) {
        const auto place = static_cast<int>(std::int64_t{bar.maximum()} * step / kSteps);
        times.push_back(window.result([&] { bar.setValue(place); }));
    }
    printQuantile(fmt::format("{}, p99 frame", title), times, 0.99);
}

} // namespace

void timeFrames(const std::filesystem::path& trace) {
    TimedWindow window;
    double loading = 0;
    printTime("Longest stall while loading",
              longestStallDuring([&] { loading = millisecondsOf([&] { window.load(trace); }); }));
    timeTimeline(window);
    timeScrolling(window, "Scroll the tracks", window.find<TimelineView>());
    window.showTab("samples");
    timeScrolling(window, "Scroll the sample table",
                  *window.find<SampleTableView>().parentWidget());
    printTime("Slowest cancel", slowestCancel(trace, loading));
}

void timeQueries(const std::filesystem::path& trace) {
    TimedWindow window;
    window.load(trace);
    window.showTab("flame");
    window.timeNewRanges("New range to flame graph");
    printTime("New filter to flame graph",
              window.result([&] { window.session().setFilter("cpu >= 8"); }));
    window.result([&] { window.session().setFilter(""); });

    printTime("Open the tree", window.result([&] { window.showTab("tree"); }));
    auto& tree = window.find<CallTreeView>();
    window.result([&] { tree.collapseAll(); });
    std::vector<double> times;
    QModelIndex node;
    for (int depth = 0; depth < 6; ++depth) {
        node = tree.model()->index(0, 0, node);
        times.push_back(window.result([&] { tree.expand(node); }));
    }
    printQuantile("Expand a node, slowest", times, 1);

    window.showTab("samples");
    QHeaderView& header = *window.find<SampleTableView>().horizontalHeader();
    times.clear();
    for (int column = 0; column < header.count(); ++column) {
        const QPoint place(header.sectionViewportPosition(column) + header.sectionSize(column) / 2,
                           5);
        times.push_back(window.result(
            [&] { QTest::mouseClick(header.viewport(), Qt::LeftButton, {}, place); }));
    }
    printQuantile("Sort the table, slowest column", times, 1);
}

void timeMemoryCharts(const std::filesystem::path& trace) {
    TimedWindow window;
    window.load(trace);
    window.showTab("memory");
    window.timeNewRanges("New range to the Memory tab");
}

} // namespace perfscope::test
