#include "ui/views/memory/access_heat_map.h"

#include "core/query/filter.h"
#include "core/query/memory/memory_selection.h"
#include "core/query/statistics/distribution.h"
#include "ui/views/common/widgets.h"

namespace perfscope {
namespace {

HeatAxis heatAxisOf(const std::shared_ptr<const AddressAxis>& addresses) {
    const auto ticks = [addresses](double low, double high, int room) {
        std::vector<ChartTick> made;
        for (int index = 0; index < room && !addresses->bands().empty(); ++index) {
            const double position = low + (high - low) * (index + 0.5) / room;
            made.push_back({position, "0x" + QString::number(addresses->addressAt(position), 16)});
        }
        return made;
    };
    HeatAxis axis{
        .axis = {.ticks = ticks, .hasGrid = false},
        .describe = [addresses](double low,
                                double high) { return toQString(addresses->describe(low, high)); },
        .smallestSpan = addresses->smallestStep()};
    for (const AddressAxis::Band& band : addresses->bands()) {
        axis.bands.push_back({band.low, band.high, toQString(addresses->label(band))});
    }
    return axis;
}

} // namespace

AccessHeatMap::AccessHeatMap(Session& session, Kind kind, QWidget* parent)
    : HeatMap(tr("Samples"), Unit::Samples, ColorScale::Logarithmic, parent),
      session_(session),
      kind_(kind),
      model_(session, kSampleChanges, {}) {
    setEmptyText({" "});
    describePointsWith([this](const HeatPoint& point) { return describe(point.id); });
    connect(this, &HeatMap::windowChanged, this, &AccessHeatMap::request);
    connect(this, &HeatMap::cellClicked, this, &AccessHeatMap::selectCell);
    connect(this, &HeatMap::pointClicked, this,
            [this](const HeatPoint& point) { session_.setCurrentSample(point.id); });
    connect(&model_, &SessionModel::updated, this, &AccessHeatMap::showAnswer);
    session.onChange(kSampleChanges, this, [this] {
        addresses_.reset();
        resetZoom();
        request();
    });
    request();
    activateWhileShown(model_, *this);
}

void AccessHeatMap::request() {
    const PlotAxis whole = kind_ == Kind::Latency ? latencyAxis().axis : PlotAxis{};
    const TimeRange shown =
        session_.trace().span.clippedTo(session_.selection().range.value_or(kAllTime));
    const HeatWindow window =
        isZoomed() ? visibleWindow() : windowOver({shown, whole.low, whole.high});
    model_.setWork([kind = kind_, shown, window, known = addresses_](const Scope& scope,
                                                                     const std::stop_token& stop) {
        const Trace& trace = *scope.profile.trace;
        const RowSet samples = accessesBy(scope, {}, stop).rows;
        if (kind == Kind::Latency) {
            return Answer{shown, nullptr, latencyHeat(trace, samples, window, stop)};
        }
        const auto addresses =
            known ? known : std::make_shared<AddressAxis>(scope.profile, samples, stop);
        return Answer{shown, addresses, addressHeat(trace, samples, *addresses, window, stop)};
    });
}

void AccessHeatMap::showAnswer() {
    const Answer& answer = model_.result();
    addresses_ = answer.addresses;
    setExtent(answer.time, session_.trace().span.begin,
              answer.addresses ? heatAxisOf(answer.addresses) : latencyAxis());
    setGrid(answer.grid);
    setEmptyText(model_.errorOr(kind_ == Kind::Latency ? tr("No selected sample has a latency")
                                                       : tr("No selected sample has an address")));
}

HeatAxis AccessHeatMap::latencyAxis() const {
    const MemoryFacts& facts = memoryTableOf(session_.trace()).facts;
    return HeatAxis::logValues(
        tr("Cycles"), Unit::Cycles,
        {std::min(facts.leastLatency, facts.mostLatency), facts.mostLatency});
}

void AccessHeatMap::selectCell(const HeatArea& cell) {
    const std::shared_ptr<const AddressAxis>& addresses = model_.result().addresses;
    const std::string filter =
        addresses ? addresses->filter(cell.low, cell.high)
                  : rangeFilter("mem.latency",
                                {valueAtLogPosition(cell.low), valueAtLogPosition(cell.high) - 1});
    if (filter.empty()) {
        zoomTo(cell);
        return;
    }
    Selection selection = memorySelection(session_.trace(), session_.selection());
    selection.range = cell.time;
    selection.filter = bothFilters(selection.filter, filter);
    session_.setSelection(selection);
}

QStringList AccessHeatMap::describe(SampleIndex sample) const {
    const Profile& profile = session_.profile();
    QStringList lines{toQString(leafLabel(profile, sample))};
    for (const char* name : {"comm", "time", "mem.op", "mem.level", "mem.latency", "mem.addr",
                             "mem.sym", "mem.region"}) {
        const Field* field = profile.trace->fields.find(name);
        if (const FieldValue value =
                field == nullptr ? std::nullopt : field->valueOf(profile, sample)) {
            lines << toQString(field->name + ": " + field->display(profile, *value));
        }
    }
    return lines;
}

} // namespace perfscope
