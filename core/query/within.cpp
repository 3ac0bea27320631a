#include "core/query/within.h"

#include "core/store/span_table.h"

#include <list>
#include <mutex>

namespace perfscope {
namespace {

void unite(std::vector<TimeRange>& ranges, TimeSet& times) {
    if (!std::ranges::is_sorted(ranges, {}, &TimeRange::begin)) {
        std::ranges::sort(ranges, {}, &TimeRange::begin);
    }
    for (const TimeRange range : ranges) {
        times.add(range);
    }
}

SpanWindows findWindows(const Profile& profile, const std::string& filter,
                        const std::stop_token& stop) {
    const TaskTable& tasks = profile.trace->tasks;
    const SpanTable& table = *findSpanTable(*profile.trace, kSpansTable);
    SpanWindows windows{selectRows(profile, table, {.filter = filter}, stop)};
    IdVector<ThreadId, std::vector<TimeRange>> ofThreads(tasks.threads.size());
    std::vector<std::vector<TimeRange>> ofCpus;
    table.forEachOf(windows.rows, stop, [&](RowIndex, const Span& span) {
        if (span.task != kNoTask && !tasks.isIdle(span.task)) {
            ofThreads[tasks.tasks[span.task].thread].push_back(span.range());
        } else if (span.cpu != kNoCpu) {
            ofCpus.resize(std::max<std::size_t>(ofCpus.size(), span.cpu + 1));
            ofCpus[span.cpu].push_back(span.range());
        }
    });
    windows.threads.resize(ofThreads.size());
    windows.cpus.resize(ofCpus.size());
    for (const ThreadId thread : ofThreads.ids()) {
        unite(ofThreads[thread], windows.threads[thread]);
    }
    for (std::size_t cpu = 0; cpu < ofCpus.size(); ++cpu) {
        unite(ofCpus[cpu], windows.cpus[cpu]);
    }
    return windows;
}

} // namespace

std::shared_ptr<const SpanWindows> windowsOf(const Profile& profile, const Selection& selection,
                                             const std::stop_token& stop) {
    if (selection.within.empty()) {
        return nullptr;
    }
    // The selection, its baseline, and the one span that the Spans tab explains.
    constexpr std::size_t kMostRemembered = 3;
    struct Remembered {
        std::weak_ptr<const Names> names;
        std::string filter;
        std::shared_ptr<const SpanWindows> windows;
    };
    static std::mutex mutex;
    static std::list<Remembered> remembered;
    std::unique_lock lock(mutex);
    const auto found = std::ranges::find_if(remembered, [&](const Remembered& each) {
        return each.filter == selection.within && each.names.lock() == profile.names;
    });
    if (found != remembered.end()) {
        remembered.splice(remembered.begin(), remembered, found);
        return found->windows;
    }
    lock.unlock();
    auto windows =
        std::make_shared<const SpanWindows>(findWindows(profile, selection.within, stop));
    lock.lock();
    remembered.push_front({profile.names, selection.within, windows});
    remembered.resize(std::min(remembered.size(), kMostRemembered));
    return windows;
}

std::optional<std::size_t> spanCountOf(const Profile& profile, const Selection& selection,
                                       const std::stop_token& stop) {
    const std::shared_ptr<const SpanWindows> windows = windowsOf(profile, selection, stop);
    if (!windows) {
        return std::nullopt;
    }
    const Table& spans = *profile.trace->findTable(kSpansTable);
    return selection.range
               ? selectAmong(profile, spans, windows->rows, {.range = selection.range}, stop).size()
               : windows->rows.size();
}

} // namespace perfscope
