#include "core/query/statistics/log_scale.h"

#include <cmath>
#include <limits>

namespace perfscope {
namespace {

constexpr std::uint64_t kLargestValue = std::numeric_limits<std::uint64_t>::max();

std::uint64_t logBinStart(std::size_t bin) {
    if (bin == 0) {
        return 0;
    }
    const std::uint64_t mantissa = kLogBinMantissas[(bin - 1) % kBinsPerDoubling];
    const std::size_t shift = 63 - (bin - 1) / kBinsPerDoubling;
    return ((mantissa - 1) >> shift) + 1;
}

} // namespace

ValueRange logBinRange(std::size_t bin) {
    return {logBinStart(bin), bin + 1 < kLogBinCount ? logBinStart(bin + 1) - 1 : kLargestValue};
}

double logPosition(std::uint64_t value) {
    return value == 0 ? 0 : 1 + kBinsPerDoubling * std::log2(static_cast<double>(value));
}

std::uint64_t valueAtLogPosition(double position) {
    if (position <= 0) {
        return 0;
    }
    if (position >= kLogBinCount) {
        return kLargestValue;
    }
    // Without the allowance, rounding would send a value's own place to the next integer.
    constexpr double kRoundingAllowance = 1 - 1e-14;
    const double value = std::exp2((position - 1) / kBinsPerDoubling) * kRoundingAllowance;
    return static_cast<std::uint64_t>(std::ceil(value));
}

} // namespace perfscope
