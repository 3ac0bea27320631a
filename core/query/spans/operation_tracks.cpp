// The tracks of paired spans: on each thread, CPU and device, a level for each kind and depth.

#include "core/base/registry.h"
#include "core/decoders/pairs/pair_sources.h"
#include "core/query/colors/palette.h"
#include "core/query/spans/operation.h"
#include "core/query/timeline/slice_index.h"
#include "core/query/timeline/span_tracks.h"
#include "core/query/waits/wait_description.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

/// The spans of one level of a track.
struct LevelRanges {
    const PairedTrack* track = nullptr;
    /// Empty where the track has no other level.
    std::vector<std::uint32_t> positions;

    std::size_t size() const {
        return track->levelCount == 1 ? track->spans.size() : positions.size();
    }
    std::uint32_t positionOf(std::size_t index) const {
        return positions.empty() ? static_cast<std::uint32_t>(index) : positions[index];
    }
    TimeRange operator[](std::size_t index) const { return track->rangeOf(positionOf(index)); }
};

class OperationTracks : public SpanTracks {
public:
    OperationTracks(const Trace& trace, const std::stop_token& stop) : table_(spanTableOf(trace)) {
        isOfOperations = tintsEachSpan = true;
        categories = {{"In a span", Tint()}};
        for (const SpanSource* source : table_.sources()) {
            if (source->isOfPairs) {
                addLevels(*source, trace.decoded.pairs->sets[pairKindOf(*source)], stop);
            }
        }
        for (const auto& entry : levels_) {
            tracks.push_back(entry.first);
        }
    }

    std::size_t levelCount(TrackKey track) const override { return levels_.at(track).size(); }

    const SpanIndex& spansOf(TrackLevel track) const override { return *levelOf(track).index; }

    Tint tintOf(TrackLevel track, std::size_t position) const override {
        const Level& level = levelOf(track);
        return {Tint::Category, (*level.colors)[level.spanAt(position).name]};
    }

    std::vector<SpanSlice> slicesOf(const Profile& profile, TrackLevel track, std::size_t position,
                                    int pixels) const override {
        constexpr int kNarrowestNamed = 28;
        constexpr int kNarrowestTimed = 150;
        const Level& level = levelOf(track);
        const PairedSpan& span = level.spanAt(position);
        SpanSlice slice{level.index->ranges()[position], tintOf(track, position), {}, span.doubts};
        if (pixels >= kNarrowestNamed) {
            slice.label = level.source->nameOf(profile, span.name);
            slice.label += pixels >= kNarrowestTimed
                               ? " " + describeLength(slice.range.duration(), span.doubts)
                               : "";
        }
        return {slice};
    }

    SpanDetails describe(const Profile& profile, TrackLevel track,
                         std::size_t position) const override {
        const Level& level = levelOf(track);
        const RowIndex row =
            table_.rowOf(*level.source, level.track, level.index->ranges().positionOf(position));
        const Operation operation(profile, row);
        SpanDetails details{table_.placeOf(row), operation.name(), {}, operation.span.range()};
        try {
            details.rows = operation.summarize();
        } catch (const Error& error) {
            details.rows = {{"Unreadable", error.what()}};
        }
        return details;
    }

private:
    struct Level {
        const SpanSource* source = nullptr;
        std::uint32_t track = 0;
        /// By name.
        std::shared_ptr<const std::vector<std::size_t>> colors;
        std::unique_ptr<SliceIndex<LevelRanges>> index;

        const PairedSpan& spanAt(std::size_t position) const {
            return index->ranges().track->spans[index->ranges().positionOf(position)];
        }
    };

    const Level& levelOf(TrackLevel track) const { return levels_.at(track)[track.level]; }

    void addLevels(const SpanSource& source, const PairedSet& set, const std::stop_token& stop) {
        const auto colors = std::make_shared<std::vector<std::size_t>>(set.names.size());
        std::ranges::transform(set.names, colors->begin(), stableHash);
        std::vector<std::vector<Level>> made(set.tracks.size());
        parallelFor(made.size(), [&](std::size_t number) {
            throwIfStopped(stop);
            const PairedTrack& track = set.tracks[number];
            std::vector<LevelRanges> levels(std::min(track.levelCount, kMostLevels), {&track});
            for (std::uint32_t position = 0; track.levelCount > 1 && position < track.spans.size();
                 ++position) {
                if (const std::size_t level = track.spans[position].level; level < levels.size()) {
                    levels[level].positions.push_back(position);
                }
            }
            for (LevelRanges& level : levels) {
                made[number].push_back(
                    {&source, static_cast<std::uint32_t>(number), colors,
                     std::make_unique<SliceIndex<LevelRanges>>(std::move(level))});
            }
        });
        for (std::size_t number = 0; number < made.size(); ++number) {
            std::ranges::move(
                made[number],
                std::back_inserter(
                    levels_[trackOfOwner(pairKindOf(source), set.tracks[number].owner)]));
        }
    }

    /// Of one kind. A deeper span lies beside or inside one that is shown.
    static constexpr std::size_t kMostLevels = 32;

    const SpanTable& table_;
    std::map<TrackKey, std::vector<Level>> levels_;
};

const Registration<SpanTrackType> kOperationTracks(
    {.rank = 40,
     .title = "spans",
     .make = [](const Trace& trace, const std::stop_token& stop) -> std::unique_ptr<SpanTracks> {
         return hasOperations(trace) ? std::make_unique<OperationTracks>(trace, stop) : nullptr;
     }});

} // namespace
} // namespace perfscope
