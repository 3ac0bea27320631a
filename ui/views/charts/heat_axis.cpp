#include "ui/views/charts/heat_axis.h"

#include <QObject>

#include <algorithm>
#include <cmath>

namespace perfscope {

HeatAxis HeatAxis::rows(const QStringList& labels) {
    const auto rowAt = [count = labels.size()](double position) {
        return std::clamp<qsizetype>(static_cast<qsizetype>(position), 0, count);
    };
    const auto ticks = [labels, rowAt](double low, double high, int room) {
        std::vector<ChartTick> made;
        const qsizetype end = rowAt(std::ceil(high));
        const qsizetype stride = std::max<qsizetype>(1, (end - rowAt(low) + room - 1) / room);
        for (qsizetype row = rowAt(low); row < end; row += stride) {
            made.push_back({static_cast<double>(row) + 0.5, labels[row]});
        }
        return made;
    };
    const auto describe = [labels, rowAt](double low, double high) {
        const QString first = labels.value(rowAt(low));
        const QString last = labels.value(rowAt(std::ceil(high) - 1));
        return first == last ? first : QObject::tr("%1 to %2").arg(first, last);
    };
    return {.axis = {.high = std::max(1.0, static_cast<double>(labels.size())),
                     .ticks = ticks,
                     .reversed = true,
                     .hasGrid = false,
                     .dense = true},
            .describe = describe,
            .wholeRows = true};
}

HeatAxis HeatAxis::logValues(const QString& title, Unit unit, ValueRange range) {
    const auto describe = [unit](double low, double high) {
        const std::uint64_t first = valueAtLogPosition(low);
        const std::uint64_t end = valueAtLogPosition(high);
        if (end <= first + 1) {
            return quantityLabel(first, unit);
        }
        return QObject::tr("%1 to %2")
            .arg(quantityLabel(first, unit), quantityLabel(end - 1, unit));
    };
    constexpr double kFinestZoom = 0.05;
    const std::size_t first = logBinOf(range.low);
    return {.axis = {titleWithUnit(title, unit), static_cast<double>(first == 0 ? 0 : first - 1),
                     static_cast<double>(logBinOf(range.high) + 2), logTicks(unit)},
            .describe = describe,
            .smallestSpan = kFinestZoom};
}

} // namespace perfscope
