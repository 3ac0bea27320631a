// The durations of some spans: their histogram, and their heat map over time.
#pragma once

#include "core/query/statistics/distribution.h"
#include "ui/models/query_model.h"
#include "ui/views/charts/heat_map.h"
#include "ui/views/charts/histogram_chart.h"

namespace perfscope {

/// What the tables and charts of spans depend on.
inline constexpr Changes kSpanChanges = Change::Range | Change::Filter | Change::Names;

/// The widgets belong to whatever layout they are put in.
class SpanCharts : public QObject {
    Q_OBJECT

public:
    SpanCharts(Session& session, QObject* parent);

    HistogramChart* histogram() const { return histogram_; }
    HeatMap* heatMap() const { return heatMap_; }

    /// A filter for spans; empty for all.
    void setGroup(const std::string& group);

private:
    /// Selects the group's spans of these durations.
    void select(ValueRange durations, std::optional<TimeRange> began = {});
    /// Whether the session's spans are those that were last selected here.
    bool ownsSelection() const;
    void requestHeat();
    void showDurations();

    Session& session_;
    HistogramChart* histogram_;
    HeatMap* heatMap_;
    QueryModel<Distribution> durations_;
    QueryModel<HeatGrid> heat_;
    std::string group_;
    ValueRange selected_;
    std::string selectedFilter_;
};

} // namespace perfscope
