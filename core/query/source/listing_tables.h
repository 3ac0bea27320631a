// An annotation's lines or instructions as rows, for the Source tab and for `report --show`.
#pragma once

#include "core/query/results/result_table.h"
#include "core/query/source/annotation.h"

namespace perfscope {

struct ListingRow {
    /// Absent for a line without code in the function.
    std::optional<CodeCost> cost;
    /// The line's number, or the instruction's address.
    std::uint64_t place = 0;
    std::string text;
    /// "file:line", and for an inlined instruction a further line for each call that holds it.
    std::string origin;
    /// Matches the samples of its self cost.
    std::string filter;
};

struct Listing {
    bool isOfInstructions = false;
    std::vector<ListingRow> rows;
};

/// Without the file's text, only the lines that have code.
Listing listLines(const AnnotatedFile& file);
Listing listInstructions(const Annotation& annotation);
/// Its columns are Self, Total, the place and the text.
TableOf<ListingRow> tableOfListing(const Listing& listing, Unit unit);

} // namespace perfscope
