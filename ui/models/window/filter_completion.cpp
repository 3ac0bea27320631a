#include "ui/models/window/filter_completion.h"

#include "core/query/engine/query.h"
#include "core/query/filter.h"
#include "core/query/results/ordering.h"

#include <QRegularExpression>
#include <QRegularExpressionMatch>

#include <algorithm>
#include <map>
#include <set>

namespace perfscope {
namespace {

using Choices = std::vector<FilterCompletion::Choice>;

constexpr std::size_t kMostChoices = 50;
constexpr std::size_t kMostInspectedSamples = 20'000;

bool holdsIgnoringCase(std::string_view text, std::string_view part) {
    const auto lower = [](unsigned char byte) { return std::tolower(byte); };
    return part.empty() || !std::ranges::search(text, part, {}, lower, lower).empty();
}

Choices fieldChoices(const FieldRegistry& fields, std::string_view word) {
    Choices choices;
    for (const Field& field : fields.all()) {
        if (!field.events.empty() && holdsIgnoringCase(field.name, word)) {
            choices.push_back({field.name + " ", field.description});
        }
    }
    std::ranges::stable_partition(
        choices, [word](const auto& choice) { return choice.text.starts_with(word); });
    return choices;
}

Choices operatorChoices(const Field& field) {
    Choices choices = {{"== ", "is"}, {"!= ", "is not"}};
    if (field.isText()) {
        choices.push_back({"~ ", "matches a pattern with * and ?"});
    } else {
        choices.insert(choices.end(), {{"> ", "is more than"},
                                       {">= ", "is at least"},
                                       {"< ", "is less than"},
                                       {"<= ", "is at most"},
                                       {"& ", "has any of these bits"}});
    }
    return choices;
}

Choices functionChoices(const Profile& profile, std::string_view part,
                        const std::stop_token& stop) {
    std::set<std::string_view> found;
    for (const Function& function : profile.names->functions) {
        throwIfStopped(stop);
        if (!function.name.empty() && holdsIgnoringCase(function.name, part)) {
            found.insert(function.name);
        }
        if (found.size() == kMostChoices) {
            break;
        }
    }
    Choices choices;
    for (const std::string_view name : found) {
        choices.push_back({quoteForFilter(name), {}});
    }
    return choices;
}

/// The most frequent first, among samples spread evenly over the trace.
Choices valueChoices(const Profile& profile, const Field& field, std::string_view part) {
    const std::size_t total = profile.trace->samples.size();
    const std::size_t count = std::min(total, kMostInspectedSamples);
    Column<RowIndex> samples(count);
    for (std::size_t index = 0; index < count; ++index) {
        samples[index] = static_cast<SampleIndex>(index * total / count);
    }
    ResultTable values = runQuery(
        {{{profile, {}, &profile.trace->sampleRows(), RowSet(std::move(samples)), {field}}},
         {Measure()}});
    orderBy(values, values.columns.back());
    Choices choices;
    for (std::size_t place = 0; place < values.size() && choices.size() < kMostChoices; ++place) {
        const FieldValue value = values.columns.front().valueAt(values.rowAt(place));
        if (const std::string text = value ? values.columns.front().plain(*value) : "";
            value && holdsIgnoringCase(text, part)) {
            choices.push_back({quoteForFilter(text), {}});
        }
    }
    return choices;
}

} // namespace

FilterCompletion completeFilter(const Profile& profile, std::string_view typed,
                                const std::stop_token& stop) {
    // Whole comparisons and what joins them, then as much of one more as there is.
    static const QRegularExpression kUnfinished(
        R"(^(?:[\s(!]*+[\w.]++\s*+[=!<>~&]=?\s*+(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|[^\s"'&|()]++)[\s)]*+(?:&&|\|\|))*+)"
        R"([\s(!]*+(?<field>[\w.]*+)(?<gap>\s*+)(?:(?<operator>==|!=|~)\s*+(?<value>"?[^"]*+))?$)");
    // In Latin-1 a character is a byte, so positions carry over.
    const QRegularExpressionMatch match =
        kUnfinished.match(QString::fromLatin1(typed.data(), std::ssize(typed)));
    if (!match.hasMatch()) {
        return {};
    }
    const std::string word = match.captured("field").toStdString();
    const bool hasOperator = match.capturedLength("operator") > 0;
    if (!hasOperator && match.capturedLength("gap") == 0) {
        return {typed.size() - word.size(), fieldChoices(profile.trace->fields, word)};
    }
    const Field* field = profile.trace->fields.find(word);
    if (field != nullptr && !hasOperator) {
        return {typed.size(), operatorChoices(*field)};
    }
    if (field == nullptr || !field->isText()) {
        return {};
    }
    const auto start = static_cast<std::size_t>(match.capturedStart("value"));
    const std::string_view part =
        typed.substr(start + (typed.substr(start).starts_with('"') ? 1 : 0));
    return {start, field->type == FieldType::Stack ? functionChoices(profile, part, stop)
                                                   : valueChoices(profile, *field, part)};
}

} // namespace perfscope
