// Which tracks the timeline shows, and in what order: grouping, sorting, search and pins.
#pragma once

#include "core/query/timeline/track_index.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace perfscope {

enum class TrackOrder {
    /// CPUs by number; processes and threads by falling number of samples.
    BusiestThreads,
    /// The same, for CPUs too.
    Busiest,
    Name,
    Number,
    /// By the first sample.
    Start,
};

enum class TrackGrouping {
    Process,
    /// The processes of one name share a row.
    Command,
    /// Each process comes below the one that started it.
    Ancestry,
};

/// The user's choices.
struct TrackArrangement {
    TrackOrder order = TrackOrder::BusiestThreads;
    TrackGrouping grouping = TrackGrouping::Process;
    /// Matches a part of a track's label, or of its process's, in any case.
    std::string search;
    bool hidesEmpty = false;
    std::vector<TrackKey> pinned;
    /// Groups that the user has opened or closed; the others follow the size of the trace.
    std::map<TrackKind, bool> openSections;
    std::map<TrackKey, bool> openGroups;
};

struct TrackRow {
    /// A heading over all CPUs or all threads, which has no lanes. Only the key's kind counts.
    bool isSection = false;
    TrackKey key;
    /// How many groups or ancestors it lies under.
    std::size_t depth = 0;
    /// For sections, commands and processes: whether their members follow, and how many they have.
    bool isOpen = false;
    std::size_t memberCount = 0;

    bool isGroup() const { return isSection || key.isSum(); }
};

/// `tracks` is ordered by key; its Process and Command tracks are ignored, and made from its
/// threads. The pinned tracks keep their places too. `index` holds the samples that sorting counts.
std::vector<TrackRow> arrangeTracks(const Trace& trace, std::span<const TrackKey> tracks,
                                    const TrackIndex& index, const TrackArrangement& arrangement);

/// "CPU 4", "clerk 1 (24135)", "sed ×150".
std::string trackLabel(const Trace& trace, TrackKey track);
/// The filter that keeps a track's samples; empty for Other and Rate.
std::string trackFilter(const Trace& trace, TrackKey track);

} // namespace perfscope
