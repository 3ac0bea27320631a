// How long each sample of a thread lasts, for drawing its stacks in time order.
#pragma once

#include "core/store/trace.h"

#include <span>

namespace perfscope {

/// A sample lasts until the next, unless that is so late that the thread must have stopped running.
class SampleSpans {
public:
    /// `samples` are in time order, and must outlive this.
    SampleSpans(const Trace& trace, std::span<const SampleIndex> samples);

    Nanoseconds timeAt(std::size_t position) const {
        return trace_.samples.time[samples_[position]];
    }
    TimeRange rangeAt(std::size_t position) const;

private:
    const Trace& trace_;
    std::span<const SampleIndex> samples_;
    Nanoseconds usualGap_ = 0;
};

/// A depth that few of the trace's stacks exceed, judged from a bounded number of samples.
std::size_t usualStackDepth(const Trace& trace);

} // namespace perfscope
