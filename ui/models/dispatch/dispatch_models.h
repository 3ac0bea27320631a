// What the pages of the Dispatch tab show of the selection. Each queries only while it is shown.
#pragma once

#include "core/query/dispatch/interval_distribution.h"
#include "core/query/dispatch/steal_grid.h"
#include "ui/models/dispatch/dispatch_tables.h"
#include "ui/models/session_model.h"

#include <array>

namespace perfscope {

struct DispatchReport {
    DispatchSummary summary;
    /// Which vCPU suffered, when, and which tasks.
    std::string finding;
    /// What the numbers leave out; may be empty.
    std::string caveat;
    /// In the order of the summary's lists.
    ResultTable threads;
    ResultTable cpus;
    ResultTable worst;
};

class DispatchModel : public SessionModel {
    Q_OBJECT

public:
    explicit DispatchModel(Session& session);

    const DispatchReport& report() const { return report_; }

protected:
    void refresh() override;

private:
    DispatchReport report_;
};

class StealMapModel : public SessionModel {
    Q_OBJECT

public:
    explicit StealMapModel(Session& session);

    void setWindow(const HeatWindow& window);
    const StealGrid& grid() const { return grid_; }

protected:
    void refresh() override;

private:
    HeatWindow window_;
    StealGrid grid_;
};

class IntervalsModel : public SessionModel {
    Q_OBJECT

public:
    using Distributions = std::array<IntervalDistribution, kDispatchIntervals.size()>;

    explicit IntervalsModel(Session& session);

    const Distributions& distributions() const { return distributions_; }

protected:
    void refresh() override;

private:
    Distributions distributions_;
};

/// Narrows the filter, and turns to the `vpa-dtl` event, the only one with the `dtl.` fields.
void filterDispatches(Session& session, const std::string& condition);
std::string reasonFilter(ReasonKind kind, ReasonCode reason);

/// Scrolls the timeline to its track, and leaves the time as it is.
void revealVcpu(Session& session, CpuNumber cpu);
/// Makes the entry the current sample, marks its absence, and returns that.
Moment chooseDispatch(Session& session, CpuNumber cpu, std::size_t position);

} // namespace perfscope
