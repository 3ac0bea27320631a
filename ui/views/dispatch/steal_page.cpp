// The Dispatch tab's first page: when each vCPU lost time, and which tasks paid.
#include "core/query/timeline/track_list.h"
#include "ui/views/charts/heat_map.h"
#include "ui/views/common/result_view.h"
#include "ui/views/common/theme.h"
#include "ui/views/common/widgets.h"
#include "ui/views/dispatch/dispatch_pages.h"

#include <algorithm>

namespace perfscope {

namespace {

class StealMap : public HeatMap {
public:
    explicit StealMap(Session& session)
        : HeatMap("Steal", Unit::Nanoseconds, ColorScale::Linear),
          session_(session),
          model_(session) {
        setEmptyText("No time was stolen in the selection.");
        describeCellsWith([this](const HeatArea& cell, std::uint64_t steal) {
            const double share =
                static_cast<double>(steal) / static_cast<double>(cell.time.duration());
            return QStringList(QStringLiteral("vCPU %1 lost %2 of that time")
                                   .arg(model_.grid().cpuOf(cell))
                                   .arg(toQString(formatPercent(share))));
        });
        connect(this, &HeatMap::windowChanged, this, [this] { requestGrid(); });
        connect(this, &HeatMap::cellClicked, this, [this](const HeatArea& cell) {
            const Moment place{.range = cell.time, .cpu = model_.grid().cpuOf(cell)};
            session_.setMoment(place);
            session_.reveal(place);
        });
        connect(&model_, &SessionModel::updated, this, [this] { setGrid(model_.grid().heat); });
        session.onChange(Change::Range, this, [this] { followRange(); });
        followRange();
        activateWhileShown(model_, *this);
    }

private:
    void followRange() {
        const Trace& trace = session_.trace();
        QStringList labels;
        for (const CpuNumber cpu : loggedCpus(*timedDispatchLog(trace))) {
            labels.push_back(QStringLiteral("vCPU %1").arg(cpu));
        }
        const DispatchSelection unfiltered(session_.profile(),
                                           {.range = session_.selection().range});
        setExtent(unfiltered.range(), trace.span.begin, HeatAxis::rows(labels));
        requestGrid();
    }

    void requestGrid() {
        constexpr int kThinnestRow = 4;
        HeatWindow window = visibleWindow();
        window.rows = std::clamp<std::size_t>(height() / kThinnestRow, 1,
                                              std::max<std::size_t>(window.rows, 1));
        model_.setWindow(window);
    }

    Session& session_;
    StealMapModel model_;
};

} // namespace

QWidget* makeStealPage(DispatchModel& model) {
    Session& session = model.session();
    auto* tasks = new ResultView(session, "Steal by task");
    showWhenUpdated(model, *tasks, [&model, tasks] {
        ResultTable table = model.report().threads;
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            const std::optional<ThreadId> thread = model.report().summary.threads[row].thread;
            const bool isReal = thread && model.session().trace().tasks.threads[*thread].tid != 0;
            table.rows[row].front().swatch = isReal ? theme().ofThread(*thread) : theme().neutral;
        }
        tasks->setTable(std::move(table), kNoDispatches);
    });
    onRowPicked(*tasks, [&model, &session](std::size_t row) {
        const ThreadSteal picked = model.report().summary.threads[row];
        // A comparison with an absent value is false, so this keeps the entries without a task.
        filterDispatches(session, picked.thread ? trackFilter(session.trace(),
                                                              TrackKey::ofThread(*picked.thread))
                                                : "!(tid >= 0)");
        revealVcpu(session, picked.cpu);
    });
    return splitPage(Qt::Horizontal, {{new StealMap(session), 3}, {tasks, 2}});
}

} // namespace perfscope
