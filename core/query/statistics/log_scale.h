// The logarithmic scale that histograms and heat maps share: four bins for each doubling.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace perfscope {

/// Both ends belong to it.
struct ValueRange {
    std::uint64_t low = 0;
    std::uint64_t high = 0;

    bool empty() const { return high < low; }
    bool contains(std::uint64_t value) const { return low <= value && value <= high; }
    bool operator==(const ValueRange&) const = default;
};

inline constexpr std::size_t kBinsPerDoubling = 4;
/// Zero has bin 0 to itself.
inline constexpr std::size_t kLogBinCount = 1 + 64 * kBinsPerDoubling;

/// 2^(n/4) for each n, with the binary point after the top bit, rounded up.
inline constexpr std::uint64_t kLogBinMantissas[kBinsPerDoubling] = {
    0x8000000000000000, 0x9837f0518db8a970, 0xb504f333f9de6485, 0xd744fccad69d6af5};

constexpr std::size_t logBinOf(std::uint64_t value) {
    if (value == 0) {
        return 0;
    }
    const int zeros = std::countl_zero(value);
    const std::uint64_t mantissa = value << zeros;
    return 1 + (63 - zeros) * kBinsPerDoubling + (mantissa >= kLogBinMantissas[1]) +
           (mantissa >= kLogBinMantissas[2]) + (mantissa >= kLogBinMantissas[3]);
}

/// Empty for the few low bins that lie between two integers.
ValueRange logBinRange(std::size_t bin);

/// A value's place on an axis on which bin n covers [n, n + 1).
double logPosition(std::uint64_t value);
/// The smallest value whose place is at or after `position`.
std::uint64_t valueAtLogPosition(double position);

} // namespace perfscope
