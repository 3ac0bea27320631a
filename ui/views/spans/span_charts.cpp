#include "ui/views/spans/span_charts.h"

#include "core/query/spans/operation.h"
#include "core/query/spans/span_tables.h"
#include "ui/models/navigation.h"
#include "ui/views/common/widgets.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

/// Spans that were selected from this very group must not hide the rest of it.
RowSource operationsToChooseFrom(Scope scope, const std::string& group,
                                 const std::stop_token& stop) {
    if (scope.selection.within.starts_with(wholeGroup(group))) {
        scope.selection.within.clear();
    }
    return operationsOf(scope, group, stop);
}

} // namespace

SpanCharts::SpanCharts(Session& session, QObject* parent)
    : QObject(parent),
      session_(session),
      histogram_(new HistogramChart("Duration", Unit::Nanoseconds, "Spans")),
      heatMap_(new HeatMap("Spans", Unit::Count, HeatMap::ColorScale::Logarithmic)),
      durations_(session, kSpanChanges, {}),
      heat_(session, {}, [](const Scope&, const std::stop_token&) { return HeatGrid(); }) {
    for (Chart* chart : std::array<Chart*, 2>{histogram_, heatMap_}) {
        chart->setEmptyText("No selected span has both of its ends.");
    }
    heatMap_->describePointsWith([this](const HeatPoint& point) {
        const Operation operation(session_.profile(), static_cast<RowIndex>(point.id));
        return QStringList(
            toQString(operation.name() + ": " + formatDuration(operation.span.length)));
    });
    connect(histogram_, &HistogramChart::rangeSelected, this,
            [this](ValueRange range) { select(range); });
    connect(heatMap_, &HeatMap::cellClicked, this, [this](const HeatArea& cell) {
        select({valueAtLogPosition(cell.low), valueAtLogPosition(cell.high) - 1}, cell.time);
    });
    connect(heatMap_, &HeatMap::pointClicked, this, [this](const HeatPoint& point) {
        revealPlace(session_,
                    spanTableOf(session_.trace()).placeOf(static_cast<RowIndex>(point.id)));
    });
    connect(heatMap_, &HeatMap::windowChanged, this, &SpanCharts::requestHeat);
    connect(&durations_, &SessionModel::updated, this, &SpanCharts::showDurations);
    connect(&heat_, &SessionModel::updated, this, [this] { heatMap_->setGrid(heat_.result()); });
    setGroup({});
    activateWhileShown(durations_, *histogram_);
    activateWhileShown(heat_, *heatMap_);
}

void SpanCharts::setGroup(const std::string& group) {
    group_ = group;
    durations_.setWork([group](const Scope& scope, const std::stop_token& stop) {
        return spanDurations(operationsToChooseFrom(scope, group, stop), stop);
    });
}

bool SpanCharts::ownsSelection() const {
    return session_.selection().within == selectedFilter_ &&
           selectedFilter_.starts_with(wholeGroup(group_));
}

void SpanCharts::select(ValueRange durations, std::optional<TimeRange> began) {
    selected_ = durations;
    selectedFilter_ =
        bothFilters(wholeGroup(group_), "open == 0 && " + rangeFilter("duration", durations));
    if (began) {
        selectedFilter_ += fmt::format(" && time >= {} && time < {}", formatTimestamp(began->begin),
                                       formatTimestamp(began->end));
    }
    session_.setMoment(std::nullopt);
    session_.setWithin(selectedFilter_);
}

void SpanCharts::showDurations() {
    const Distribution& durations = durations_.result();
    histogram_->setData(durations.histogram, durations.summary);
    histogram_->setSelectedRange(ownsSelection() ? std::optional(selected_) : std::nullopt);
    const TimeRange whole = session_.trace().span;
    heatMap_->setExtent(whole.clippedTo(session_.selection().range.value_or(kAllTime)), whole.begin,
                        HeatAxis::logValues("Duration", Unit::Nanoseconds,
                                            {durations.summary.min, durations.summary.max}));
    requestHeat();
}

void SpanCharts::requestHeat() {
    heat_.setWork([group = group_, window = heatMap_->visibleWindow()](
                      const Scope& scope, const std::stop_token& stop) {
        return spanHeat(operationsToChooseFrom(scope, group, stop), window, stop);
    });
}

} // namespace perfscope
