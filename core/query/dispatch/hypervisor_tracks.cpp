// The tracks that show when the hypervisor ran each vCPU, and when it took it away.

#include "core/base/registry.h"
#include "core/query/dispatch/dispatch_selection.h"
#include "core/query/dispatch/dispatch_tables.h"
#include "core/query/dispatch/vcpu_phases.h"
#include "core/query/timeline/ruler.h"
#include "core/query/timeline/span_tracks.h"

#include <iterator>

namespace perfscope {
namespace {

/// Steal is told apart by one kind of reason.
class HypervisorTracks : public SpanTracks {
public:
    HypervisorTracks(const DispatchLog& log, ReasonKind kind, const std::stop_token& stop)
        : log_(log), phases_(log, kind), indexes_(log.cpus.size()) {
        // A shorter log is indexed when it is first painted, in a fraction of a millisecond.
        constexpr std::size_t kLongestLazyLog = 10'000;
        parallelFor(indexes_.size(), [&](std::size_t cpu) {
            throwIfStopped(stop);
            if (log.cpus[cpu].entries.size() > kLongestLazyLog) {
                phasesOf(static_cast<CpuNumber>(cpu));
            }
        });
        std::ranges::transform(loggedCpus(log), std::back_inserter(tracks), TrackKey::ofCpu);
        smoothsShares = true;
        addCategories();
    }

    const SpanIndex& spansOf(TrackLevel track) const override { return phasesOf(track.cpu()); }

    std::vector<SpanSlice> slicesOf(const Profile& /*profile*/, TrackLevel track,
                                    std::size_t position, int /*pixels*/) const override {
        constexpr double kReadyPaleness = 0.45;
        const auto [range, number] = phasesOf(track.cpu())[position];
        const SpanCategory& category = categories[number];
        if (position % VcpuPhases::kPerEntry != VcpuPhases::Steal) {
            return {{range,
                     category.tint,
                     category.isLost ? "" : category.name,
                     {.lost = category.isLost}}};
        }
        const Nanoseconds queued =
            phasesOf(track.cpu()).intervals().queuedFrom(position / VcpuPhases::kPerEntry);
        return {{{range.begin, queued}, category.tint->paled(kReadyPaleness), "ready"},
                {{queued, range.end}, category.tint, "queued: " + reasonOf(number)}};
    }

    SpanDetails describe(const Profile& profile, TrackLevel track,
                         std::size_t phase) const override {
        const CpuNumber cpu = track.cpu();
        if (phase % VcpuPhases::kPerEntry == VcpuPhases::AfterSteal) {
            const auto [range, number] = phasesOf(cpu)[phase];
            return {{},
                    categories[number].name,
                    {{"For", formatDuration(range.duration())},
                     {"Meaning", categories[number].meaning}},
                    range};
        }
        const Trace& trace = *profile.trace;
        const std::size_t position = phase / VcpuPhases::kPerEntry;
        const DispatchEntry& entry = log_.cpus[cpu].entries[position];
        SpanDetails details{
            {log_.sampleOf(cpu, position), Moment{.range = log_.absenceOf(entry), .cpu = cpu}},
            formatDuration(log_.stealOf(entry).duration()) + " stolen",
            {{"Task",
              stolenFromLabel(trace.tasks, threadOfEntry(trace.tasks, log_, cpu, position))},
             {"Stopped at", TimeAxis{trace.span.begin}.position(entry.time, 1)},
             {"Stopped by", reasonName(ReasonKind::Preempt, entry.preemptReason)}},
            log_.absenceOf(entry)};
        for (const DispatchInterval& interval : kDispatchIntervals) {
            details.rows.push_back({std::string(interval.title),
                                    formatDuration(log_.clock->duration(entry.*interval.ticks))});
        }
        details.rows.push_back(
            {"Resumed by", reasonName(ReasonKind::Dispatch, entry.dispatchReason)});
        details.rows.push_back({"On processor", std::to_string(entry.processor)});
        return details;
    }

private:
    const IntervalIndex<VcpuPhases>& phasesOf(CpuNumber cpu) const {
        if (indexes_[cpu].size() == 0) {
            indexes_[cpu] = {VcpuPhases(log_, cpu, phases_), phases_.size()};
        }
        return indexes_[cpu];
    }

    std::string reasonOf(std::size_t category) const {
        const bool standsForMore =
            phases_.hasMoreReasons() && category + 1 == phases_.reasons().size();
        return standsForMore ? "other codes"
                             : reasonName(phases_.kind(), phases_.reasons()[category]);
    }

    void addCategories() {
        constexpr double kRunningPaleness = 0.62;
        constexpr double kCededPaleness = 0.5;
        const ReasonKind kind = phases_.kind();
        std::vector<SpanCategory> reasons;
        for (const ReasonCode reason : phases_.reasons()) {
            reasons.push_back({reasonOf(reasons.size()), tintOfReason(kind, reason),
                               std::string(reasonMeaning(kind, reason))});
            categories.push_back({"stolen: " + reasons.back().name, reasons.back().tint});
        }
        const bool isWhole = log_.logsEveryAbsence;
        // In the order of PhaseCategories::Plain.
        categories.insert(
            categories.end(),
            {{"waiting", Tint(),
              "Stopped and not runnable, as for a lock's holder or for a page. Not steal."},
             {isWhole ? "running" : "running or not logged", Tint{Tint::Good, 0, kRunningPaleness},
              isWhole ? "The vCPU had a physical processor."
                      : "Only some kinds of absence were logged; dtl_all logs all."},
             {"ceded", Tint{Tint::Grid, 0, kCededPaleness},
              "The vCPU was idle and had given its processor back. Not steal."},
             {"entries lost", Tint{Tint::Background},
              "Entries were probably lost here, so what the vCPU did is unknown.", true}});
        using enum PhaseCategories::Plain;
        for (const auto plain : {Running, Ceded, Waiting, Lost}) {
            if (phases_.occurs(plain)) {
                legend.push_back(categories[phases_.of(plain)]);
            }
        }
        legend.push_back({kind == ReasonKind::Preempt ? "stolen after:" : "stolen until:",
                          {},
                          "Steal is coloured by its preempt reason, or by its dispatch reason: "
                          "choose in the Tracks menu. Its ready part is paler than its queued "
                          "part. Zoomed out, its height is its share."});
        legend.append_range(reasons);
    }

    const DispatchLog& log_;
    PhaseCategories phases_;
    mutable std::vector<IntervalIndex<VcpuPhases>> indexes_;
};

template <ReasonKind Kind>
std::unique_ptr<SpanTracks> makeHypervisorTracks(const Trace& trace, const std::stop_token& stop) {
    const DispatchLog* log = timedDispatchLog(trace);
    return log == nullptr ? nullptr : std::make_unique<HypervisorTracks>(*log, Kind, stop);
}

const Registration<SpanTrackType> kHypervisorTracks(
    {.rank = 10,
     .title = "hypervisor",
     .make = makeHypervisorTracks<ReasonKind::Preempt>,
     .makeVariant = makeHypervisorTracks<ReasonKind::Dispatch>,
     .variantTitle = "Colour steal by &dispatch reason"});

} // namespace

} // namespace perfscope
