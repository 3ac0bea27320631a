#include "core/perfdata/recording.h"

#include "core/base/units.h"
#include "core/perfdata/file_header.h"
#include "core/perfdata/record_scanner.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace perfscope {
namespace {

using PartPaths = std::map<std::uint32_t, std::filesystem::path>;

PartPaths findParts(const std::filesystem::path& folder) {
    constexpr std::string_view kPrefix = "data.";
    PartPaths parts;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        const std::string name = entry.path().filename();
        std::uint32_t number = 0;
        if (name.starts_with(kPrefix) && absl::SimpleAtoi(name.substr(kPrefix.size()), &number) &&
            number < kMostDirectoryParts && entry.is_regular_file()) {
            parts[number] = entry.path();
        }
    }
    return parts;
}

/// perf writes one part for each ring buffer.
void noteMissingParts(const PartPaths& parts, const EventTable& events, Notices& notices) {
    std::uint64_t last = parts.empty() ? 0 : parts.rbegin()->first;
    for (const EventDescription& event : events.all()) {
        for (const SampleId& id : event.ids) {
            last = id.ring < kMostDirectoryParts ? std::max(last, id.ring.value_or(0)) : last;
        }
    }
    std::uint32_t firstMissing = 0;
    while (parts.contains(firstMissing)) {
        ++firstMissing;
    }
    if (firstMissing <= last) {
        notices.add(Severity::Damage,
                    fmt::format("The directory has only {} of its {}; data.{} is the first that is "
                                "missing. The samples of those CPUs are left out.",
                                parts.size(), formatCount(last + 1, "part"), firstMissing));
    }
}

void noteProblem(std::string_view problem, std::uint64_t read, std::uint64_t total,
                 Notices& notices) {
    const std::string amount =
        read >= total
            ? "All " + formatBytes(read)
            : fmt::format("The first {} of {} ({})", formatBytes(read), formatBytes(total),
                          formatPercent(static_cast<double>(read) / static_cast<double>(total)));
    notices.add(Severity::Damage, fmt::format("{}. {} of records were read.", problem, amount));
}

/// Returns the feature sections, which only a finished file has.
FeatureSections scanMainFile(const std::shared_ptr<InputFile>& file, const FileHeader& header,
                             RecordScanner& scanner, Notices& notices) {
    const FileOffset begin = std::min(header.data.offset, file->size());
    const std::uint64_t present = file->size() - begin;
    const std::uint64_t size = header.data.size == 0 ? present : header.data.size;
    auto [reached, problem] = scanner.scan(file, begin, begin + std::min(size, present));
    const bool isUnfinished = !header.isPipe && header.data.size == 0;
    if (isUnfinished) {
        problem = "The recording was never finished: perf was killed, or is still running";
    } else if (size > present) {
        problem = "The file is cut short";
    }
    if (!problem.empty()) {
        noteProblem(problem, reached - begin, size, notices);
    }
    const bool hasFeatures = !header.isPipe && !isUnfinished && size <= present;
    return hasFeatures ? readFeatureSections(*file, header, notices) : FeatureSections{};
}

void scanParts(const PartPaths& parts, Recording& recording, RecordScanner& scanner,
               Notices& notices) {
    for (const auto& [number, path] : parts) {
        const std::shared_ptr<InputFile> part = InputFile::open(path);
        part->watch();
        recording.file.size += part->size();
        const auto [reached, problem] = scanner.scan(part, 0, part->size());
        if (!problem.empty()) {
            noteProblem(fmt::format("{} in data.{}", problem, number), reached, part->size(),
                        notices);
        }
    }
    noteMissingParts(parts, recording.events, notices);
}

} // namespace

Recording readRecording(const TraceInput& input, Notices& notices, Progress& progress) {
    const auto& [facts, mainPath, file] = input;
    Recording recording{.file = facts, .records = std::make_shared<RecordStore>()};
    const FileHeader header = readFileHeader(*file);
    recording.file.byteOrder = header.order;
    recording.file.container = header.isPipe ? Container::Pipe : Container::File;
    if (!header.isPipe) {
        readEventSection(*file, header, recording.events, notices);
    }

    PartPaths parts;
    if (header.has(Feature::DirectoryFormat)) {
        recording.file.container = Container::Directory;
        if (mainPath.filename() == "data") {
            parts = findParts(std::filesystem::absolute(mainPath).parent_path());
        }
    }
    std::uint64_t totalBytes = file->size();
    for (const auto& part : parts) {
        totalBytes += std::filesystem::file_size(part.second);
    }
    progress.beginStage("Reading records", totalBytes);

    RecordCollector collector(recording, notices);
    RecordScanner scanner(recording, collector, progress);
    FeatureSections features = scanMainFile(file, header, scanner, notices);
    if (recording.file.container == Container::Directory) {
        scanParts(parts, recording, scanner, notices);
    }
    collector.finish(std::move(features));
    return recording;
}

} // namespace perfscope
