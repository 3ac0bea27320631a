#include "core/symbols/jit/jit_symbols.h"

#include "core/symbols/jit/perf_map.h"

#include <fmt/format.h>
#include <unistd.h>

namespace perfscope {
namespace {

/// Anyone can put a file in /tmp, so another user's file there says nothing about this trace.
bool isPlanted(const Place& place) {
    const auto status = regularFileStatus(place.path);
    return status && place.trust != Trust::UsersWord && place.path.parent_path() == "/tmp" &&
           geteuid() != 0 && status->st_uid != 0 && status->st_uid != geteuid();
}

} // namespace

JitLog findJitLog(const Binary& marker, const SearchPlaces& places) {
    for (const Place& place : places.ofJitLog(marker, marker.path)) {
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

BinarySymbols perfMapSymbols(const Binary& memory, const SearchPlaces& places) {
    const std::string name = fmt::format("perf-{}.map", memory.pid);
    std::string problem = fmt::format(
        "Code that was made at run time. No {} was found in /tmp, "
        "beside the trace or under --symfs.",
        name);
    for (const Place& place : places.ofJitLog(memory, "/tmp/" + name)) {
        if (isPlanted(place)) {
            problem = place.path.string() + " belongs to another user. Copy it beside the trace.";
        } else if (const auto file = FileBytes::open(place.path)) {
            const auto table = std::make_shared<SymbolTable>(parsePerfMap(asText(file->bytes())));
            if (!table->empty()) {
                return {table, Layout::shifted(0), SymbolStatus::Unverified,
                        fmt::format("JIT map {}.", file->name())};
            }
            problem = file->name() + " has no lines of the form START SIZE NAME.";
        }
    }
    return {.explanation = problem};
}

} // namespace perfscope
