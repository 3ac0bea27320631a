#include "ui/views/dispatch/steal_map.h"

#include "core/query/dispatch/steal_grid.h"
#include "ui/models/query_model.h"
#include "ui/views/charts/heat_map.h"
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
          model_(session, kDispatchChanges, {}) {
        setEmptyText("No time was stolen in the selection.");
        describeCellsWith([this](const HeatArea& cell, std::uint64_t steal) {
            const double share = fractionOf(steal, cell.time.duration());
            return QStringList(QStringLiteral("vCPU %1 lost %2 of that time")
                                   .arg(model_.result().cpuOf(cell))
                                   .arg(toQString(formatPercent(share))));
        });
        connect(this, &HeatMap::windowChanged, this, [this] { requestGrid(); });
        connect(this, &HeatMap::cellClicked, this, [this](const HeatArea& cell) {
            const Moment place{.range = cell.time, .cpu = model_.result().cpuOf(cell)};
            session_.setMoment(place);
            session_.reveal(place);
        });
        connect(&model_, &SessionModel::updated, this, [this] { setGrid(model_.result().heat); });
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
        setExtent(trace.span.clippedTo(session_.selection().range.value_or(kAllTime)),
                  trace.span.begin, HeatAxis::rows(labels));
        requestGrid();
    }

    void requestGrid() {
        constexpr int kThinnestRow = 4;
        HeatWindow window = visibleWindow();
        window.rows = std::clamp<std::size_t>(height() / kThinnestRow, 1,
                                              std::max<std::size_t>(window.rows, 1));
        if (std::exchange(window_, window) != window) {
            model_.setWork([window](const Scope& scope, const std::stop_token& stop) {
                return stealGrid({scope.profile, scope.selection, stop}, window, stop);
            });
        }
    }

    Session& session_;
    QueryModel<StealGrid> model_;
    std::optional<HeatWindow> window_;
};

} // namespace

QWidget* makeStealMap(Session& session) {
    return new StealMap(session);
}

} // namespace perfscope
