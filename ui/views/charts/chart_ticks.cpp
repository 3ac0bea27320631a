#include "ui/views/charts/chart_ticks.h"

#include "core/query/statistics/log_scale.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace perfscope {
namespace {

/// Just below the largest double that fits a std::uint64_t.
constexpr double kLargestTick = 1.8e19;

double roundStep(double span, int room) {
    const double least = std::max(1.0, span / std::max(room, 1));
    const double decade = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5}) {
        if (decade * factor >= least) {
            return decade * factor;
        }
    }
    return decade * 10;
}

std::vector<ChartTick> evenTicks(double low, double high, double step,
                                 const std::function<QString(double)>& label) {
    std::vector<ChartTick> ticks;
    const double first = std::ceil(std::max(low, 0.0) / step) * step;
    const int count = static_cast<int>(std::floor((std::min(high, kLargestTick) - first) / step));
    for (int index = 0; index <= count; ++index) {
        ticks.push_back({first + index * step, label(first + index * step)});
    }
    return ticks;
}

/// `value` in the largest of the units, each 1,000 times the last, that `reference` reaches.
template <std::size_t Count>
QString inThousands(double value, double reference, const std::array<const char*, Count>& units) {
    std::size_t unit = 0;
    for (; unit + 1 < Count && reference >= 1000; ++unit) {
        value /= 1000;
        reference /= 1000;
    }
    constexpr int kDigits = 14;
    return (QString::number(value, 'g', kDigits) + ' ' + QString::fromUtf8(units[unit])).trimmed();
}

QString durationTick(double value, double reference) {
    return inThousands(value, reference, std::array{"ns", "µs", "ms", "s"});
}

QString amountTick(double value, Unit unit) {
    constexpr double kFirstShortened = 10'000;
    const auto whole = static_cast<std::uint64_t>(value);
    if (unit == Unit::Nanoseconds && whole != 0) {
        return durationTick(value, value);
    }
    if (unit == Unit::Bytes || unit == Unit::None) {
        return quantityLabel(whole, unit);
    }
    return value < kFirstShortened
               ? quantityLabel(whole, Unit::Count)
               : inThousands(value, value, std::array{"", "k", "M", "G", "T", "P", "E"});
}

std::vector<ChartTick> decadeTicks(ValueRange range, const std::vector<int>& factors, int stride,
                                   Unit unit) {
    constexpr int kDecades = 19;
    std::vector<ChartTick> ticks;
    for (int decade = 0; decade < kDecades; decade += stride) {
        for (const int factor : factors) {
            const double value = factor * std::pow(10, decade);
            if (const auto whole = static_cast<std::uint64_t>(value); range.contains(whole)) {
                ticks.push_back({logPosition(whole), amountTick(value, unit)});
            }
        }
    }
    return ticks;
}

} // namespace

TickMaker amountTicks(Unit unit) {
    return [unit](double low, double high, int room) {
        return evenTicks(low, high, roundStep(high - low, room),
                         [unit](double value) { return amountTick(value, unit); });
    };
}

TickMaker logTicks(Unit unit) {
    return [unit](double low, double high, int room) {
        const ValueRange range{valueAtLogPosition(low), valueAtLogPosition(high)};
        constexpr double kNearlyLinear = 2 * kBinsPerDoubling;
        if (high - low < kNearlyLinear) {
            std::vector<ChartTick> ticks = amountTicks(unit)(
                static_cast<double>(range.low), static_cast<double>(range.high), room * 2 / 3);
            for (ChartTick& tick : ticks) {
                tick.position = logPosition(static_cast<std::uint64_t>(tick.position));
            }
            return ticks;
        }
        std::vector<ChartTick> ticks = decadeTicks(range, {1, 2, 5}, 1, unit);
        if (std::ssize(ticks) > room) {
            ticks = decadeTicks(range, {1, 3}, 1, unit);
        }
        for (int stride = 1; std::ssize(ticks) > std::max(room, 2); ++stride) {
            ticks = decadeTicks(range, {1}, stride, unit);
        }
        if (range.low == 0 && high - low < 3 * room) {
            ticks.insert(ticks.begin(), {0, QStringLiteral("0")});
        }
        return ticks;
    };
}

TickMaker timeTicks() {
    return [](double low, double high, int room) {
        // Deep zooms need long labels.
        constexpr double kDeepZoom = 1000;
        const int fitting = high > (high - low) * kDeepZoom ? room * 2 / 3 : room;
        return evenTicks(low, high, roundStep(high - low, fitting),
                         [high](double value) { return durationTick(value, high); });
    };
}

bool ticksShowUnit(Unit unit) {
    return unit == Unit::Nanoseconds || unit == Unit::Bytes || unitName(unit).empty();
}

QString titleWithUnit(const QString& title, Unit unit) {
    const QString name = QString::fromUtf8(unitName(unit));
    if (ticksShowUnit(unit) || title.contains(name, Qt::CaseInsensitive)) {
        return title;
    }
    return title.isEmpty() ? name : QStringLiteral("%1 (%2)").arg(title, name);
}

QString quantityLabel(std::uint64_t amount, Unit unit) {
    return QString::fromStdString(formatQuantity(amount, unit));
}

} // namespace perfscope
