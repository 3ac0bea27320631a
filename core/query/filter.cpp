#include "core/query/filter.h"

#include "core/query/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace perfscope {
namespace {

/// `part` is a subsequence of `whole`.
void appendAllBut(std::span<const SampleIndex> whole, std::span<const SampleIndex> part,
                  std::vector<SampleIndex>& out) {
    for (const SampleIndex sample : whole) {
        if (!part.empty() && part.front() == sample) {
            part = part.subspan(1);
        } else {
            out.push_back(sample);
        }
    }
}

} // namespace

struct Filter::Node {
    FilterSyntax::Kind kind;
    std::vector<Node> operands;
    std::unique_ptr<Comparison> comparison;

    Node(const FilterSyntax& syntax, const FieldRegistry& fields) : kind(syntax.kind) {
        if (kind == FilterSyntax::Kind::Comparison) {
            comparison = std::make_unique<Comparison>(syntax, fields);
        }
        for (const FilterSyntax& operand : syntax.operands) {
            operands.emplace_back(operand, fields);
        }
    }

    void collectFields(std::vector<const Field*>& fields) const {
        if (comparison && std::ranges::count(fields, comparison->field().name, &Field::name) == 0) {
            fields.push_back(&comparison->field());
        }
        for (const Node& operand : operands) {
            operand.collectFields(fields);
        }
    }

    void keepMatches(const Profile& profile, std::span<const SampleIndex> samples,
                     std::vector<SampleIndex>& matches) const {
        if (comparison) {
            comparison->keepMatches(profile, samples, matches);
            return;
        }
        // Those that every operand so far has matched (All), or has failed (Any and Not).
        std::vector<SampleIndex> undecided(samples.begin(), samples.end());
        for (const Node& operand : operands) {
            std::vector<SampleIndex> matched;
            operand.keepMatches(profile, undecided, matched);
            if (kind == FilterSyntax::Kind::All) {
                undecided = std::move(matched);
            } else {
                appendAllBut(std::exchange(undecided, {}), matched, undecided);
            }
        }
        if (kind == FilterSyntax::Kind::Any) {
            appendAllBut(samples, undecided, matches);
        } else {
            matches.insert(matches.end(), undecided.begin(), undecided.end());
        }
    }
};

Filter::Filter(std::string_view text, const FieldRegistry& fields)
    : root_(std::make_unique<Node>(parseFilter(text), fields)) {}

Filter::~Filter() = default;

std::vector<const Field*> Filter::fields() const {
    std::vector<const Field*> found;
    root_->collectFields(found);
    return found;
}

void Filter::keepMatches(const Profile& profile, std::span<const SampleIndex> samples,
                         std::vector<SampleIndex>& matches) const {
    root_->keepMatches(profile, samples, matches);
}

std::string equalityFilter(const Profile& profile, const Field& field, FieldValue value) {
    if (!value) {
        return field.isText() ? fmt::format("!({} ~ \"*\")", field.name)
                              : fmt::format("!({0} == 0 || {0} != 0)", field.name);
    }
    const std::string text = field.plain(profile, *value);
    return fmt::format("{} == {}", field.name, field.isText() ? quoteForFilter(text) : text);
}

std::string quoteForFilter(std::string_view text) {
    std::string quoted = "\"";
    for (const char letter : text) {
        quoted += letter == '"' || letter == '\\' ? "\\" : "";
        quoted += letter;
    }
    return quoted + '"';
}

std::string bothFilters(std::string_view first, std::string_view second) {
    if (first.empty() || second.empty()) {
        return std::string(first.empty() ? second : first);
    }
    const auto bound = [](std::string_view filter) {
        return filter.find("||") == std::string_view::npos ? std::string(filter)
                                                           : fmt::format("({})", filter);
    };
    return bound(first) + " && " + bound(second);
}

} // namespace perfscope
