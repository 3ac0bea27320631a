#include "core/query/filter.h"

#include "core/query/condition.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace perfscope {
namespace {

/// `part` is a subsequence of `whole`.
void appendAllBut(std::span<const RowIndex> whole, std::span<const RowIndex> part,
                  std::vector<RowIndex>& out) {
    for (const RowIndex row : whole) {
        if (!part.empty() && part.front() == row) {
            part = part.subspan(1);
        } else {
            out.push_back(row);
        }
    }
}

} // namespace

struct Filter::Node {
    FilterSyntax::Kind kind;
    std::vector<Node> operands;
    std::unique_ptr<Condition> comparison;

    Node(const FilterSyntax& syntax, const FieldRegistry& fields) : kind(syntax.kind) {
        if (kind == FilterSyntax::Kind::Comparison) {
            comparison = std::make_unique<Condition>(syntax, fields);
        }
        for (const FilterSyntax& operand : syntax.operands) {
            operands.emplace_back(operand, fields);
        }
    }

    void collectFields(std::vector<const Field*>& fields) const {
        if (comparison && !std::ranges::contains(fields, comparison->field().name, &Field::name)) {
            fields.push_back(&comparison->field());
        }
        for (const Node& operand : operands) {
            operand.collectFields(fields);
        }
    }

    void keepMatches(const Reading& reading, std::span<const RowIndex> rows,
                     std::vector<RowIndex>& matches) const {
        if (comparison) {
            comparison->keepMatches(reading, rows, matches);
            return;
        }
        // Those that every operand so far has matched (All), or has failed (Any and Not).
        std::vector<RowIndex> undecided(rows.begin(), rows.end());
        for (const Node& operand : operands) {
            std::vector<RowIndex> matched;
            operand.keepMatches(reading, undecided, matched);
            if (kind == FilterSyntax::Kind::All) {
                undecided = std::move(matched);
            } else {
                appendAllBut(std::exchange(undecided, {}), matched, undecided);
            }
        }
        if (kind == FilterSyntax::Kind::Any) {
            appendAllBut(rows, undecided, matches);
        } else {
            matches.append_range(undecided);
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

NameDepth Filter::needs() const {
    NameDepth depth = NameDepth::None;
    for (const Field* field : fields()) {
        depth = std::max(depth, field->needs);
    }
    return depth;
}

void Filter::keepMatches(const Reading& reading, std::span<const RowIndex> rows,
                         std::vector<RowIndex>& matches) const {
    root_->keepMatches(reading, rows, matches);
}

std::string equalityFilter(const Profile& profile, const Field& field, FieldValue value) {
    if (!value) {
        return field.isText() ? fmt::format("!({} ~ \"*\")", field.name)
                              : fmt::format("!({0} == 0 || {0} != 0)", field.name);
    }
    const std::string text = field.type == FieldType::Real
                                 ? fmt::format("{}", numberOf(field.type, *value))
                                 : field.plain(profile, *value);
    if (field.type == FieldType::Stack && !text.contains(';')) {
        // By itself, one name would match any frame.
        return fmt::format("{0} == {1} && {0} !~ \"*;*\"", field.name, quoteForFilter(text));
    }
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
        return filter.contains("||") ? fmt::format("({})", filter) : std::string(filter);
    };
    return bound(first) + " && " + bound(second);
}

} // namespace perfscope
