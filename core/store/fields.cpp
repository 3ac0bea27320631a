#include "core/store/fields.h"

#include "core/base/errors.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace perfscope {
namespace {

constexpr std::array<std::string_view, 4> kFieldFamilies{"trace.", "mem.", "dtl.", "ibs."};

template <typename Integer>
void appendInteger(std::string& out, Integer value, int base) {
    std::array<char, 24> digits;
    out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value, base).ptr);
}

} // namespace

bool Field::appliesTo(EventId event) const {
    return std::ranges::find(events, event) != events.end();
}

FieldValue Field::valueOf(const Profile& profile, SampleIndex sample) const {
    FieldValue value;
    read(profile, {&sample, 1}, {&value, 1});
    return value;
}

void Field::appendPlain(const Profile& profile, std::uint64_t value, std::string& out) const {
    if (isText()) {
        appendText(profile, value, out);
    } else if (type == FieldType::Hex) {
        out += "0x";
        appendInteger(out, value, 16);
    } else if (type == FieldType::Signed) {
        appendInteger(out, static_cast<std::int64_t>(value), 10);
    } else {
        appendInteger(out, value, 10);
    }
}

std::string Field::plain(const Profile& profile, std::uint64_t value) const {
    std::string text;
    appendPlain(profile, value, text);
    return text;
}

std::string Field::display(const Profile& profile, std::uint64_t value) const {
    if (isText() || type == FieldType::Hex) {
        return plain(profile, value);
    }
    const bool isNegative = type == FieldType::Signed && static_cast<std::int64_t>(value) < 0;
    return isNegative ? "-" + formatQuantity(-value, unit) : formatQuantity(value, unit);
}

void FieldRegistry::add(Field field) {
    const auto [entry, isNew] = placeByName_.try_emplace(field.name, fields_.size());
    (isNew ? fields_.emplace_back() : fields_[entry->second]) = std::move(field);
}

const Field* FieldRegistry::find(std::string_view name) const {
    const auto found = placeByName_.find(name);
    return found == placeByName_.end() ? nullptr : &fields_[found->second];
}

Field FieldRegistry::require(std::string_view name) const {
    if (const Field* field = find(name)) {
        return *field;
    }
    const auto isOfFamily = [&](std::string_view family) {
        return name.starts_with(family) && name != family;
    };
    if (std::ranges::any_of(kFieldFamilies, isOfFamily)) {
        return {.name = std::string(name),
                .description = "Not in this trace",
                .read = eachSample([](const Profile&, SampleIndex) { return FieldValue(); })};
    }
    std::vector<std::string> names(fields_.size());
    std::ranges::transform(fields_, names.begin(), &Field::name);
    const std::optional<std::string> nearest = nearestWord(name, names);
    throw UsageError(fmt::format("There is no field \"{}\".{}", name,
                                 nearest ? fmt::format(" Did you mean \"{}\"?", *nearest) : ""));
}

} // namespace perfscope
