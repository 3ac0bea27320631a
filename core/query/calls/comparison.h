// How costs differ from those of a baseline.
#pragma once

#include "core/query/calls/call_costs.h"
#include "core/query/results/result_table.h"
#include "core/query/scope.h"

#include <string>
#include <vector>

namespace perfscope {

struct CostChange {
    /// Shares from 0 to 1, or amounts in `unit`.
    double now = 0;
    double before = 0;
    CompareBy by = CompareBy::Share;
    Unit unit = Unit::Count;

    double difference() const { return now - before; }
    /// From -1 for what vanished, through 0, to 1 for what is new; 0.5 for twice the cost.
    double strength() const;
    /// Orders changes: the size of the difference, without the noise of division.
    double importance() const;
    /// "+12.3 pp" (percentage points), "−4.10 ms"
    std::string differenceText() const;
    /// "×2.01", "new", "vanished"; empty when there was and is no cost.
    std::string ratioText() const;
    /// Both of these.
    std::string describe() const;
};

/// What the amounts of a side with that many spans are divided by.
double divisorOf(CompareBy by, std::optional<std::size_t> spanCount);

/// `costs` must have a baseline.
CostChange compareCosts(const CallCosts& costs, std::uint64_t now, std::uint64_t before,
                        CompareBy by);

/// `look`, with each row's difference; people see its ratio too.
ResultColumn changeColumn(ResultColumn look, CompareBy by,
                          const std::function<CostChange(RowIndex)>& changeOf);

} // namespace perfscope
