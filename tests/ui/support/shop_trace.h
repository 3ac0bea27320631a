// A small trace whose every number is easy to work out.
#pragma once

#include "tests/support/trace_writer.h"

namespace perfscope::test {

inline constexpr Nanoseconds kShopStart = 5'000'000'000;
inline constexpr Nanoseconds kShopStep = 1'000'000;

/// Sample n of cpu-clock comes at kShopStart + n * kShopStep, on CPU n % 2, with period n + 1.
/// Every fourth is of the thread "baker" (101), the others of `owner` (100). All lie in /bin/shop.
/// Ten samples of page-faults follow them.
TraceWriter shopTrace(std::size_t sampleCount = 1000, const std::string& owner = "owner");

} // namespace perfscope::test
