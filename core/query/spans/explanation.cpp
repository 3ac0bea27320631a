#include "core/query/spans/explanation.h"

#include "core/decoders/pairs/time_use.h"
#include "core/decoders/scheduling/waker.h"
#include "core/query/waits/wait_description.h"
#include "core/query/waits/wait_places.h"
#include "core/store/cpu_event.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <ranges>

namespace perfscope {
namespace {

constexpr std::size_t kMostWakersFollowed = 3;
/// Of one explanation's parts, only this many have their wakers looked into.
constexpr std::size_t kMostPartsFollowed = 8;
constexpr std::size_t kMostRunningParts = 4;

constexpr std::size_t kFunctionsShown = 3;

std::string shortSiteLabel(const Profile& profile, WaitSite site,
                           std::size_t most = kFunctionsShown) {
    if (site.functions.size() > most) {
        site.functions.erase(site.functions.begin() + static_cast<std::ptrdiff_t>(most),
                             site.functions.end());
    }
    return siteLabel(profile, site);
}

std::string lowerFirst(std::string text) {
    text.front() = absl::ascii_tolower(text.front());
    return text;
}

std::string placedUse(TimeUse use, const std::string& place) {
    constexpr std::array<std::string_view, kTimeUseCount> kLinks{"",     " in ", ", ",
                                                                 " in ", " on ", " by "};
    if (place.empty()) {
        return std::string(titleOfUse(use));
    }
    return fmt::format("{}{}{}", use == TimeUse::Unknown ? "In " : titleOfUse(use),
                       kLinks[indexOf(use)], place);
}

RowSet runningSamplesIn(const Profile& profile, TimeRange reach, const std::stop_token& stop) {
    const std::optional<EventId> event = defaultEvent(*profile.trace);
    return event && profilesTheCpu(profile.trace->events[*event])
               ? selectSamples(profile, {.event = event, .range = reach}, stop)
               : RowSet();
}

} // namespace

/// Gathers stretches into parts.
class Explainer::Parts {
public:
    Parts(const Explainer& explainer, std::size_t depth)
        : explainer_(explainer),
          profile_(explainer.profile_),
          trace_(*profile_.trace),
          depth_(depth) {}

    void add(ThreadId thread, const Stretch& stretch) {
        const ThreadTime time{thread, stretch.range};
        switch (stretch.use) {
        case TimeUse::Running:
            addSampled(count({stretch.use}, time), time);
            break;
        case TimeUse::Runnable:
            addRunnable(time, *stretch.state);
            break;
        case TimeUse::Blocked:
            addBlocked(time, *stretch.state);
            break;
        case TimeUse::Stolen:
            addStolen(time, *stretch.state);
            break;
        case TimeUse::Interrupted:
            count({stretch.use, interruptLabel(trace_, stretch.interrupt, stretch.name)}, time);
            // A timer takes its samples in an interrupt, but of the code that was running.
            if (stretch.interrupt == PairKind::Irq) {
                addSampled(count({TimeUse::Running}, {thread}), time);
            }
            break;
        case TimeUse::Unknown:
            addUnknown(time);
        }
    }

    Explanation finish() {
        std::vector<Gathered*> all;
        all.reserve(parts_.size());
        for (auto& [key, gathered] : parts_) {
            all.push_back(&gathered);
        }
        std::ranges::stable_sort(all, std::greater(),
                                 [](const Gathered* each) { return each->part.time; });
        Explanation whole;
        for (std::size_t rank = 0; rank < all.size(); ++rank) {
            Gathered& gathered = *all[rank];
            if (!gathered.wakerTimes.empty() && depth_ < kMostWakersFollowed &&
                rank < (depth_ == 0 ? kMostPartsFollowed : 1)) {
                addWhatWakerDid(gathered);
            }
            shareAmongFunctions(gathered, whole.parts);
        }
        std::ranges::stable_sort(whole.parts, std::greater(), &TimePart::time);
        return whole;
    }

private:
    /// A part's use, place and cause.
    struct Key {
        TimeUse use{};
        std::string where;
        std::string cause;

        auto operator<=>(const Key&) const = default;
    };
    struct Gathered {
        TimePart part;
        std::map<StackId, std::size_t> samplesByStack;
        /// The same times as its stretches, on the thread that ended them.
        std::vector<ThreadTime> wakerTimes;
        SampleIndex wakeup = kNoSample;
    };

    const ThreadStates& statesOf(ThreadId thread) const {
        return trace_.decoded.schedule->threads[thread];
    }

    Gathered& count(const Key& key, ThreadTime time) {
        Gathered& gathered =
            parts_
                .try_emplace(key,
                             Gathered{{key.use, 0, key.where, key.cause, {}, key.where, key.cause}})
                .first->second;
        TimePart& part = gathered.part;
        part.time += time.range.duration();
        part.longest = time.range.duration() > part.longest.range.duration() ? time : part.longest;
        return gathered;
    }

    void addSampled(Gathered& gathered, ThreadTime time) const {
        const std::span<const SampleIndex> own =
            explainer_.samples_.samplesOf(TrackKey::ofThread(time.thread));
        for (const SampleIndex sample : samplesWithin(trace_.samples, own, time.range)) {
            ++gathered.samplesByStack[trace_.samples.stack[sample]];
        }
    }

    /// By the stack with which the thread stopped, and the system call that it was in. Also gives
    /// the innermost function alone.
    std::pair<std::string, std::string> placeOf(const Wait& wait) {
        const StackId stack = wait.cause ? trace_.samples.stack[*wait.cause] : kEmptyStack;
        const auto [site, isNew] = sites_.try_emplace(stack);
        if (isNew && trace_.stacks[stack].size() > 1) {
            site->second = {shortSiteLabel(profile_, siteOf(profile_, stack)),
                            shortSiteLabel(profile_, siteOf(profile_, stack), 1)};
        }
        const auto& [label, function] = site->second;
        const PairedTrack* calls = findPairedTrack(trace_, PairKind::Syscall, indexOf(wait.thread));
        const auto position =
            calls != nullptr ? calls->innermostAt(wait.range.begin) : std::nullopt;
        if (!position || nameOfCall(*calls, *position) == function) {
            return site->second;
        }
        const std::string& call = nameOfCall(*calls, *position);
        return label.empty() ? std::pair(call, call)
                             : std::pair(call + " ← " + label, function + " (" + call + ")");
    }

    const std::string& nameOfCall(const PairedTrack& calls, std::size_t position) const {
        return trace_.decoded.pairs->sets[PairKind::Syscall].names[calls.spans[position].name];
    }

    void addBlocked(ThreadTime time, std::size_t state) {
        const Wait wait = waitOfSpan(statesOf(time.thread), time.thread, state);
        std::string cause = wait.wakeup ? "woken by " + wakerLabel(trace_, wait) : "";
        if (!wait.wakeup && !wait.doubts.openEnd) {
            cause = "no wake-up was recorded, so this includes any wait for a CPU";
        }
        const auto [where, function] = placeOf(wait);
        Gathered& gathered = count({TimeUse::Blocked, where, cause}, time);
        gathered.part.function = function;
        gathered.part.shortCause = wait.wakeup ? "for " + wakerLabel(trace_, wait) : "";
        if (const std::optional<ThreadId> waker = wakerOf(trace_, wait)) {
            gathered.wakerTimes.push_back({*waker, time.range});
            gathered.wakeup = wait.wakeup->sample;
        }
    }

    /// A preempted thread waits on the CPU that it left, and a woken one on the CPU that it gets.
    void addRunnable(ThreadTime time, std::size_t state) {
        const ThreadStates& states = statesOf(time.thread);
        const bool isPreempted = states[state].state == ThreadState::Preempted;
        const bool runsNext =
            state + 1 < states.size() && states[state + 1].state == ThreadState::Running;
        const CpuNumber cpu =
            isPreempted ? states[state].cpu : (runsNext ? states[state + 1].cpu : kNoCpu);
        const auto addHeld = [&](TimeRange range, TaskId holder) {
            if (range.duration() > 0) {
                count({TimeUse::Runnable, isPreempted ? "preempted" : "after a wake-up",
                       holderLabel(cpu, holder)},
                      {time.thread, range})
                    .part.function.clear();
            }
        };
        const CpuRuns* runs = trace_.decoded.schedule->runsOf(cpu);
        Nanoseconds reached = time.range.begin;
        for (std::size_t run = runs != nullptr ? runs->firstFrom(reached) : 0;
             runs != nullptr && run < runs->size() && (*runs)[run].begin < time.range.end; ++run) {
            const TimeRange held = runs->rangeOf(run).clippedTo(time.range);
            addHeld({reached, held.begin}, kNoTask);
            addHeld(held, (*runs)[run].task);
            reached = held.end;
        }
        addHeld({reached, time.range.end}, kNoTask);
    }

    std::string holderLabel(CpuNumber cpu, TaskId holder) const {
        if (cpu == kNoCpu || holder == kNoTask) {
            return cpu == kNoCpu
                       ? ""
                       : fmt::format("CPU {} was idle, or held by a task that was not recorded",
                                     cpu);
        }
        return trace_.tasks.isIdle(holder)
                   ? fmt::format("CPU {} was idle, and waking up", cpu)
                   : fmt::format("CPU {} was held by {}", cpu,
                                 trace_.tasks.label(trace_.tasks.tasks[holder].thread));
    }

    void addStolen(ThreadTime time, std::size_t state) {
        const StateSpan& span = statesOf(time.thread)[state];
        const Field& reason = *trace_.fields.find("dtl.preempt_reason");
        count({TimeUse::Stolen, fmt::format("vCPU {}", span.cpu),
               "stopped by " + reason.plain(profile_, *reason.valueOf(profile_, span.cause))},
              time);
    }

    /// System calls and samples still say something of it.
    void addUnknown(ThreadTime time) {
        const auto addIn = [&](TimeRange range, const std::string& call) {
            if (range.duration() > 0) {
                Gathered& gathered = count({TimeUse::Unknown, call}, {time.thread, range});
                addSampled(gathered, {time.thread, call.empty() ? range : TimeRange()});
            }
        };
        const PairedTrack* calls = findPairedTrack(trace_, PairKind::Syscall, indexOf(time.thread));
        Nanoseconds reached = time.range.begin;
        for (std::size_t call = calls != nullptr ? calls->firstAround(reached) : 0;
             calls != nullptr && call < calls->spans.size() &&
             calls->rangeOf(call).begin < time.range.end;
             call = calls->after(call)) {
            const TimeRange inside = calls->rangeOf(call).clippedTo({reached, time.range.end});
            addIn({reached, inside.begin}, {});
            addIn(inside, nameOfCall(*calls, call));
            reached = inside.end;
        }
        addIn({reached, time.range.end}, {});
    }

    void addWhatWakerDid(Gathered& gathered) const {
        const Explanation waker = explainer_.explain(gathered.wakerTimes, depth_ + 1);
        TimePart most = waker.parts.front();
        if (most.where.empty() && (most.use == TimeUse::Unknown || most.use == TimeUse::Running)) {
            const StackId stack = trace_.samples.stack[gathered.wakeup];
            const std::string site = trace_.stacks[stack].size() > 1
                                         ? shortSiteLabel(profile_, siteOf(profile_, stack))
                                         : "";
            gathered.part.cause += (site.empty() ? "" : " in " + site) +
                                   (most.use == TimeUse::Running ? ", which was running" : "");
            return;
        }
        most.cause = most.use == TimeUse::Running ? "" : most.cause;
        gathered.part.cause += fmt::format(", which spent {} of that time {}",
                                           formatPercent(fractionOf(most.time, waker.total())),
                                           lowerFirst(most.describe()));
        gathered.part.shortCause += " " + lowerFirst(most.summarize());
    }

    /// The most sampled first. A function is told apart by its callers if one of them dominates.
    std::vector<std::pair<WaitSite, std::size_t>> rankSites(const Gathered& gathered) const {
        using Functions = std::vector<FunctionId>;
        std::map<Functions, std::map<Functions, std::size_t>> byInnermost;
        for (const auto& [stack, count] : gathered.samplesByStack) {
            const Functions all = siteOf(profile_, stack).functions;
            const auto first = [&](std::size_t most) {
                return Functions(all.data(), all.data() + std::min(all.size(), most));
            };
            byInnermost[first(1)][first(kFunctionsShown)] += count;
        }
        std::vector<std::pair<WaitSite, std::size_t>> ranked;
        for (const auto& [innermost, paths] : byInnermost) {
            const auto counts = paths | std::views::values;
            const std::size_t total = std::reduce(counts.begin(), counts.end());
            if (2 * std::ranges::max(counts) < total) {
                ranked.push_back({{innermost}, total});
                continue;
            }
            for (const auto& [path, count] : paths) {
                ranked.push_back({{path}, count});
            }
        }
        std::ranges::stable_sort(ranked, std::greater(),
                                 [](const auto& each) { return each.second; });
        return ranked;
    }

    /// Running time is known as a whole, and its samples say which functions had it.
    void shareAmongFunctions(const Gathered& gathered, std::vector<TimePart>& parts) const {
        const std::vector<std::pair<WaitSite, std::size_t>> ranked = rankSites(gathered);
        const auto counts = ranked | std::views::values;
        const std::size_t total = std::reduce(counts.begin(), counts.end());
        TimePart rest = gathered.part;
        if (rest.use == TimeUse::Unknown && total > 0) {
            rest.cause = rest.shortCause = fmt::format(
                "{} of its {} in {}", ranked.front().second, formatCount(total, "sample"),
                shortSiteLabel(profile_, ranked.front().first));
        }
        for (std::size_t rank = 0;
             rest.use == TimeUse::Running && rank < std::min(ranked.size(), kMostRunningParts);
             ++rank) {
            const auto& [site, count] = ranked[rank];
            const Nanoseconds share = __uint128_t{gathered.part.time} * count / total;
            parts.push_back(
                {rest.use, rank + 1 == ranked.size() ? rest.time : share,
                 shortSiteLabel(profile_, site),
                 fmt::format("{} of {}", formatCount(count), formatCount(total, "sample")),
                 rest.longest, shortSiteLabel(profile_, site, 1)});
            rest.time -= parts.back().time;
            rest.where = rest.function = "other functions";
        }
        if (rest.time > 0) {
            parts.push_back(rest);
        }
    }

    const Explainer& explainer_;
    const Profile& profile_;
    const Trace& trace_;
    std::size_t depth_;
    std::map<Key, Gathered> parts_;
    absl::flat_hash_map<StackId, std::pair<std::string, std::string>> sites_;
};

std::string_view titleOfUse(TimeUse use) {
    constexpr std::array<std::string_view, kTimeUseCount> kTitles{
        "Unknown", "Running", "Waiting for a CPU", "Blocked", "Stolen", "Interrupted"};
    return kTitles[indexOf(use)];
}

std::string TimePart::describe() const {
    return placedUse(use, where) + (cause.empty() ? "" : ": " + cause);
}

std::string TimePart::summarize() const {
    return placedUse(use, function) +
           (shortCause.empty() ? "" : (use == TimeUse::Blocked ? ", " : ": ") + shortCause);
}

Nanoseconds Explanation::total() const {
    return std::transform_reduce(parts.begin(), parts.end(), Nanoseconds{0}, std::plus(),
                                 std::mem_fn(&TimePart::time));
}

Nanoseconds Explanation::timeOf(TimeUse use) const {
    return std::transform_reduce(
        parts.begin(), parts.end(), Nanoseconds{0}, std::plus(),
        [use](const TimePart& part) { return part.use == use ? part.time : 0; });
}

std::string Explanation::describeUses() const {
    std::vector<TimeUse> uses;
    for (const TimePart& part : parts) {
        if (!std::ranges::contains(uses, part.use)) {
            uses.push_back(part.use);
        }
    }
    std::ranges::stable_sort(uses, std::greater(), [this](TimeUse use) { return timeOf(use); });
    std::vector<std::string> texts(uses.size());
    std::ranges::transform(uses, texts.begin(), [this](TimeUse use) {
        return formatDuration(timeOf(use)) + " " + lowerFirst(std::string(titleOfUse(use)));
    });
    return fmt::to_string(fmt::join(texts, ", "));
}

Explainer::Explainer(Profile profile, TimeRange reach, std::stop_token stop)
    : profile_(std::move(profile)),
      stop_(std::move(stop)),
      samples_(*profile_.trace, runningSamplesIn(profile_, reach, stop_), stop_) {}

Explanation Explainer::explain(std::span<const ThreadTime> times, std::size_t depth) const {
    Parts parts(*this, depth);
    for (const ThreadTime& time : times) {
        forEachStretch(*profile_.trace, time.thread, time.range, [&](const Stretch& stretch) {
            throwIfStopped(stop_);
            parts.add(time.thread, stretch);
        });
    }
    return parts.finish();
}

std::string adviceOnExplaining(const Trace& trace) {
    const Schedule* schedule = trace.decoded.schedule.get();
    if (schedule == nullptr || !schedule->sources.hasSwitches()) {
        return "To see whether it ran or waited, and for whom, also record with -g --switch-events "
               "-e cpu-clock,sched:sched_switch,sched:sched_waking.";
    }
    if (!schedule->sources.wakeups) {
        return "To see who ended each wait, also record -e sched:sched_waking.";
    }
    return std::ranges::any_of(trace.events, profilesTheCpu)
               ? ""
               : "To see which code ran, also record -e cpu-clock.";
}

} // namespace perfscope
