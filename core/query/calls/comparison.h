// How costs differ from those of a baseline.
#pragma once

#include "core/query/calls/call_costs.h"

#include <string>
#include <vector>

namespace perfscope {

/// Shares suit recordings of different length; absolute costs suit two runs of the same work.
enum class CompareBy { Share, Absolute };

struct CostChange {
    /// Shares from 0 to 1, or amounts in `unit`.
    double now = 0;
    double before = 0;
    CompareBy by = CompareBy::Share;
    Unit unit = Unit::Count;

    double difference() const { return now - before; }
    /// From -1 for what vanished, through 0, to 1 for what is new; 0.5 for twice the cost.
    double strength() const;
    /// Orders changes: the size of the difference, with an edge for a share that rose.
    double importance() const;
    /// "+12.3 pp" (percentage points), "−4.10 ms"
    std::string differenceText() const;
    /// "×2.01", "new", "vanished"; empty when there was and is no cost.
    std::string ratioText() const;
    /// Both of these.
    std::string describe() const;
};

/// `costs` must have a baseline.
CostChange compareCosts(const CallCosts& costs, std::uint64_t now, std::uint64_t before,
                        CompareBy by);

struct FunctionChange {
    Label label{};
    std::uint64_t self = 0;
    std::uint64_t total = 0;
    std::uint64_t baselineSelf = 0;
    std::uint64_t baselineTotal = 0;
};

/// Every function with a cost on either side, the one whose own cost changed most first.
std::vector<FunctionChange> changedFunctions(const std::shared_ptr<const CallCosts>& costs,
                                             CompareBy by, const std::stop_token& stop = {});

} // namespace perfscope
