#include "core/query/waits/wait_lengths.h"

#include "core/base/parallel.h"

#include <algorithm>
#include <tuple>

namespace perfscope {
namespace {

bool isListedBefore(const ClippedWait& first, const ClippedWait& second) {
    const auto rank = [](const ClippedWait& entry) {
        return std::tuple(bool{entry.wait.doubts.openBegin}, ~entry.length, entry.wait.range.begin,
                          entry.wait.thread);
    };
    return rank(first) < rank(second);
}

/// `heap` has the wait that would be listed last on top.
void offerWait(std::vector<ClippedWait>& heap, const ClippedWait& entry) {
    if (heap.size() == WaitLengths::kMostListed) {
        if (!isListedBefore(entry, heap.front())) {
            return;
        }
        std::ranges::pop_heap(heap, isListedBefore);
        heap.pop_back();
    }
    heap.push_back(entry);
    std::ranges::push_heap(heap, isListedBefore);
}

} // namespace

WaitLengths measureWaits(const Profile& profile, const Selection& selection,
                         std::optional<ValueRange> listed, const std::stop_token& stop) {
    struct Part {
        Histogram histogram{kThreadStateCount};
        std::vector<Nanoseconds> lengths;
        std::vector<ClippedWait> heap;
    };
    std::vector<Part> parts(workerCount());
    forEachSelectedThread(profile, selection, stop, [&](const SelectedSpans& spans) {
        Part& part = parts[workerIndex()];
        spans.forEachWait([&](const Wait& wait, Nanoseconds length) {
            if (!wait.doubts.isOpen()) {
                part.histogram.add(length, indexOf(wait.state));
                part.lengths.push_back(length);
            }
            if (!listed || listed->contains(length)) {
                offerWait(part.heap, {wait, length});
            }
        });
    });
    WaitLengths result;
    std::vector<Nanoseconds> lengths;
    for (const Part& part : parts) {
        result.histogram.merge(part.histogram);
        lengths.insert(lengths.end(), part.lengths.begin(), part.lengths.end());
        for (const ClippedWait& entry : part.heap) {
            offerWait(result.longest, entry);
        }
    }
    result.summary = summarize(lengths);
    std::ranges::sort_heap(result.longest, isListedBefore);
    return result;
}

} // namespace perfscope
