#include "core/query/condition.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/query/filter.h"
#include "core/query/selection.h"
#include "core/query/time_text.h"
#include "core/symbols/namesakes.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace perfscope {
namespace {

constexpr std::size_t kRememberedAnswers = std::size_t{1} << 18;

[[noreturn]] void rejectToken(const FilterToken& token, const std::string& message) {
    throw FilterError(message, token.position, token.length);
}

Field fieldNamedBy(const FilterToken& token, const FieldRegistry& fields) {
    try {
        return fields.require(token.text);
    } catch (const UsageError& error) {
        rejectToken(token, error.what());
    }
}

/// A period or a tracepoint's field may be in nanoseconds without saying so.
bool canHoldTime(const Field& field) {
    return field.unit == Unit::Timestamp || field.unit == Unit::Nanoseconds ||
           field.unit == Unit::Count || field.unit == Unit::None;
}

bool isGlobbing(FilterOperator comparison) {
    return comparison == FilterOperator::Glob || comparison == FilterOperator::NotGlob;
}

bool comparesText(FilterOperator comparison) {
    return isGlobbing(comparison) || comparison == FilterOperator::Equal ||
           comparison == FilterOperator::NotEqual;
}

} // namespace

Condition::Condition(const FilterSyntax& syntax, const FieldRegistry& fields)
    : field_(fieldNamedBy(syntax.field, fields)),
      operator_(syntax.comparison),
      text_(syntax.value.text),
      testsEachFunction_(field_.type == FieldType::Stack && !text_.contains(';')) {
    const bool isLacking = fields.find(field_.name) == nullptr;
    if (isLacking || (field_.isText() && comparesText(operator_))) {
        return;
    }
    if (isGlobbing(operator_)) {
        rejectToken(syntax.value, fmt::format("{} is a number, so ~ does not apply.", field_.name));
    }
    const bool isTime = field_.unit == Unit::Timestamp;
    if (double real = 0; field_.type == FieldType::Real && absl::SimpleAtod(text_, &real)) {
        number_ = orderKeyOf(field_.type, realValue(real));
    } else if (const std::optional<Number> number = parseNumber(text_)) {
        number_ = *number;
    } else if (const auto time = isTime ? parseSeconds(text_) : parseDuration(text_);
               time && canHoldTime(field_)) {
        number_ = field_.type == FieldType::Real
                      ? orderKeyOf(field_.type, realValue(static_cast<double>(*time)))
                      : *time;
    } else {
        rejectToken(syntax.value, fmt::format("Expected a whole number{} for {}.",
                                              isTime ? ", or seconds on the trace's clock,"
                                                     : (field_.unit == Unit::Nanoseconds
                                                            ? ", or a duration such as 1.5ms,"
                                                            : ""),
                                              field_.name));
    }
}

std::optional<Condition::Number> Condition::parseNumber(std::string_view text) {
    const bool isNegative = text.starts_with('-');
    text.remove_prefix(isNegative ? 1 : 0);
    const bool isHex = text.starts_with("0x") || text.starts_with("0X");
    text.remove_prefix(isHex ? 2 : 0);
    std::uint64_t magnitude = 0;
    const char* const last = text.data() + text.size();
    const auto [end, error] =
        std::from_chars(std::to_address(text.begin()), last, magnitude, isHex ? 16 : 10);
    if (error != std::errc() || end != last) {
        return std::nullopt;
    }
    return isNegative ? -Number{magnitude} : Number{magnitude};
}

bool Condition::isNegated() const {
    return operator_ == FilterOperator::NotEqual || operator_ == FilterOperator::NotGlob;
}

bool Condition::holdsFor(Number value) const {
    switch (operator_) {
    case FilterOperator::NotEqual:
        return value != number_;
    case FilterOperator::Less:
        return value < number_;
    case FilterOperator::AtMost:
        return value <= number_;
    case FilterOperator::Greater:
        return value > number_;
    case FilterOperator::AtLeast:
        return value >= number_;
    case FilterOperator::HasBits:
        return (value & number_) != 0;
    default:
        return value == number_;
    }
}

// Before negation. A tracepoint's field is text when only some events have it as a number.
bool Condition::holdsForText(const std::string& text) const {
    if (comparesText(operator_)) {
        return isGlobbing(operator_) ? matchesGlob(text_, text) : text == text_;
    }
    const std::optional<Number> number = parseNumber(text);
    return number && holdsFor(*number);
}

// Also before negation. A name that namesakes share matches them all.
bool Condition::holdsForFunction(const Profile& profile, FunctionId id) const {
    const Function& function = profile.names->functions[id];
    if (operator_ == FilterOperator::Equal || operator_ == FilterOperator::NotEqual) {
        return isCalled(*profile.trace, function, text_);
    }
    return holdsForText(functionLabel(*profile.trace, function)) ||
           (!function.distinctName.empty() && holdsForText(function.name)) ||
           (!function.publicName.empty() && holdsForText(function.publicName));
}

bool Condition::holdsForCode(const Profile& profile, std::uint64_t code) const {
    if (field_.type == FieldType::Function) {
        return holdsForFunction(profile, static_cast<FunctionId>(code)) != isNegated();
    }
    if (!testsEachFunction_) {
        std::string alias;
        if (field_.appendAlias) {
            field_.appendAlias(profile, code, alias);
        }
        return (holdsForText(field_.plain(profile, code)) ||
                (!alias.empty() && holdsForText(alias))) != isNegated();
    }
    return std::ranges::any_of(profile.trace->stacks[static_cast<StackId>(code)],
                               [&](FrameId frame) { return frameMatches_[frame] != 0; }) !=
           isNegated();
}

bool Condition::rememberedForCode(const Profile& profile, std::uint64_t code) const {
    std::atomic<std::uint64_t>& slot = answers_[(code ^ code >> 21) % kRememberedAnswers];
    const std::uint64_t entry = slot.load(std::memory_order_relaxed);
    if (entry >> 2 == code && (entry & 2) != 0) {
        return (entry & 1) != 0;
    }
    const bool holds = holdsForCode(profile, code);
    if (code >> 62 == 0) {
        slot.store(code << 2 | 2 | (holds ? 1 : 0), std::memory_order_relaxed);
    }
    return holds;
}

void Condition::prepareForText(const Profile& profile) const {
    answers_ = std::vector<std::atomic<std::uint64_t>>(kRememberedAnswers);
    if (!testsEachFunction_) {
        return;
    }
    const Names& names = *profile.names;
    IdVector<FunctionId, std::uint8_t> matching(names.functions.size());
    parallelFor(matching.size(), [&](std::size_t index) {
        const auto function = static_cast<FunctionId>(index);
        matching[function] = holdsForFunction(profile, function);
    });
    const auto matches = [&](FunctionId function) { return matching[function] != 0; };
    for (const FrameId frame : names.functionOf.ids()) {
        frameMatches_.push_back(matches(names.functionOf[frame]) ||
                                std::ranges::any_of(names.inlinedAt(frame), matches));
    }
}

void Condition::keepMatches(const Reading& reading, std::span<const RowIndex> rows,
                            std::vector<RowIndex>& matches) const {
    std::vector<FieldValue> values(rows.size());
    field_.read(reading, rows, values);
    const auto keepWhere = [&](auto holds) {
        std::size_t count = matches.size();
        matches.resize(count + rows.size());
        for (std::size_t index = 0; index < rows.size(); ++index) {
            matches[count] = rows[index];
            count += values[index] && holds(*values[index]) ? 1 : 0;
        }
        matches.resize(count);
    };
    if (field_.isText()) {
        std::call_once(prepared_, [&] { prepareForText(reading); });
        keepWhere([&](std::uint64_t code) { return rememberedForCode(reading, code); });
    } else if (field_.type == FieldType::Signed) {
        keepWhere([&](std::uint64_t value) { return holdsFor(static_cast<std::int64_t>(value)); });
    } else if (field_.type == FieldType::Real) {
        keepWhere(
            [&](std::uint64_t value) { return holdsFor(orderKeyOf(FieldType::Real, value)); });
    } else {
        keepWhere([&](std::uint64_t value) { return holdsFor(value); });
    }
}

} // namespace perfscope
