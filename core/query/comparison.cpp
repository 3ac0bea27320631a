#include "core/query/comparison.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/query/filter.h"
#include "core/query/selection.h"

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

bool isGlobbing(FilterOperator comparison) {
    return comparison == FilterOperator::Glob || comparison == FilterOperator::NotGlob;
}

bool comparesText(FilterOperator comparison) {
    return isGlobbing(comparison) || comparison == FilterOperator::Equal ||
           comparison == FilterOperator::NotEqual;
}

} // namespace

Comparison::Comparison(const FilterSyntax& syntax, const FieldRegistry& fields)
    : field_(fieldNamedBy(syntax.field, fields)),
      operator_(syntax.comparison),
      text_(syntax.value.text),
      testsEachFunction_(field_.type == FieldType::Stack && text_.find(';') == std::string::npos) {
    const bool isLacking = fields.find(field_.name) == nullptr;
    if (isLacking || (field_.isText() && comparesText(operator_))) {
        return;
    }
    if (isGlobbing(operator_)) {
        rejectToken(syntax.value, fmt::format("{} is a number, so ~ does not apply.", field_.name));
    }
    if (const std::optional<Number> number = parseNumber(text_)) {
        number_ = *number;
    } else if (const auto time = parseSeconds(text_); time && field_.unit == Unit::Timestamp) {
        number_ = *time;
    } else {
        rejectToken(syntax.value, fmt::format("Expected a whole number for {}.", field_.name));
    }
}

std::optional<Comparison::Number> Comparison::parseNumber(std::string_view text) {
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

bool Comparison::isNegated() const {
    return operator_ == FilterOperator::NotEqual || operator_ == FilterOperator::NotGlob;
}

bool Comparison::holdsFor(Number value) const {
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
bool Comparison::holdsForText(const std::string& text) const {
    if (comparesText(operator_)) {
        return isGlobbing(operator_) ? matchesGlob(text_, text) : text == text_;
    }
    const std::optional<Number> number = parseNumber(text);
    return number && holdsFor(*number);
}

bool Comparison::holdsForCode(const Profile& profile, std::uint64_t code) const {
    if (!testsEachFunction_) {
        return holdsForText(field_.plain(profile, code)) != isNegated();
    }
    return std::ranges::any_of(profile.trace->stacks[static_cast<StackId>(code)],
                               [&](FrameId frame) { return frameMatches_[frame] != 0; }) !=
           isNegated();
}

bool Comparison::rememberedForCode(const Profile& profile, std::uint64_t code) const {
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

void Comparison::prepareForText(const Profile& profile) const {
    answers_ = std::vector<std::atomic<std::uint64_t>>(kRememberedAnswers);
    if (!testsEachFunction_) {
        return;
    }
    const Names& names = *profile.names;
    IdVector<FunctionId, std::uint8_t> matching(names.functions.size());
    parallelFor(matching.size(), [&](std::size_t index) {
        const auto function = static_cast<FunctionId>(index);
        matching[function] = holdsForText(functionLabel(*profile.trace, names.functions[function]));
    });
    const auto matches = [&](FunctionId function) { return matching[function] != 0; };
    for (const FrameId frame : names.functionOf.ids()) {
        frameMatches_.push_back(matches(names.functionOf[frame]) ||
                                std::ranges::any_of(names.inlinedAt(frame), matches));
    }
}

void Comparison::keepMatches(const Profile& profile, std::span<const SampleIndex> samples,
                             std::vector<SampleIndex>& matches) const {
    std::vector<FieldValue> values(samples.size());
    field_.read(profile, samples, values);
    const auto keepWhere = [&](auto holds) {
        std::size_t count = matches.size();
        matches.resize(count + samples.size());
        for (std::size_t index = 0; index < samples.size(); ++index) {
            matches[count] = samples[index];
            count += values[index] && holds(*values[index]) ? 1 : 0;
        }
        matches.resize(count);
    };
    if (field_.isText()) {
        std::call_once(prepared_, [&] { prepareForText(profile); });
        keepWhere([&](std::uint64_t code) { return rememberedForCode(profile, code); });
    } else if (field_.type == FieldType::Signed) {
        keepWhere([&](std::uint64_t value) { return holdsFor(static_cast<std::int64_t>(value)); });
    } else {
        keepWhere([&](std::uint64_t value) { return holdsFor(value); });
    }
}

} // namespace perfscope
