// The listings of the Source tab, for `report --show`.

#include "core/base/registry.h"
#include "core/base/text.h"
#include "core/query/named_tables.h"
#include "core/query/source/annotation.h"
#include "core/query/stack_costs.h"

#include <fmt/format.h>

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

struct ListingRow {
    CodeCost cost;
    std::uint64_t place = 0;
    std::string text;
    std::string file;
};

ResultTable tableOfListing(std::vector<ListingRow> rows, const Annotation& annotation,
                           const ResultColumn& place, const char* textTitle) {
    TableOf<ListingRow> table(std::move(rows));
    table.add({"Self", annotation.unit},
              [](const ListingRow& row) { return valueIf(row.cost.self > 0, row.cost.self); });
    table.add({"Total", annotation.unit},
              [](const ListingRow& row) { return valueIf(row.cost.total > 0, row.cost.total); });
    table.add(place, &ListingRow::place);
    table.add({textTitle}, &ListingRow::text);
    table.add({"File"}, &ListingRow::file).show = table.onRows(
        [](const ListingRow& row, std::uint64_t) { return std::string(baseName(row.file)); });
    table.share = ResultColumn{.unit = Unit::Share}.of(
        table.onRows([all = annotation.cost.total](const ListingRow& row) {
            return shareValue(row.cost.total, all);
        }));
    table.remark = annotation.problem;
    return table;
}

const Registration<NamedTable> kSourceLines(
    {.name = "source",
     .description = "The lines of the function --of NAME, or of the hottest",
     .needs = NameDepth::Symbols,
     .make = [](const Scope& scope, const TableOptions& options, const std::stop_token& stop) {
         const auto annotation = annotationOf(scope, options.subject, stop);
         std::vector<ListingRow> rows;
         for (const AnnotatedFile& file : annotation->files) {
             for (const auto& [line, cost] : file.lines) {
                 rows.push_back({cost, line,
                                 line - 1 < file.text.lines.size() ? file.text.lines[line - 1] : "",
                                 file.recordedPath});
             }
         }
         return tableOfListing(std::move(rows), *annotation, {"Line", Unit::None}, "Source");
     }});

const Registration<NamedTable> kDisassembly(
    {.name = "disassembly",
     .description = "Its instructions",
     .needs = NameDepth::Symbols,
     .make = [](const Scope& scope, const TableOptions& options, const std::stop_token& stop) {
         const auto annotation = annotationOf(scope, options.subject, stop);
         std::vector<ListingRow> rows;
         for (const AnnotatedInstruction& instruction : annotation->instructions) {
             const SourceLine line =
                 instruction.lines.empty() ? SourceLine() : instruction.lines.front();
             rows.push_back({instruction.cost, instruction.address, instruction.text,
                             line.line == 0
                                 ? ""
                                 : fmt::format("{}:{}", annotation->files[line.file].recordedPath,
                                               line.line)});
         }
         return tableOfListing(std::move(rows), *annotation,
                               {.title = "Address", .type = FieldType::Hex}, "Instruction");
     }});

} // namespace

} // namespace perfscope
