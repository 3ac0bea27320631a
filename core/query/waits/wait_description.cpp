#include "core/query/waits/wait_description.h"

#include "core/decoders/scheduling/waker.h"
#include "core/query/colors/palette.h"
#include "core/query/describe.h"
#include "core/query/waits/wait_places.h"
#include "core/query/weighting.h"

#include <fmt/format.h>

#include <array>

namespace perfscope {
namespace {

void addStackSection(const Profile& profile, SampleIndex sample, std::string title,
                     std::vector<DetailSection>& sections) {
    if (profile.trace->stacks[profile.trace->samples.stack[sample]].size() > 1) {
        sections.push_back(describeStack(profile, profile.trace->samples.stack[sample]));
        sections.back().title = std::move(title);
    }
}

DetailSection describeChain(const Trace& trace, std::span<const Wait> chain) {
    DetailSection section{"Chain of wakers", {}};
    for (const Wait& link : chain.subspan(1)) {
        const std::string waker = wakerLabel(trace, link);
        section.rows.push_back(
            {trace.tasks.label(link.thread),
             fmt::format("waited {}{}{}", describeLength(link.range.duration(), link.doubts),
                         waker.empty() ? "" : " for ", waker),
             {}});
    }
    return section;
}

} // namespace

std::string_view stateExplanation(ThreadState state) {
    static constexpr std::array<std::string_view, kThreadStateCount> kExplanations{
        "On a CPU.",
        "On a virtual CPU that the hypervisor had taken away.",
        "Runnable: it was taken off its CPU while it still had work.",
        "Runnable: it was woken, and waited for a CPU.",
        "Waiting for an event, such as a lock, a timer or a socket (state S or I).",
        "Waiting in the kernel, usually for a disk or a kernel lock (state D).",
        "Stopped by a signal or a debugger (state T or t).",
        "Sleeping or uninterruptible; the trace does not say which.",
        "The trace does not say what the thread did."};
    return kExplanations[indexOf(state)];
}

Tint tintOfState(ThreadState state) {
    constexpr double kPale = 0.45;
    constexpr double kFaint = 0.64;
    static constexpr std::array<Tint, kThreadStateCount> kTints{
        {{Tint::Good},
         {Tint::Category, kCategoryOfCostKind[indexOf(CostKind::Stolen)]},
         {Tint::Warning},
         {Tint::Warning, 0, kPale},
         {Tint::Accent, 0, kFaint},
         {Tint::Bad},
         {Tint::Muted},
         {Tint::Accent, 0, kFaint},
         {Tint::Neutral, 0, kFaint}}};
    return kTints[indexOf(state)];
}

std::string describeLength(Nanoseconds length, SpanDoubts doubts) {
    return (doubts.isOpen() ? "at least " : "") + formatDuration(length);
}

std::string_view describeDoubts(SpanDoubts doubts) {
    if (doubts.lost) {
        return "Records were lost during it";
    }
    if (doubts.openBegin) {
        return doubts.openEnd ? "Neither end was recorded" : "Its beginning was not recorded";
    }
    return doubts.openEnd ? "Its end was not recorded" : "";
}

std::string wakerLabel(const Trace& trace, const Wait& wait) {
    if (!wait.wakeup) {
        return {};
    }
    if (const std::optional<Waker> waker = findWaker(trace, wait);
        waker && waker->kind != Waker::Kind::UnnamedInterrupt) {
        return waker->label(trace);
    }
    const CpuNumber cpu = trace.samples.cpu[wait.wakeup->sample];
    return fmt::format("{}{}", wait.wakeup->byInterrupt ? "an interrupt" : "the kernel",
                       cpu == kNoCpu ? "" : fmt::format(" on CPU {}", cpu));
}

std::vector<DetailRow> summarizeWait(const Profile& profile, const Wait& wait) {
    const Trace& trace = *profile.trace;
    std::vector<DetailRow> rows{
        {"Thread", trace.tasks.label(wait.thread), {}},
        {"Off CPU for", describeLength(wait.range.duration(), wait.doubts),
         std::string(describeDoubts(wait.doubts))},
    };
    const Nanoseconds woken = wait.wakeup ? wait.wakeup->time : wait.range.end;
    rows.push_back({std::string(stateName(wait.state)), formatDuration(woken - wait.range.begin),
                    std::string(stateExplanation(wait.state))});
    if (woken == wait.range.begin && wait.state == ThreadState::Queued) {
        rows.pop_back();
    }
    if (woken < wait.range.end) {
        rows.push_back({"Queued", formatDuration(wait.range.end - woken),
                        std::string(stateExplanation(ThreadState::Queued))});
    }
    if (wait.cause) {
        constexpr std::size_t kFunctionsShown = 3;
        WaitSite site = siteOf(profile, trace.samples.stack[*wait.cause]);
        site.functions.resize(std::min(site.functions.size(), kFunctionsShown));
        if (!site.functions.empty()) {
            rows.push_back({"In", siteLabel(profile, site), {}});
        }
    }
    if (wait.wakeup) {
        rows.push_back({"Woken by", wakerLabel(trace, wait), {}});
    } else if (isBlocked(wait.state) && !wait.doubts.openEnd) {
        rows.push_back({"Woken by", "not recorded",
                        trace.decoded.schedule->sources.wakeups
                            ? "The trace has no wake-up within this wait."
                            : "Add -e sched:sched_waking to the recording."});
    }
    return rows;
}

std::vector<DetailSection> describeWait(const Profile& profile, const Wait& wait) {
    std::vector<DetailSection> sections{{"Wait", summarizeWait(profile, wait)}};
    sections.front().rows.push_back({"From", formatTimestamp(wait.range.begin) + " s", {}});
    if (const std::vector<Wait> chain = chainOfWakers(*profile.trace, wait); chain.size() > 1) {
        sections.push_back(describeChain(*profile.trace, chain));
    }
    if (wait.cause) {
        addStackSection(profile, *wait.cause, "Blocking stack", sections);
    }
    if (wait.wakeup) {
        addStackSection(profile, wait.wakeup->sample, "Stack of the wake-up", sections);
    }
    return sections;
}

} // namespace perfscope
