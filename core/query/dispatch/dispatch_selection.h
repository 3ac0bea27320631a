// The dispatch entries of a selection, by vCPU, in the order in which they lie in memory.
#pragma once

#include "core/decoders/dtl/dispatch_log.h"
#include "core/query/selection.h"

namespace perfscope {

/// The entries that begin in the selection's range and pass its filter, whatever its event.
class DispatchSelection {
public:
    /// The trace has a timedDispatchLog, and outlives this. Throws as selectSamples does.
    DispatchSelection(const Profile& profile, Selection selection,
                      const std::stop_token& stop = {});

    const Trace& trace() const { return trace_; }
    const DispatchLog& log() const { return log_; }
    /// The part of the trace's span that is selected.
    TimeRange range() const { return range_; }

    /// Calls `visit(entry, position)` in time order, with the position in the vCPU's own log.
    template <typename Visit>
    void forEachOf(std::size_t cpu, Visit visit) const {
        const VcpuLog& vcpu = log_.cpus[cpu];
        const std::size_t end = vcpu.firstFrom(range_.end);
        for (std::size_t position = vcpu.firstFrom(range_.begin); position < end; ++position) {
            if (passes_.empty() || passes_[vcpu.firstRow + position] != 0) {
                visit(vcpu.entries[position], position);
            }
        }
    }

private:
    const Trace& trace_;
    const DispatchLog& log_;
    TimeRange range_;
    /// By row; empty without a filter.
    std::vector<std::uint8_t> passes_;
};

/// The CPUs that have any entry, ascending.
std::vector<CpuNumber> loggedCpus(const DispatchLog& log);

} // namespace perfscope
