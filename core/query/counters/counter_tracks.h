// Values over time for the timeline. One lane draws any of them.
#pragma once

#include "core/decoders/counters/counters.h"
#include "core/query/timeline/track_key.h"

namespace perfscope {

/// Made on a worker thread, and then used on one thread at a time.
class CounterTracks {
public:
    virtual ~CounterTracks() = default;

    /// Those that have a lane, in order.
    std::vector<TrackKey> tracks;

    /// The mean over each bucket [edges[n], edges[n + 1]), from 0 up; NaN where it is not known.
    virtual std::vector<double> valuesOf(TrackKey track,
                                         std::span<const Nanoseconds> edges) const = 0;
    virtual std::string format(TrackKey track, double value) const = 0;
    /// The value that fills the lane. Absent lets the greatest in view do so.
    virtual std::optional<double> fullScale(TrackKey /*track*/) const { return std::nullopt; }
    /// A bucket shorter than this would show only chance.
    virtual Nanoseconds grainOf(TrackKey /*track*/) const { return 0; }
};

/// For the frequency or the idle state of CPUs, or the memory of processes. Null without any.
std::unique_ptr<CounterTracks> makeStateCounterTracks(const Trace& trace, CounterKind kind);

/// For any track of TrackKind::Rate. At first, `tracks` has the events of `perf stat record`.
std::unique_ptr<CounterTracks> makeRateTracks(const Trace& trace);
/// The events that have samples with times, or counts.
std::vector<EventId> eventsWithRates(const Trace& trace);

} // namespace perfscope
