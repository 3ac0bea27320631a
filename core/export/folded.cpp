// Folded stacks: "main;parse;read 1200", one line for each distinct list of names.
#include "core/base/errors.h"
#include "core/base/ordered_output.h"
#include "core/base/parallel.h"
#include "core/export/export.h"
#include "core/export/label_texts.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>

namespace perfscope {
namespace {

struct FoldedLine {
    /// Of the names alone, so that it is the same in every run.
    std::pair<std::uint64_t, std::uint64_t> hash;
    const StackCost* first = nullptr;
    std::uint64_t amount = 0;
};

std::vector<FoldedLine> hashedLines(const CallPaths& paths, const std::vector<StackCost>& costs,
                                    const LabelTexts& texts, const std::stop_token& stop) {
    constexpr std::size_t kLinesPerBlock = 8192;
    IdVector<Label, XXH64_hash_t> hashOf;
    for (const std::string& text : texts) {
        hashOf.push_back(XXH3_64bits(text.data(), text.size()));
    }
    std::vector<FoldedLine> lines(costs.size());
    parallelBlocks(costs.size(), kLinesPerBlock, [&](std::size_t begin, std::size_t end) {
        throwIfStopped(stop);
        std::vector<XXH64_hash_t> names;
        for (std::size_t index = begin; index < end; ++index) {
            const CallPath path = paths.groupedPathOf(costs[index]);
            names.resize(path.size());
            for (std::uint32_t steps = 0; steps < path.size(); ++steps) {
                names[steps] = hashOf[path.fromLeaf(steps)];
            }
            const XXH128_hash_t hash = XXH3_128bits(names.data(), std::span(names).size_bytes());
            lines[index] = {{hash.high64, hash.low64}, &costs[index], costs[index].amount};
        }
    });
    return lines;
}

bool readAlike(const CallPath& first, const CallPath& second, const LabelTexts& texts) {
    bool alike = first.size() == second.size();
    for (std::uint32_t steps = 0; alike && steps < first.size(); ++steps) {
        alike = first.fromLeaf(steps) == second.fromLeaf(steps) ||
                texts[first.fromLeaf(steps)] == texts[second.fromLeaf(steps)];
    }
    return alike;
}

/// Stacks that differ only in their addresses become one line. The costliest comes first.
void mergeLines(std::vector<FoldedLine>& lines, const CallPaths& paths, const LabelTexts& texts) {
    std::ranges::sort(lines, {}, &FoldedLine::hash);
    std::size_t kept = 0;
    for (const FoldedLine& line : lines) {
        if (kept > 0 && lines[kept - 1].hash == line.hash &&
            readAlike(paths.groupedPathOf(*lines[kept - 1].first), paths.groupedPathOf(*line.first),
                      texts)) {
            lines[kept - 1].amount += line.amount;
        } else if (line.amount > 0) {
            lines[kept++] = line;
        }
    }
    lines.resize(kept);
    std::ranges::stable_sort(lines, std::greater(), &FoldedLine::amount);
}

} // namespace

ExportResult writeFolded(const Scope& source, OutputFile& out, const std::stop_token& stop) {
    const CallPaths paths(source.profile, source.shape, {}, stop);
    const Costs costs =
        costSeries(paths, source.selection, Side::Current, splitFor(source.shape.group), stop)
            .costs;
    const LabelTexts texts = labelTexts(paths.labels(), foldedName);
    std::vector<FoldedLine> lines = hashedLines(paths, costs.stacks, texts, stop);
    mergeLines(lines, paths, texts);
    formatInOrder(
        lines.size(),
        [&](std::size_t index, std::string& text) {
            appendFoldedPath(text, paths.groupedPathOf(*lines[index].first), texts);
            text += ' ';
            text += fmt::format_int(lines[index].amount).c_str();
            text += '\n';
        },
        [&](std::string_view bytes) { out.write(bytes); }, stop);
    return {lines.empty(), costs.remark};
}

} // namespace perfscope
