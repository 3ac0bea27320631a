// The part of a trace that a view or a subcommand is about.
#pragma once

#include "core/base/column.h"
#include "core/store/trace.h"

#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

namespace perfscope {

struct Selection {
    /// Absent means all events.
    std::optional<EventId> event;
    /// Absent means the whole trace, with the samples that have no time.
    std::optional<TimeRange> range;
    /// Empty means every sample.
    std::string filter;
    /// The name of a Weighting.
    std::string weight = "period";

    bool operator==(const Selection&) const = default;
};

/// Samples in time order. An unbroken run of them takes no memory.
class SampleSet {
public:
    /// A size at which the fields of a block stay in the cache.
    static constexpr std::size_t kBlockSize = 8192;

    SampleSet() = default;
    SampleSet(SampleIndex begin, SampleIndex end) : first_(begin), size_(end - begin) {}
    explicit SampleSet(Column<SampleIndex> samples)
        : size_(samples.size()), listed_(std::move(samples)) {}

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    SampleIndex operator[](std::size_t position) const {
        return listed_.empty() ? static_cast<SampleIndex>(first_ + position) : listed_[position];
    }
    std::optional<std::size_t> positionOf(SampleIndex sample) const;

    /// The samples at the positions [begin, end). `scratch` may be used to hold them.
    std::span<const SampleIndex> slice(std::size_t begin, std::size_t end,
                                       std::vector<SampleIndex>& scratch) const;

    /// Visits blocks of kBlockSize samples in a parallelFor, with each block's first position.
    void forEachBlock(
        const std::stop_token& stop,
        const std::function<void(std::size_t position, std::span<const SampleIndex>)>& visit) const;

private:
    SampleIndex first_ = 0;
    std::size_t size_ = 0;
    Column<SampleIndex> listed_;
};

/// Throws FilterError, Cancelled, or Error when a field cannot be read from the file any more.
SampleSet selectSamples(const Profile& profile, const Selection& selection,
                        const std::stop_token& stop = {});

/// The event to show first: one that profiles the CPU if there is one, else the most sampled.
std::optional<EventId> defaultEvent(const Trace& trace);

/// By its name, or by its name without modifiers where that fits only one. Throws UsageError.
EventId findEvent(const Trace& trace, std::string_view name);

/// "14880.3269" as nanoseconds, without rounding; absent for any other text.
std::optional<Nanoseconds> parseSeconds(std::string_view text);
/// "FROM,TO" in seconds, either of which may be empty; TO is included. Throws UsageError.
TimeRange parseTimeRange(std::string_view text);
/// The text that parseTimeRange turns into `range`.
std::string formatTimeRange(TimeRange range);

} // namespace perfscope
