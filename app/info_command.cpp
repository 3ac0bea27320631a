// `perfscope info`: what a trace says about itself.
#include "app/command.h"
#include "app/table_output.h"
#include "core/base/text.h"
#include "core/query/describe.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace perfscope {
namespace {

DetailSection sectionOfBinaries(const Profile& profile) {
    DetailSection section{"Binaries"};
    for (const BinaryId binary : profile.names->binaries.ids()) {
        const BinaryReport& report = profile.names->binaries[binary];
        const Binary& recorded = profile.trace->spaces.binaries[binary];
        if (report.status != SymbolStatus::NotNeeded) {
            section.rows.push_back({recorded.path,
                                    recorded.buildId.empty() ? "no build id" : recorded.buildId,
                                    report.explanation});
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

void writeSectionRows(const std::vector<DetailSection>& sections, TableFormat format) {
    TableOutput table(format, {{"section"}, {"name"}, {"value"}, {"detail"}});
    RowBuffer rows(table);
    for (const DetailSection& section : sections) {
        for (const DetailRow& row : section.rows) {
            for (const std::string* cell :
                 {&section.title, &row.name, &row.value, &row.explanation}) {
                rows.text(*cell);
            }
        }
    }
    table.write(rows);
    table.finish();
}

ExitStatus runInfo(const Arguments& arguments) {
    Progress progress;
    const LoadedTrace loaded = loadTrace(arguments.file, arguments.load, progress);
    const Selection selection = selectionFrom(arguments, *loaded.trace);
    const Profile profile = nameForFields(loaded, {loaded.trace->fields.find("sym"), 1}, selection);
    std::vector<DetailSection> sections = describeTrace(profile);
    if (selection != Selection{}) {
        sections.front().rows.push_back(
            {"Selected", formatCount(selectSamples(profile, selection).size(), "sample")});
    }
    sections.push_back(sectionOfBinaries(profile));
    sections.push_back(sectionOfNotices(profile));
    std::erase_if(sections, [](const DetailSection& section) { return section.rows.empty(); });
    if (const TableFormat format = tableFormatNamed(arguments.format);
        format == TableFormat::Table) {
        printSections(sections);
    } else {
        writeSectionRows(sections, format);
    }
    // The output already holds the notices; only damage needs saying twice.
    return loaded.trace->notices.hasDamage() ? finishWithNotices(profile) : ExitStatus::Done;
}

const Registration<Command> kInfoCommand(
    {.rank = 10,
     .name = "info",
     .description = "Print the header, events, sample ids, fields, binaries and notices",
     .options = {Option::Format},
     .run = runInfo});

} // namespace
} // namespace perfscope
