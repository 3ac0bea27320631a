// `perfscope info`: what a trace says about itself.
#include "app/command.h"
#include "core/base/output_file.h"
#include "core/base/text.h"
#include "core/query/describe.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace perfscope {
namespace {

DetailSection sectionOfBinaries(const Profile& profile) {
    DetailSection section{"Binaries"};
    const IdVector<BinaryId, std::string> explanations = explainBinaries(profile);
    for (const BinaryId binary : profile.names->binaries.ids()) {
        const BinaryReport& report = profile.names->binaries[binary];
        const Binary& recorded = profile.trace->spaces.binaries[binary];
        if (report.status != SymbolStatus::NotNeeded) {
            section.rows.push_back({recorded.path,
                                    recorded.buildId.empty() ? "no build id" : recorded.buildId,
                                    explanations[binary]});
        }
    }
    return section;
}

DetailSection sectionOfNotices(const Profile& profile) {
    constexpr std::array kSeverityNames{"note", "warning", "damage"};
    DetailSection section{"Notices"};
    for (const Notice& notice : allNotices(profile)) {
        section.rows.push_back({kSeverityNames[indexOf(notice.severity)], notice.describe()});
    }
    return section;
}

void printSections(const std::vector<DetailSection>& sections) {
    constexpr std::size_t kWidestName = 40;
    OutputFile out("-", {});
    for (const DetailSection& section : sections) {
        std::size_t width = 0;
        for (const DetailRow& row : section.rows) {
            width = std::clamp(row.name.size(), width, kWidestName);
        }
        std::string text = section.title + "\n";
        for (const DetailRow& row : section.rows) {
            text += fmt::format("  {:<{}}  {}", escaped(row.name), width, escaped(row.value));
            text += row.explanation.empty() ? "\n" : "  (" + escaped(row.explanation) + ")\n";
        }
        out.write(text + (&section == &sections.back() ? "" : "\n"));
    }
    out.commit();
}

ResultTable tableOfSections(const std::vector<DetailSection>& sections) {
    struct Row : DetailRow {
        std::string section;
    };
    std::vector<Row> rows;
    for (const DetailSection& section : sections) {
        for (const DetailRow& row : section.rows) {
            rows.push_back({row, section.title});
        }
    }
    TableOf<Row> table(std::move(rows));
    table.add({"section"}, &Row::section);
    table.add({"name"}, &Row::name);
    table.add({"value"}, &Row::value);
    table.add({"detail"}, &Row::explanation);
    // An empty text is still a text.
    for (ResultColumn& column : table.columns) {
        column = column.of(std::identity());
    }
    return table;
}

ExitStatus runInfo(const Arguments& arguments) {
    const Scope scope =
        openScope(arguments, [](const Trace&, const Selection&) { return NameDepth::Symbols; });
    const Profile& profile = scope.profile;
    std::vector<DetailSection> sections = describeTrace(profile);
    if (scope.selection != Selection{}) {
        sections.front().rows.push_back(
            {"Selected", formatCount(scope.samples({}).size(), "sample")});
    }
    sections.push_back(sectionOfBinaries(profile));
    sections.push_back(sectionOfNotices(profile));
    std::erase_if(sections, [](const DetailSection& section) { return section.rows.empty(); });
    if (styleFrom(arguments).format == TableFormat::Table) {
        printSections(sections);
    } else {
        printTable(tableOfSections(sections), arguments);
    }
    // The output already holds the notices; only damage needs saying twice.
    return scope.trace().notices.hasDamage() ? finishWithNotices(scope) : ExitStatus::Done;
}

const Registration<Command> kInfoCommand(
    {.rank = 10,
     .name = "info",
     .description = "Print the header, events, sample ids, fields, binaries and notices",
     .options = {Option::Format},
     .run = runInfo});

} // namespace
} // namespace perfscope
