#include "core/store/values.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

namespace perfscope {
namespace {

template <typename Integer>
void appendInteger(std::string& out, Integer value, int base) {
    std::array<char, 24> digits;
    out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value, base).ptr);
}

} // namespace

void appendNumber(std::string& out, FieldType type, Unit unit, std::uint64_t value) {
    constexpr double kPercentInWhole = 100;
    if (type == FieldType::Hex) {
        out += "0x";
        appendInteger(out, value, 16);
    } else if (type == FieldType::Signed) {
        appendInteger(out, static_cast<std::int64_t>(value), 10);
    } else if (type != FieldType::Real) {
        appendInteger(out, value, 10);
    } else if (unit == Unit::Percent) {
        out += fmt::format("{:.4f}", numberOf(type, value) * kPercentInWhole);
    } else {
        out += fmt::format("{:.15g}", numberOf(type, value));
    }
}

std::string displayNumber(FieldType type, Unit unit, std::uint64_t value) {
    constexpr double kLeastWithoutDecimals = 1000;
    constexpr double kLargestInteger = 1.8e19;
    if (type == FieldType::Hex) {
        return fmt::format("{:#x}", value);
    }
    const double number = numberOf(type, value);
    const std::string sign = number < 0 ? "-" : "";
    if (type != FieldType::Real) {
        return sign + formatQuantity(number < 0 ? -value : value, unit);
    }
    if (unit == Unit::Share || unit == Unit::Percent) {
        return formatPercent(number);
    }
    const double size = std::abs(number);
    if ((size >= kLeastWithoutDecimals || unit == Unit::Nanoseconds) && size < kLargestInteger) {
        return sign + formatQuantity(static_cast<std::uint64_t>(std::round(size)), unit);
    }
    const std::string_view name = unitName(unit);
    return fmt::format("{:.3g}{}{}", number, name.empty() ? "" : " ", name);
}

} // namespace perfscope
