// A vCPU's time as a sequence of intervals: waiting, stolen, and running until its next entry.
#pragma once

#include "core/decoders/dtl/dispatch_log.h"
#include "core/query/timeline/interval_index.h"

#include <array>

namespace perfscope {

/// The categories of the intervals: one of steal for each reason that occurs, then these.
class PhaseCategories {
public:
    enum Plain : std::uint8_t { Waiting, Running, Ceded, Lost };
    static constexpr std::size_t kPlainCount = Lost + 1;

    PhaseCategories(const DispatchLog& log, ReasonKind kind);

    ReasonKind kind() const { return kind_; }
    /// By category. Of a great many, the last also stands for all that follow it.
    const std::vector<ReasonCode>& reasons() const { return reasons_; }
    bool hasMoreReasons() const { return hasMoreReasons_; }
    std::size_t size() const { return reasons_.size() + kPlainCount; }
    bool occurs(Plain plain) const { return occurs_[plain]; }

    std::uint32_t of(Plain plain) const {
        return static_cast<std::uint32_t>(reasons_.size()) + plain;
    }
    std::uint32_t ofSteal(const DispatchEntry& entry) const {
        return ofReason_[entry.reason(kind_)];
    }

private:
    ReasonKind kind_;
    std::vector<ReasonCode> reasons_;
    bool hasMoreReasons_ = false;
    std::array<std::uint8_t, kReasonCodeCount> ofReason_{};
    std::array<bool, kPlainCount> occurs_{};
};

/// A view for IntervalIndex, with kPerEntry intervals for each entry. An absence that overlaps the
/// next is cut short, and nothing follows the last: the log does not say what happened then.
class VcpuPhases {
public:
    static constexpr std::size_t kPerEntry = 3;
    enum Phase : std::uint8_t { BeforeSteal, Steal, AfterSteal };

    VcpuPhases() = default;
    VcpuPhases(const DispatchLog& log, CpuNumber cpu, const PhaseCategories& categories)
        : entries_(log.cpus[cpu].entries),
          categories_(&categories),
          nanosecondsPerTick_(static_cast<double>(kNanosecondsPerSecond) /
                              static_cast<double>(log.clock->ticksPerSecond)) {}

    std::size_t size() const { return entries_.size() * kPerEntry; }

    Interval operator[](std::size_t index) const {
        const std::size_t position = index / kPerEntry;
        const DispatchEntry& entry = entries_[position];
        switch (index % kPerEntry) {
        case BeforeSteal:
            return {{entry.time, timeAfter(position, entry.waitingTicks)},
                    categories_->of(entry.preemptReason == kCedeReason ? PhaseCategories::Ceded
                                                                       : PhaseCategories::Waiting)};
        case Steal:
            return {
                {timeAfter(position, entry.waitingTicks), timeAfter(position, entry.absentTicks())},
                categories_->ofSteal(entry)};
        default:
            const Nanoseconds resumed = timeAfter(position, entry.absentTicks());
            const bool isLast = position + 1 == entries_.size();
            const bool isLost = isLast || entries_[position + 1].followsLoss;
            return {{resumed, isLast ? resumed : entries_[position + 1].time},
                    categories_->of(isLost ? PhaseCategories::Lost : PhaseCategories::Running)};
        }
    }

    /// Where an entry's steal turns from ready to queued.
    Nanoseconds queuedFrom(std::size_t position) const {
        const DispatchEntry& entry = entries_[position];
        return timeAfter(position, TimebaseTicks{entry.waitingTicks} + entry.readyTicks);
    }

private:
    /// A product, exact at 512 MHz: a frame has no time for a division at each step.
    Nanoseconds timeAfter(std::size_t position, TimebaseTicks ticks) const {
        const auto length = static_cast<std::int64_t>(
            static_cast<double>(static_cast<std::int64_t>(ticks)) * nanosecondsPerTick_);
        const Nanoseconds time = entries_[position].time + static_cast<Nanoseconds>(length);
        return position + 1 < entries_.size() ? std::min(time, entries_[position + 1].time) : time;
    }

    std::span<const DispatchEntry> entries_;
    const PhaseCategories* categories_ = nullptr;
    double nanosecondsPerTick_ = 0;
};

} // namespace perfscope
