// The samples of each track, as sorted lists that take four bytes a sample for each kind of track.
#pragma once

#include "core/query/selection.h"
#include "core/query/timeline/sample_density.h"
#include "core/query/timeline/track_key.h"

#include <memory>
#include <span>
#include <vector>

namespace perfscope {

/// Immutable once built. Samples without a time are left out.
class TrackIndex {
public:
    /// Without `hasCommands`, the Command tracks stay empty and take no memory. Throws Cancelled.
    TrackIndex(const Trace& trace, RowSet samples, const std::stop_token& stop = {},
               bool hasCommands = false);

    /// In time order. Empty for the Process track of a process with one thread.
    std::span<const SampleIndex> samplesOf(TrackKey track) const;
    /// Those that have samples, ordered by key.
    std::vector<TrackKey> tracks() const;
    /// The number of samples, each counted once.
    std::size_t size() const { return size_; }
    std::size_t countWithin(const SampleTable& table, TimeRange range) const;
    /// The counts of all its samples, for columns with these edges.
    SampleColumns overview(const SampleTable& table, std::span<const Nanoseconds> edges) const;

private:
    class Slots;

    std::size_t slotOf(TrackKey track) const;

    RowSet all_;
    std::size_t size_;
    /// By TrackKind: its first slot. The last entry is the number of slots.
    std::vector<std::size_t> firstSlots_;
    /// By slot: where its list begins.
    std::vector<std::size_t> starts_;
    Column<SampleIndex> lists_;
};

/// The part of a list of samples, which is in time order, that lies in `range`.
std::span<const SampleIndex> samplesWithin(const SampleTable& table,
                                           std::span<const SampleIndex> samples, TimeRange range);

/// The sample of the list, if any in `range`, that is nearest to `time`.
std::optional<SampleIndex> nearestSample(const SampleTable& table,
                                         std::span<const SampleIndex> samples, TimeRange range,
                                         Nanoseconds time);

/// The tracks that show a sample: its CPU's, its thread's, its process's and its command's, or else
/// Other.
std::vector<TrackKey> tracksOfSample(const Trace& trace, SampleIndex sample);

/// The tracks of something that happened on this CPU and to this task; either may be absent.
std::vector<TrackKey> tracksOf(const TaskTable& tasks, CpuNumber cpu, TaskId task);

} // namespace perfscope
