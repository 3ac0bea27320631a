// The values of fields and of results: 64 bits, and a type that says what they mean.
#pragma once

#include "core/base/units.h"
#include "core/store/names.h"

#include <bit>

namespace perfscope {

enum class FieldType {
    Unsigned,
    /// The value holds the bits of a std::int64_t.
    Signed,
    /// The value holds the bits of a double.
    Real,
    Hex,
    /// The value is a code for a text. Different codes may have the same text.
    Text,
    /// Text whose code is a FunctionId. Namesakes are different values.
    Function,
    /// Text whose code is a StackId. A filter on it tests each function.
    Stack,
};

using FieldValue = std::optional<std::uint64_t>;

constexpr bool isTextType(FieldType type) {
    return type >= FieldType::Text;
}

inline std::uint64_t realValue(double number) {
    return std::bit_cast<std::uint64_t>(number);
}

inline FieldValue valueIf(bool isKnown, std::uint64_t value) {
    return isKnown ? FieldValue(value) : std::nullopt;
}

/// Absent when there is no whole to be a part of.
inline FieldValue shareValue(double part, double whole) {
    return whole == 0 ? std::nullopt : FieldValue(realValue(part / whole));
}

inline double numberOf(FieldType type, std::uint64_t value) {
    if (type == FieldType::Real) {
        return std::bit_cast<double>(value);
    }
    return type == FieldType::Signed ? static_cast<double>(static_cast<std::int64_t>(value))
                                     : static_cast<double>(value);
}

inline constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;

/// Keys compare as unsigned integers in the way that their numbers do.
constexpr std::uint64_t orderKeyOf(FieldType type, std::uint64_t value) {
    if (type == FieldType::Real && (value & kSignBit) != 0) {
        return ~value;
    }
    return type == FieldType::Real || type == FieldType::Signed ? value ^ kSignBit : value;
}

constexpr std::uint64_t valueOfOrderKey(FieldType type, std::uint64_t key) {
    return type == FieldType::Real && (key & kSignBit) == 0 ? ~key : key ^ orderKeyOf(type, 0);
}

/// An unsigned sum stops at the largest number that it can hold.
inline std::uint64_t sumOfValues(FieldType type, std::uint64_t first, std::uint64_t second) {
    if (type == FieldType::Real) {
        return realValue(numberOf(type, first) + numberOf(type, second));
    }
    return type == FieldType::Signed || first + second >= first ? first + second : UINT64_MAX;
}

/// As scripts get it: no units and no digit groups.
void appendNumber(std::string& out, FieldType type, Unit unit, std::uint64_t value);
/// As people read it.
std::string displayNumber(FieldType type, Unit unit, std::uint64_t value);

} // namespace perfscope
