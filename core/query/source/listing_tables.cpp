#include "core/query/source/listing_tables.h"

#include "core/base/registry.h"
#include "core/base/text.h"
#include "core/query/filter.h"
#include "core/query/named_tables.h"
#include "core/query/stack_costs.h"
#include "core/symbols/short_name.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iterator>

namespace perfscope {
namespace {

std::shared_ptr<const Annotation> annotationOf(const Scope& scope, const std::string& name,
                                               const std::stop_token& stop) {
    const Costs costs = stackCosts(scope.profile, scope.selection, CostSplit::ByStack, stop);
    const std::vector<RankedFunction> ranking = rankFunctions(scope.profile, costs, stop);
    std::optional<FunctionChoice> choice = findFunction(scope.profile, costs, ranking, name, {});
    if (const auto hottest =
            name.empty() ? defaultFunction(scope.profile, ranking) : std::nullopt) {
        choice = {*hottest};
    }
    if (!choice) {
        throw UsageError(name.empty()
                             ? "The selection has no samples in mapped code."
                             : fmt::format("The trace has no function called \"{}\".", name));
    }
    return std::make_shared<Annotation>(annotate(scope.profile, costs, *choice, {}, stop));
}

template <bool OfInstructions>
ResultTable showListing(const Scope& scope, const TableOptions& options,
                        const std::stop_token& stop) {
    const auto annotation = annotationOf(scope, options.subject, stop);
    Listing listing = OfInstructions ? listInstructions(*annotation) : Listing();
    for (std::size_t file = 0; !OfInstructions && file < annotation->files.size(); ++file) {
        std::ranges::copy_if(listLines(annotation->files[file]).rows,
                             std::back_inserter(listing.rows),
                             [](const ListingRow& row) { return row.cost.has_value(); });
    }
    TableOf<ListingRow> table = tableOfListing(listing, annotation->unit);
    table.add({"File"}, [](const ListingRow& row) {
        return row.origin.substr(0, row.origin.find(", inlined at\n"));
    });
    table.share = ResultColumn{.unit = Unit::Share}.of(
        table.onRows([all = annotation->cost.total](const ListingRow& row) {
            return shareValue(row.cost->total, all);
        }));
    table.remark = annotation->problem;
    return table;
}

const Registration<NamedTable> kSourceLines(
    {"source",
     "The lines of the function --of NAME, or of the hottest",
     NameDepth::Symbols,
     {},
     showListing<false>});
const Registration<NamedTable> kDisassembly(
    {"disassembly", "Its instructions", NameDepth::Symbols, {}, showListing<true>});

} // namespace

Listing listLines(const AnnotatedFile& file) {
    std::map<std::uint64_t, ListingRow> rows;
    for (const std::string& text : file.text.lines) {
        const std::uint64_t line = rows.size() + 1;
        rows[line] = {.place = line, .text = text};
    }
    for (const auto& [line, cost] : file.lines) {
        const std::string origin = fmt::format("{}:{}", file.recordedPath, line);
        rows[line] = {cost, line, rows[line].text, escaped(origin),
                      cost.self == 0 ? "" : "srcline == " + quoteForFilter(origin)};
    }
    Listing listing;
    for (auto& [line, row] : rows) {
        listing.rows.push_back(std::move(row));
    }
    return listing;
}

Listing listInstructions(const Annotation& annotation) {
    Listing listing{true};
    for (const AnnotatedInstruction& own : annotation.instructions) {
        ListingRow& row = listing.rows.emplace_back(ListingRow{own.cost, own.address, own.text});
        row.filter = own.sampledAt.empty()
                         ? ""
                         : fmt::format("ip == {:#x}", fmt::join(own.sampledAt, " || ip == "));
        for (std::size_t level = 0; level < own.lines.size(); ++level) {
            if (const SourceLine line = own.lines[level]; line.line != 0) {
                row.origin += fmt::format(
                    "{}:{}", escaped(baseName(annotation.files[line.file].recordedPath)),
                    line.line);
                row.origin += level < own.inlined.size()
                                  ? fmt::format(" in {}, inlined at\n",
                                                escaped(shortName(own.inlined[level])))
                                  : "";
            }
        }
    }
    return listing;
}

TableOf<ListingRow> tableOfListing(const Listing& listing, Unit unit) {
    TableOf<ListingRow> table(listing.rows);
    const auto amountOf = [](std::uint64_t CodeCost::* part) {
        return [part](const ListingRow& row) {
            const std::uint64_t amount = row.cost.value_or(CodeCost()).*part;
            return valueIf(amount > 0, amount);
        };
    };
    table.add({"Self", unit, "The samples that stopped here"}, amountOf(&CodeCost::self));
    table.add({"Total", unit, "With the functions that are inlined or called here"},
              amountOf(&CodeCost::total));
    table.add(listing.isOfInstructions ? ResultColumn{.title = "Address", .type = FieldType::Hex}
                                       : ResultColumn{"Line", Unit::None},
              &ListingRow::place);
    table.add({listing.isOfInstructions ? "Instruction" : "Source"}, &ListingRow::text);
    return table;
}

} // namespace perfscope
