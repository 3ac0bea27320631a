#include "core/store/fields.h"

#include "core/base/errors.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace perfscope {
namespace {

constexpr std::array<std::string_view, 4> kFieldFamilies{"trace.", "mem.", "dtl.", "ibs."};

} // namespace

bool Field::appliesTo(EventId event) const {
    return std::ranges::contains(events, event);
}

FieldValue Field::valueOf(const Profile& profile, RowIndex row) const {
    FieldValue value;
    read({profile}, {&row, 1}, {&value, 1});
    return value;
}

std::string Field::plain(const Profile& profile, std::uint64_t value) const {
    std::string text;
    if (isText()) {
        appendText(profile, value, text);
    } else {
        appendNumber(text, type, unit, value);
    }
    return text;
}

std::string Field::display(const Profile& profile, std::uint64_t value) const {
    if (type == FieldType::Function) {
        return shownName(*profile.trace, profile.names->functions[static_cast<FunctionId>(value)]);
    }
    return isText() ? plain(profile, value) : displayNumber(type, unit, value);
}

std::string Field::display(const Profile& profile, RowIndex row, std::uint64_t value) const {
    const std::string meaning = meaningOf ? meaningOf(profile, row) : "";
    return meaning.empty() ? display(profile, value) : meaning;
}

Field constantField(FieldValue value) {
    return {.read = eachRow([value](const Profile&, RowIndex) { return value; })};
}

void FieldRegistry::tolerate(const FieldRegistry& other) {
    for (const Field& field : other.all()) {
        if (find(field.name) == nullptr) {
            tolerated_.push_back(field.name);
        }
    }
}

void FieldRegistry::addWhole(EventId whole, std::span<const EventId> parts) {
    for (Field& field : fields_) {
        if (std::ranges::any_of(parts, [&](EventId part) { return field.appliesTo(part); })) {
            field.events.push_back(whole);
        }
    }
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
    if (std::ranges::any_of(kFieldFamilies, isOfFamily) ||
        std::ranges::contains(tolerated_, name)) {
        return {.name = std::string(name),
                .description = "Not in this trace",
                .read = constantField({}).read};
    }
    std::vector<std::string> names(fields_.size());
    std::ranges::transform(fields_, names.begin(), &Field::name);
    const std::optional<std::string> nearest = nearestWord(name, names);
    throw UsageError(fmt::format("There is no field \"{}\".{}", name,
                                 nearest ? fmt::format(" Did you mean \"{}\"?", *nearest) : ""));
}

} // namespace perfscope
