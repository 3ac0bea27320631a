// The colours that the window and exported pictures share, as 0xRRGGBB.
#pragma once

#include "core/store/mappings.h"

#include <array>
#include <cstdint>
#include <string_view>

namespace perfscope {

using Rgb = std::uint32_t;

/// Okabe and Ito's colours, then three of Paul Tol's, a little lighter so that text reads on them.
inline constexpr std::array<Rgb, 10> kCategoryColors = {0x4a9bd4, 0xeba834, 0x2fb58f, 0xd48fb5,
                                                        0x8ccdf2, 0xe07b45, 0xe6da5c, 0x9a8fe0,
                                                        0xa9b558, 0x8fd9c8};
/// Less, the same, more.
inline constexpr std::array<Rgb, 3> kLightDiverging = {0x3b86c8, 0xe2e2e2, 0xdc5040};
/// Indexes kCategoryColors for each CostKind, as the states of threads are coloured: green for
/// running, blue for blocked, amber for waiting for a CPU, and violet for stolen.
inline constexpr std::array<std::size_t, 4> kCategoryOfCostKind = {2, 0, 1, 7};

/// FNV-1a, which unlike std::hash and qHash is the same everywhere.
std::uint32_t stableHash(std::string_view text);

/// Indexes kCategoryColors. Kernel code is orange, and no other binary is.
std::size_t categoryOfBinary(const Binary& binary);
/// How far a function's colour lies from its binary's towards white: 0 to 0.35.
double shadeOfFunction(std::string_view name);

} // namespace perfscope
