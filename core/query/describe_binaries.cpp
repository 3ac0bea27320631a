#include "core/base/registry.h"
#include "core/base/text.h"
#include "core/query/colors/palette.h"
#include "core/query/describe.h"
#include "core/query/engine/query.h"
#include "core/query/named_tables.h"
#include "core/query/results/ordering.h"
#include "core/symbols/files/distribution.h"
#include "core/symbols/files/this_machine.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

/// By SymbolStatus.
constexpr std::array kStatusWords = {"not read", "verified", "unverified", "missing",
                                     "wrong build"};
constexpr std::array kStatusTints = {Tint::Neutral, Tint::Good, Tint::Warning, Tint::Bad,
                                     Tint::Bad};

std::string statusOfBinary(const BinaryReport& report) {
    return kStatusWords[indexOf(report.status)] +
           std::string(report.isStripped ? ", stripped" : "");
}

/// By binary, for those that are stripped.
std::map<BinaryId, std::string> howToGetNames(const Profile& profile) {
    std::map<BinaryId, std::string> advice;
    std::set<std::string> paths;
    for (const BinaryId id : profile.names->binaries.ids()) {
        if (profile.names->binaries[id].isStripped &&
            profile.trace->spaces.binaries[id].kind == BinaryKind::File) {
            paths.insert(advice[id] = profile.trace->spaces.binaries[id].path);
        }
    }
    const auto packages =
        packagesOfFiles(mayBeThisHost(profile.trace->host) ? paths : std::set<std::string>());
    for (auto& [id, text] : advice) {
        const auto package = packages.find(text);
        text = package == packages.end()
                   ? "For its names, install its debug package, locate an unstripped copy, or "
                     "download them from a debuginfod server."
                   : fmt::format(
                         "For its names, install the debug package of {0}, usually {0}-dbgsym, or "
                         "download them from a debuginfod server.",
                         package->second);
    }
    return advice;
}

const Registration<NamedTable> kBinaries(
    {.name = "binaries",
     .description = "Each binary's share of the whole trace, and its symbols",
     .needs = NameDepth::Symbols,
     .make = [](const Scope& scope, const TableOptions&, const std::stop_token& stop) {
         return describeBinaries(scope.profile, stop);
     }});

} // namespace

IdVector<BinaryId, std::string> explainBinaries(const Profile& profile) {
    std::map<BinaryId, std::string> advice = howToGetNames(profile);
    IdVector<BinaryId, std::string> texts;
    for (const BinaryId id : profile.names->binaries.ids()) {
        const BinaryReport& report = profile.names->binaries[id];
        const std::string named =
            report.isStripped && report.sampleCount > 0
                ? fmt::format("{} of its samples have names.",
                              formatPercent(fractionOf(report.namedCount, report.sampleCount)))
                : "";
        texts.add(joinSentences(joinSentences(report.explanation, named), advice[id]));
    }
    return texts;
}

ResultTable describeBinaries(const Profile& profile, const std::stop_token& stop) {
    const Trace& trace = *profile.trace;
    const RowSource own =
        sourceOf({profile}, trace.sampleRows(), {}, {asNumbers(*trace.fields.find("dso"))}, stop);
    RowSource inStack = own;
    inStack.includesCallers = true;
    ResultTable table = runQuery({{own, inStack}, {{.source = 0}, {.source = 1}}}, stop);
    const std::vector<ResultColumn> sums = table.columns;
    // The samples outside every mapping come last.
    table.rows =
        RowSet(0, table.size() - (table.size() > 0 && !sums[0].valueAt(table.size() - 1) ? 1 : 0));
    orderBy(table, sums[2], SortOrder::Descending, stop);
    orderBy(table, sums[1], SortOrder::Descending, stop);

    const auto binaryOf = [ids = sums[0]](RowIndex row) {
        return static_cast<BinaryId>(*ids.valueAt(row));
    };
    const auto reportOf = [binaryOf, profile](RowIndex row) -> const BinaryReport& {
        return profile.names->binaries[binaryOf(row)];
    };
    const auto shareOfAll = [&](const char* title, const char* description,
                                const ResultColumn& counts) {
        return ResultColumn{title, Unit::Share, description, true}.of(
            [counts, all = trace.samples.size()](RowIndex row) {
                return shareValue(counts.numberAt(row), all);
            });
    };
    table.columns = {
        ResultColumn{"Binary"}.ofText([binaryOf, &trace](RowIndex row) {
            return std::string(baseName(trace.spaces.binaries[binaryOf(row)].path));
        }),
        shareOfAll("Self", "The share of all samples that were taken in it", sums[1]),
        shareOfAll("In stack", "The share of all samples whose stack passes through it", sums[2]),
        ResultColumn{"Symbols", {}, "Verified: the file has the recorded build id"}.ofText(
            [reportOf](RowIndex row) { return statusOfBinary(reportOf(row)); }),
        ResultColumn{"From"}.ofText([binaryOf, texts = explainBinaries(profile)](RowIndex row) {
            return texts[binaryOf(row)];
        })};
    table.columns[0].swatch = [binaryOf, &trace](RowIndex row) {
        return Tint{Tint::Category, categoryOfBinary(trace.spaces.binaries[binaryOf(row)])};
    };
    table.columns[3].swatch = [reportOf](RowIndex row) {
        return Tint{reportOf(row).isStripped ? Tint::Warning
                                             : kStatusTints[indexOf(reportOf(row).status)]};
    };
    table.columns.insert(
        table.columns.end() - 1,
        ResultColumn{"Named", Unit::Share, "The share of its own samples that a symbol names"}.of(
            [reportOf](RowIndex row) {
                return shareValue(reportOf(row).namedCount, reportOf(row).sampleCount);
            }));
    table.share = table.columns[1];
    return table;
}

} // namespace perfscope
