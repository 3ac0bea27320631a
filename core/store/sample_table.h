// The columns that every sample has, indexed by SampleIndex.
#pragma once

#include "core/base/column.h"
#include "core/base/ids.h"

#include <algorithm>

namespace perfscope {

/// In time order, and in file order within one time. Samples with kNoTime come last.
struct SampleTable {
    /// In a trace without timestamps, the sample's position in the file.
    Column<Nanoseconds> time;
    Column<EventId> event;
    /// Where the sample lies in its event's own columns.
    Column<EventRow> row;
    Column<CpuNumber> cpu;
    Column<TaskId> task;
    /// The best stack known. Its leaf is the ip; it is empty for a sample without one.
    Column<StackId> stack;

    SampleIndex size() const { return static_cast<SampleIndex>(time.size()); }

    /// The first sample at or after `when`.
    SampleIndex lowerBound(Nanoseconds when) const {
        return static_cast<SampleIndex>(std::ranges::lower_bound(time, when) - time.begin());
    }

    template <typename Visit>
    void forEachColumn(Visit visit) {
        visit(time);
        visit(event);
        visit(row);
        visit(cpu);
        visit(task);
        visit(stack);
    }
};

} // namespace perfscope
