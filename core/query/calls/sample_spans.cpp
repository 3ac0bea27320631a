#include "core/query/calls/sample_spans.h"

#include <algorithm>

namespace perfscope {
namespace {

/// The value that `share` of an even spread of `valueAt(0 .. count)` do not exceed.
template <typename ValueAt>
std::uint64_t estimateQuantile(std::size_t count, double share, ValueAt valueAt) {
    constexpr std::size_t kMostLookedAt = 512;
    std::vector<std::uint64_t> values(std::min(count, kMostLookedAt));
    if (values.empty()) {
        return 0;
    }
    for (std::size_t index = 0; index < values.size(); ++index) {
        values[index] = valueAt(index * count / values.size());
    }
    const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * (values.size() - 1));
    std::ranges::nth_element(values, place);
    return *place;
}

} // namespace

SampleSpans::SampleSpans(const Trace& trace, std::span<const SampleIndex> samples)
    : trace_(trace), samples_(samples) {
    constexpr double kMedian = 0.5;
    usualGap_ = estimateQuantile(std::max<std::size_t>(samples.size(), 1) - 1, kMedian,
                                 [&](std::size_t at) { return timeAt(at + 1) - timeAt(at); });
}

TimeRange SampleSpans::rangeAt(std::size_t position) const {
    const SampleIndex sample = samples_[position];
    const bool periodIsTime =
        trace_.hasTime && trace_.eventOf(sample).periodUnit == Unit::Nanoseconds;
    const Nanoseconds begin = timeAt(position);
    const Nanoseconds usual =
        std::max<Nanoseconds>(periodIsTime ? trace_.period(sample) : usualGap_, 1);
    const Nanoseconds length = std::min(usual, kNoTime - begin);
    // Sampling is never quite regular.
    const bool nextIsDue =
        position + 1 < samples_.size() && (timeAt(position + 1) - begin) / 2 < length;
    return {begin, nextIsDue ? timeAt(position + 1) : begin + length};
}

std::size_t usualStackDepth(const Trace& trace) {
    constexpr double kNearlyAll = 0.95;
    return estimateQuantile(trace.samples.size(), kNearlyAll, [&](std::size_t sample) {
        return trace.stacks[trace.samples.stack[sample]].size();
    });
}

} // namespace perfscope
