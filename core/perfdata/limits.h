// What perfscope refuses to go beyond. docs/formats.md lists these for users.
#pragma once

#include <cstddef>
#include <cstdint>

namespace perfscope {

inline constexpr std::size_t kMostEvents = 16'384;
inline constexpr std::uint32_t kMostCpus = 32'768;
inline constexpr std::uint64_t kMostSamples = 4'000'000'000;
inline constexpr std::size_t kMostDirectoryParts = kMostCpus;

/// Stack dumps, which compress best, shrink about a hundredfold.
inline constexpr std::uint64_t kMostCompressionRatio = 2'000;
inline constexpr std::uint64_t kAlwaysUnpackedBytes = std::uint64_t{256} << 20;

/// Throws Error when that much has come out of so little.
void requirePlausibleUnpacking(std::uint64_t packedBytes, std::uint64_t unpackedBytes);

} // namespace perfscope
