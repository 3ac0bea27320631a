// The window, the command line and the exports give one answer.

#include "core/query/results/row_writer.h"
#include "tests/support/busy_trace.h"
#include "tests/support/memory_trace.h"
#include "tests/ui/support/window_fixture.h"
#include "ui/models/flame/flame_model.h"
#include "ui/models/window/command_line.h"
#include "ui/views/common/result_view.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QTabBar>
#include <QTabWidget>

#include <random>
#include <set>

namespace perfscope::test {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::uint64_t totalOfFolded(const std::string& text) {
    std::uint64_t total = 0;
    for (const auto& words : splitTable(text, ' ')) {
        total += std::stoull(words.back());
    }
    return total;
}

std::uint64_t totalOfColumn(const Rows& rows, const std::string& name) {
    const auto column = std::ranges::find(rows.at(0), name) - rows[0].begin();
    std::uint64_t total = 0;
    for (const auto& cells : std::span(rows).subspan(1)) {
        total +=
            column < std::ssize(cells) && !cells[column].empty() ? std::stoull(cells[column]) : 0;
    }
    return total;
}

/// Each table on each page of these tabs, against what its own command prints. Counts them.
std::size_t checkCommandsOfTables(WindowFixture& app, std::initializer_list<const char*> tabs) {
    std::set<ResultView*> checked;
    const auto checkVisible = [&] {
        app.settle();
        for (ResultView* view : app.window().findChildren<ResultView*>()) {
            if (view->isVisible() && view->table().size() > 0 && checked.insert(view).second) {
                app.trigger("Copy as Command", view);
                const ProgramResult result = app.runCopiedCommand("--format table");
                CAPTURE(QGuiApplication::clipboard()->text().toStdString(), result.err);
                CHECK(result.out == rowsAsText(view->table(), {TableFormat::Table}));
            }
        }
    };
    for (const char* tab : tabs) {
        app.showTab(tab);
        checkVisible();
        for (QTabBar* pages : app.find<QTabWidget>().currentWidget()->findChildren<QTabBar*>()) {
            for (int page = 0; page < pages->count(); ++page) {
                pages->setCurrentIndex(page);
                checkVisible();
            }
        }
    }
    return checked.size();
}

TEST_CASE("The window, report and export have one total for every weight", "[shell]") {
    const bool withOffCpuSamples = GENERATE(false, true);
    WindowFixture app(busyTrace(1, 700, withOffCpuSamples));
    Session& session = app.session();
    const Trace& trace = session.trace();
    FlameModel model(session);
    model.setActive(true);
    std::mt19937 random(withOffCpuSamples ? 2 : 3);
    const auto weights =
        std::to_array<std::array<std::string, 3>>({{"period", "cpu-clock", "period"},
                                                   {"samples", "sched:sched_switch", "samples"},
                                                   {"weight", "cpu-clock", "weight"},
                                                   {"dtl.steal_ns", "vpa-dtl", "dtl.steal_ns"},
                                                   {"offcpu", "cpu-clock", "offcpu_ns"},
                                                   {"wall", "cpu-clock", "wall_ns"}});
    for (const auto& [weight, event, column] : weights) {
        for (const char* filter : {"", "comm != name1", "tid == 102 || cpu == 1"}) {
            const Nanoseconds begin = trace.span.begin + random() % (trace.span.duration() / 2);
            session.setSelection({findEvent(trace, event),
                                  TimeRange{begin, begin + trace.span.duration() / 3}, filter,
                                  weight});
            app.settle();
            const auto printed = [&](std::vector<std::string> words) {
                copyCommand(session, {std::move(words)});
                return app.runCopiedCommand().out;
            };
            CAPTURE(weight, filter, begin);
            const std::uint64_t total = model.graph()->costs().current().total;
            CHECK(total > 0);
            CHECK(totalOfColumn(splitTable(printed({"report", "--by", "comm"})), column) == total);
            CHECK(totalOfFolded(printed({"export", "--to", "folded", "-o", "-"})) == total);
        }
    }
}

TEST_CASE("Copy as Command prints each table as the window shows it", "[shell]") {
    SECTION("waits, dispatches and calls, with a range, a filter, a transform and a baseline") {
        WindowFixture app(busyTrace(4, 500));
        Session& session = app.session();
        const TimeRange span = session.trace().span;
        session.setRange(TimeRange{span.begin + span.duration() / 2, span.end});
        session.setFilter("tid != 103");
        session.setBaselineRange({span.begin, span.begin + span.duration() / 2});
        session.setCompareBy(CompareBy::Absolute);
        session.addTransform(
            {StackTransform::Action::Exclude, StackTransform::Target::Function, "app+0x200"});
        session.setCurrentFunction(FunctionKey{"app+0x100"});
        CHECK(checkCommandsOfTables(app, {"flame", "offcpu", "dispatch", "pivot", "info"}) >= 13);
    }
    SECTION("memory") {
        MemoryTraceWriter writer;
        writer.access({0x1000, kLoadWithHitm, 100, 101}, 30);
        writer.access({0x1008, kStoreToL1, 0, 102}, 30);
        writer.access({.source = kNoDataSource, .weight = 100, .transaction = 0x32});
        WindowFixture app(writer);
        CHECK(checkCommandsOfTables(app, {"memory"}) >= 4);
    }
}

} // namespace

} // namespace perfscope::test
