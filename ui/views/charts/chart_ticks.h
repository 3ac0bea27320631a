// Where an axis puts its labels, and what they say.
#pragma once

#include "core/base/units.h"

#include <QString>

#include <functional>
#include <vector>

namespace perfscope {

struct ChartTick {
    double position = 0;
    QString label;
};

/// Gives about `room` ticks, or fewer, for the visible stretch [low, high] of an axis.
using TickMaker = std::function<std::vector<ChartTick>(double low, double high, int room)>;

/// Round whole amounts. Plain counts are shortened: "250 k".
TickMaker amountTicks(Unit unit);
/// For an axis of logPosition.
TickMaker logTicks(Unit unit);
/// For an axis of nanoseconds, with as many digits as the zoom needs.
TickMaker timeTicks();

/// Whether a tick names the unit itself. If not, the axis title should.
bool ticksShowUnit(Unit unit);
/// "Latency (cycles)"
QString titleWithUnit(const QString& title, Unit unit);
/// formatQuantity as a QString.
QString quantityLabel(std::uint64_t amount, Unit unit);

} // namespace perfscope
