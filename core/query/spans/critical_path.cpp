#include "core/query/spans/critical_path.h"

#include "core/decoders/pairs/time_use.h"
#include "core/decoders/scheduling/wait.h"

namespace perfscope {
namespace {

constexpr std::size_t kMostSteps = 10'000;
constexpr std::size_t kMostWakers = 32;

void followPath(const Trace& trace, ThreadTime time, std::size_t depth,
                std::vector<PathStep>& steps) {
    forEachStretch(trace, time.thread, time.range, [&](const Stretch& stretch) {
        if (steps.size() >= kMostSteps) {
            return;
        }
        const std::optional<ThreadId> waker =
            stretch.use == TimeUse::Blocked && depth < kMostWakers
                ? wakerOf(trace, waitOfSpan(trace.decoded.schedule->threads[time.thread],
                                            time.thread, *stretch.state))
                : std::nullopt;
        if (waker && *waker != time.thread) {
            // Until the waker was there, the thread's own wait is all that can be said.
            const Nanoseconds born = std::clamp(trace.tasks.threads[*waker].started.value_or(0),
                                                stretch.range.begin, stretch.range.end);
            if (born > stretch.range.begin) {
                steps.push_back({{time.thread, {stretch.range.begin, born}}, stretch.use});
            }
            followPath(trace, {*waker, {born, stretch.range.end}}, depth + 1, steps);
        } else if (!steps.empty() && steps.back().thread == time.thread &&
                   steps.back().use == stretch.use) {
            steps.back().range.end = stretch.range.end;
        } else {
            steps.push_back({{time.thread, stretch.range}, stretch.use});
        }
    });
}

} // namespace

std::vector<PathStep> criticalPath(const Trace& trace, ThreadTime time) {
    std::vector<PathStep> steps;
    followPath(trace, time, 0, steps);
    return steps;
}

} // namespace perfscope
