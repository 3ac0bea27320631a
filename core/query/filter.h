// Conditions on fields, in the syntax of perf's tracepoint filters.
#pragma once

#include "core/base/errors.h"
#include "core/store/trace.h"

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perfscope {

class FilterError : public UsageError {
public:
    FilterError(const std::string& message, std::size_t position, std::size_t length)
        : UsageError(message), position_(position), length_(length) {}

    /// The bytes of the filter's text that are at fault.
    std::size_t position() const { return position_; }
    std::size_t length() const { return length_; }

private:
    std::size_t position_;
    std::size_t length_;
};

/// A comparison with an absent value is false, whatever the operator.
class Filter {
public:
    /// `fields` are those of one table. Parsing reads no rows. Throws FilterError.
    Filter(std::string_view text, const FieldRegistry& fields);
    ~Filter();

    /// The fields that the text names, each once.
    std::vector<const Field*> fields() const;

    /// The deepest naming that any of them needs.
    NameDepth needs() const;

    /// Appends the rows that match. Safe from any thread, for one profile.
    void keepMatches(const Reading& reading, std::span<const RowIndex> rows,
                     std::vector<RowIndex>& matches) const;

private:
    struct Node;
    std::unique_ptr<Node> root_;
};

/// A filter that matches this value of the field: `comm == "clerk 1"`.
std::string equalityFilter(const Profile& profile, const Field& field, FieldValue value);
/// A string literal for a filter.
std::string quoteForFilter(std::string_view text);
/// Both conditions; either may be empty.
std::string bothFilters(std::string_view first, std::string_view second);

} // namespace perfscope
