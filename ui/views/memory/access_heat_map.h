// A heat map of the selection's accesses against time, which zooms down to single samples.
#pragma once

#include "core/query/memory/access_heat.h"
#include "ui/models/query_model.h"
#include "ui/views/charts/heat_map.h"

namespace perfscope {

class AccessHeatMap : public HeatMap {
public:
    enum class Kind { Latency, Address };

    AccessHeatMap(Session& session, Kind kind, QWidget* parent = nullptr);

private:
    struct Answer {
        TimeRange time;
        /// Null for latencies.
        std::shared_ptr<const AddressAxis> addresses;
        HeatGrid grid;
    };

    void request();
    void showAnswer();
    HeatAxis latencyAxis() const;
    void selectCell(const HeatArea& cell);
    QStringList describe(SampleIndex sample) const;

    Session& session_;
    Kind kind_;
    QueryModel<Answer> model_;
    /// Kept from one zoom to the next, for as long as the selection stays.
    std::shared_ptr<const AddressAxis> addresses_;
};

} // namespace perfscope
