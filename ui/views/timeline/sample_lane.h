// The lane of samples that every track has: their density, or each one when there is room.
#pragma once

#include "core/query/timeline/sample_density.h"
#include "ui/models/timeline/timeline_model.h"
#include "ui/views/timeline/lane.h"

#include <map>

namespace perfscope {

class SampleLane : public LaneProvider {
public:
    SampleLane(const TimelineModel& model, const HighlightModel& highlight)
        : model_(model), highlight_(highlight) {}

    /// Counts the samples of the tracks that the next frame shows, which share their scales.
    void prepare(std::span<const TrackKey> tracks, std::span<const Nanoseconds> edges);

    int height(TrackKey track) const override;
    void paint(const LaneContext& lane, LaneCanvas& canvas) const override;
    std::optional<LaneHit> hit(const LaneContext& lane, QPoint point) const override;
    std::vector<LegendEntry> legend() const override;

private:
    /// Some of a track's samples. Later layers are subsets of the earlier, and cover them.
    struct Layer {
        enum class Role { FilteredOut, Matches, Highlight };

        Role role = Role::Matches;
        SampleColumns columns;
        std::vector<float> rates;
    };
    struct Prepared {
        std::vector<Layer> layers;
        /// Samples a column at the densest place of the tracks that share its scale.
        double density = 0;
        /// The rate that fills the lane's height.
        float fullRate = 0;
    };

    Prepared count(TrackKey track, std::span<const SampleIndex> edges) const;
    void paintLayer(const LaneContext& lane, const Prepared& track, const Layer& layer,
                    LaneCanvas& canvas) const;
    std::optional<LaneHit> hitGap(const LaneContext& lane, TimeRange range) const;

    const TimelineModel& model_;
    const HighlightModel& highlight_;
    std::map<TrackKey, Prepared> prepared_;
};

QColor gapColor(GapKind kind);
/// That of samples from many threads together.
QColor summaryColor();
/// That of the samples that the filter leaves out.
QColor filteredOutColor();

} // namespace perfscope
