// The spans of one source, indexed for the timeline. One lane draws any of them. To add a source,
// derive from SpanTracks and define a Registration<SpanTrackType> beside it.
#pragma once

#include "core/query/colors/tint.h"
#include "core/query/timeline/interval_index.h"
#include "core/query/timeline/track_key.h"
#include "core/store/spans.h"
#include "core/store/trace.h"

namespace perfscope {

struct SpanCategory {
    std::string name;
    /// Absent for a mere heading in the legend.
    std::optional<Tint> tint;
    std::string meaning;
    /// Data is missing, which hatching shows.
    bool isLost = false;
};

/// A box for a span, or for a part of one.
struct SpanSlice {
    TimeRange range;
    /// Absent leaves what the columns show.
    std::optional<Tint> tint;
    std::string label;
    SpanDoubts doubts;
};

struct SpanDetails : RowPlace {
    std::string title;
    std::vector<DetailRow> rows;
    TimeRange range;
};

/// From a thread at one time to another at a later one.
struct SpanArrow {
    /// Absent for a cause that has no track, such as an interrupt.
    std::optional<ThreadId> from;
    ThreadId to{};
    TimeRange times;
};

/// One row of a track's lane. Spans that overlap lie on different levels, counted from the top.
struct TrackLevel : TrackKey {
    std::size_t level = 0;
};

/// Made on a worker thread, and then used on one thread at a time.
class SpanTracks {
public:
    virtual ~SpanTracks() = default;

    /// The CPUs or threads that have spans, in order.
    std::vector<TrackKey> tracks;
    /// Zoomed out, they are stacked in this order from the bottom.
    std::vector<SpanCategory> categories;
    std::vector<SpanCategory> legend;
    /// Where spans are too many to tell apart, shares over one pixel would be noise. They are then
    /// taken over a few, and a share of less than a pixel is rounded.
    bool smoothsShares = false;
    /// Only the first category is shown, and `tintOf` gives each of its spans a colour.
    bool tintsEachSpan = false;
    /// Each span is an operation of its own, however short. It always gets a mark and can be
    /// pointed at, and those of a process's threads are not added up.
    bool isOfOperations = false;

    /// These are asked only about `tracks`.
    virtual std::size_t levelCount(TrackKey /*track*/) const { return 1; }
    virtual const SpanIndex& spansOf(TrackLevel track) const = 0;
    /// For a span that is `pixels` wide.
    virtual std::vector<SpanSlice> slicesOf(const Profile& profile, TrackLevel track,
                                            std::size_t position, int pixels) const = 0;
    virtual SpanDetails describe(const Profile& profile, TrackLevel track,
                                 std::size_t position) const = 0;

    virtual Tint tintOf(TrackLevel /*track*/, std::size_t /*position*/) const { return {}; }
    /// What led to the end of the thread's span at that time; with `all`, what led to that too.
    virtual std::vector<SpanArrow> arrowsTo(ThreadId /*thread*/, Nanoseconds /*time*/,
                                            bool /*all*/) const {
        return {};
    }
    /// The threads that an operation's time was spent on, one after another.
    virtual std::vector<ThreadTime> pathOf(const Profile& /*profile*/,
                                           RowIndex /*operation*/) const {
        return {};
    }
};

struct SpanTrackType {
    /// Returns null for a trace that has nothing for it. The trace outlives the result.
    using Maker = std::unique_ptr<SpanTracks> (*)(const Trace& trace, const std::stop_token& stop);

    /// Lower ranks lie above.
    int rank = 0;
    /// A lower-case word for the track's header and the legend: "task".
    const char* title = "";
    Maker make = nullptr;
    /// Another way to show the same spans, and its entry in the Tracks menu. May be null.
    Maker makeVariant = nullptr;
    const char* variantTitle = "";
};

} // namespace perfscope
