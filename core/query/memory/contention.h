// The cache lines that loads found modified in another core's cache, and who touched them where.
#pragma once

#include "core/decoders/memory/pages.h"
#include "core/query/selection.h"

#include <set>

namespace perfscope {

struct ContentionCounts {
    std::uint64_t loads = 0;
    std::uint64_t stores = 0;
    std::uint64_t locked = 0;
    std::uint64_t localHitm = 0;
    std::uint64_t remoteHitm = 0;
    std::uint64_t peer = 0;
    /// The loads that are any of the three above, and their cycles.
    std::uint64_t contended = 0;
    std::uint64_t contendedLatency = 0;

    void add(const ContentionCounts& other);
};

/// One instruction's accesses to one address, in one thread.
struct LineAccess {
    PageId page{};
    /// Within the page.
    std::uint16_t offset = 0;
    std::optional<ThreadId> thread;
    std::set<CpuNumber> cpus;
    ContentionCounts counts;
    SampleIndex firstSample = 0;
};

enum class Sharing {
    /// Other threads write to the line, but not where these loads read.
    False,
    /// Another thread writes what the loads read.
    True,
    Mixed,
    /// No other thread's store was sampled, so these go by who reads where.
    LikelyFalse,
    LikelyTrue,
    Unknown,
};
std::string_view sharingName(Sharing sharing);

/// Weighs each contended load by whether another thread writes at its offset.
Sharing classifySharing(std::span<const LineAccess> accesses);

struct ContendedLine {
    ContentionCounts counts;
    Sharing sharing = Sharing::Unknown;
    /// By offset, and then by falling count of contended loads.
    std::vector<LineAccess> accesses;

    /// The access with the most contended loads.
    const LineAccess& hottest() const;
    std::set<ThreadId> threads() const;
    std::set<CpuNumber> cpus() const;
    /// The variables that were touched, or else the region.
    std::string dataLabel(const Profile& profile) const;
    /// Matches every access to the line.
    std::string filter(const Trace& trace) const;
};

struct Contention {
    static constexpr std::size_t kMostListed = 200;

    /// By falling count of contended loads.
    std::vector<ContendedLine> listed;
    /// These count the lines that are not listed too.
    std::size_t lineCount = 0;
    std::uint64_t contended = 0;
};

/// Loads and stores are separate events, so this takes the selection's samples of every event.
Contention findContention(const Profile& profile, Selection selection,
                          const std::stop_token& stop = {});

} // namespace perfscope
