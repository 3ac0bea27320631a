#include "core/symbols/jit/jit_mappings.h"

#include "core/symbols/jit/jit_symbols.h"

#include <algorithm>
#include <ctime>

namespace perfscope {
namespace {

/// The record by which the runtime announced its dump; null without one.
const SideBandRecord* markerOf(const Recording& recording, const Binary& dump) {
    const auto found = std::ranges::find_if(recording.sideBand, [&](const SideBandRecord& record) {
        return (record.type == RecordType::Mmap || record.type == RecordType::Mmap2) &&
               asText(record.body).contains(dump.path);
    });
    return found == recording.sideBand.end() ? nullptr : &*found;
}

bool sharesClock(const Trace& trace, const Jitdump& dump) {
    return trace.hasTime && !dump.countsTicks &&
           std::ranges::any_of(trace.events, [](const Event& event) {
               return event.attr.flags.has(AttrFlag::UseClockId) &&
                      event.attr.clockId == CLOCK_MONOTONIC;
           });
}

} // namespace

void mapJitCode(Trace& trace, TaskHistory& tasks, const Recording& recording,
                const SymbolOptions& options) {
    AddressSpaces& spaces = trace.spaces;
    // Making one lists the live processes, and most traces have no dump.
    std::optional<FileFinder> finder;
    for (const BinaryId id : spaces.binaries.ids()) {
        const Binary& binary = spaces.binaries[id];
        const SideBandRecord* marker =
            isJitdumpPath(binary.path) ? markerOf(recording, binary) : nullptr;
        if (marker == nullptr) {
            continue;
        }
        const JitLog log = findJitLog(binary, finder ? *finder : finder.emplace(trace, options));
        trace.codeBehindStacks[id] = log.file ? log.file->name() : "";
        if (!log.file) {
            trace.notices.add(Severity::Warning,
                              "A runtime wrote a jit-PID.dump that was not found at its recorded "
                              "path, beside the trace or under --symfs.");
            continue;
        }
        const bool isTimed = sharesClock(trace, log.dump);
        if (!isTimed) {
            trace.notices.add(Severity::Warning,
                              "A jitdump file is on another clock than the trace, so code that was "
                              "replaced has the name of its successor. Record with -k mono.");
        }
        ByteCursor body = recording.cursor(*marker);
        const std::int32_t pid = body.i32();
        const SpaceId space =
            spaces.spaceOf(tasks.find(marker->time, pid, body.i32()).process, marker->time);
        spaces.antedateAnonymousCode(space, marker->time);
        for (const JitPlacement& placed : log.dump.placements) {
            const JitFunction& function = log.dump.functions[placed.function];
            const Mapping mapping{id, placed.address, placed.address + function.size,
                                  function.codeOffset};
            spaces.map(space, isTimed ? std::max(placed.time, marker->time) : marker->time,
                       mapping.start, mapping.end, spaces.addMapping(mapping));
        }
    }
}

} // namespace perfscope
