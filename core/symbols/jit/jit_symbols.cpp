#include "core/symbols/jit/jit_symbols.h"

#include "core/base/text.h"
#include "core/symbols/files/this_machine.h"
#include "core/symbols/jit/perf_map.h"

#include <fmt/format.h>
#include <unistd.h>

#include <iterator>

namespace perfscope {
namespace {

/// Anyone can put a file in /tmp, so another user's file there says nothing about this trace.
bool isPlanted(const Place& place) {
    const auto status = regularFileStatus(place.path);
    return status && place.trust != Trust::UsersWord && place.path.parent_path() == "/tmp" &&
           geteuid() != 0 && status->st_uid != 0 && status->st_uid != geteuid();
}

/// Under the roots of those processes, where they see a file of their own there.
std::vector<Place> placesOfProcesses(const FileFinder& finder, std::span<const std::int32_t> pids,
                                     const std::filesystem::path& file) {
    std::vector<Place> places;
    for (const std::filesystem::path& root : finder.rootsWith(pids, file)) {
        places.push_back({root / file.relative_path(), Trust::UnlessDifferent});
    }
    return places;
}

std::string perfMapPath(std::int32_t pid) {
    return fmt::format("/tmp/perf-{}.map", pid);
}

/// `objection(table, place)` says why a map is not the process's, or is empty. Without a usable
/// map, sets `problem` if there was any.
template <typename Objection>
BinarySymbols firstPerfMap(const std::vector<Place>& places, std::string& problem,
                           Objection objection) {
    for (const Place& place : places) {
        if (isPlanted(place)) {
            problem = place.path.string() + " belongs to another user. Copy it beside the trace.";
        } else if (const auto file = FileBytes::open(place.path)) {
            const auto table = std::make_shared<SymbolTable>(parsePerfMap(asText(file->bytes())));
            const std::string_view reason = table->empty()
                                                ? "has no lines of the form START SIZE NAME"
                                                : objection(*table, place);
            if (reason.empty()) {
                return {table, Layout::shifted(0), SymbolStatus::Unverified,
                        fmt::format("JIT map {}.", file->name())};
            }
            problem = fmt::format("{} {}.", file->name(), reason);
        }
    }
    return {};
}

// The first process of every container writes perf-1.map, so the name alone proves nothing.
BinarySymbols innerPerfMap(const RecordedBinary& memory, std::int32_t innerPid,
                           const FileFinder& finder, std::string& problem) {
    constexpr Nanoseconds kTimeToExit = 2 * kNanosecondsPerSecond;
    const std::string path = perfMapPath(innerPid);
    std::vector<Place> places =
        placesOfProcesses(finder, {&memory.pid, memory.hasExited ? 0U : 1U}, path);
    if (memory.sharesInnerPid) {
        problem = fmt::format(
            "Several processes had the pid {} in their own namespace, so it is unknown whose {} "
            "is. Copy this one's beside the trace as {}.",
            innerPid, baseName(path), baseName(perfMapPath(memory.pid)));
    } else {
        std::ranges::copy(finder.places().ofJitLog(memory, path), std::back_inserter(places));
    }
    return firstPerfMap(
        places, problem, [&](const SymbolTable& table, const Place& place) -> std::string_view {
            const auto status = regularFileStatus(place.path);
            if (memory.hasExited && place.path == path && status && finder.recordedAt() &&
                modificationTime(*status) > *finder.recordedAt() + kTimeToExit) {
                return "was written after the recording, by another run";
            }
            return std::ranges::any_of(
                       memory.code,
                       [&](const Mapping& code) { return table.hasSymbolIn(code.start, code.end); })
                       ? ""
                       : "lists no code where this process had any, so it is of another run";
        });
}

} // namespace

JitLog findJitLog(const Binary& marker, const FileFinder& finder) {
    std::vector<Place> places = finder.places().ofJitLog(marker, marker.path);
    // The last is the recorded path, which a container's own file comes before.
    const std::vector<Place> inner = placesOfProcesses(finder, marker.mappers, marker.path);
    places.insert(places.end() - 1, inner.begin(), inner.end());
    for (const Place& place : places) {
        const auto file = isPlanted(place) ? nullptr : FileBytes::open(place.path);
        if (auto dump = file ? parseJitdump(file->bytes()) : std::nullopt) {
            return {file, std::move(*dump)};
        }
    }
    return {};
}

BinarySymbols jitLogSymbols(const JitLog& log) {
    if (!log.file || log.file->hasChanged()) {
        return {.explanation = "The jitdump file was not found."};
    }
    const auto table = std::make_shared<SymbolTable>();
    for (const JitFunction& function : log.dump.functions) {
        table->add({.start = function.codeOffset,
                    .size = function.size,
                    .name = table->addNames(function.name)});
    }
    table->finish();
    return {table, Layout::shifted(0), SymbolStatus::Unverified,
            fmt::format("JIT log {}.", log.file->name())};
}

BinarySymbols perfMapSymbols(const RecordedBinary& memory, const FileFinder& finder) {
    const std::optional<std::int32_t> livePid =
        memory.hasExited || !mayBeThisHost(finder.host()) ? std::nullopt : innerPidOf(memory.pid);
    const std::optional<std::int32_t> innerPid = livePid ? livePid : memory.innerPid;
    const std::string path = perfMapPath(memory.pid);
    std::string problem = fmt::format(
        "Code that was made at run time. No {} was found in /tmp, beside the trace or under "
        "--symfs.",
        baseName(perfMapPath(innerPid.value_or(memory.pid))));
    std::vector<Place> places = finder.places().ofJitLog(memory, path);
    std::ranges::copy(placesOfProcesses(finder, {&memory.pid, memory.hasExited ? 0U : 1U}, path),
                      std::back_inserter(places));
    BinarySymbols found = firstPerfMap(
        places, problem, [](const SymbolTable&, const Place&) { return std::string_view(); });
    if (!found.table && innerPid) {
        found = innerPerfMap(memory, *innerPid, finder, problem);
    }
    return found.table ? found : BinarySymbols{.explanation = problem};
}

} // namespace perfscope
