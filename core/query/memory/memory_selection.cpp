#include "core/query/memory/memory_selection.h"

#include "core/decoders/memory/memory_fields.h"
#include "core/query/filter.h"

#include <fmt/format.h>

namespace perfscope {

const MemoryTable& memoryTableOf(const Trace& trace) {
    return *trace.decoded.memory;
}

Selection memorySelection(const Trace& trace, Selection selection) {
    const IdVector<EventId, MemoryFacts>& facts = memoryTableOf(trace).factsOfEvent;
    bool hasAccesses = false;
    for (const EventId event : facts.ids()) {
        hasAccesses |= facts[event].traits != 0 &&
                       (event == selection.event || trace.wholeOf(event) == selection.event);
    }
    if (!hasAccesses) {
        selection.event.reset();
    }
    return selection;
}

RowSource accessesBy(const Scope& scope, std::vector<Field> by, const std::stop_token& stop) {
    return sourceOf(scope, scope.trace().sampleRows(),
                    memorySelection(scope.trace(), scope.selection), std::move(by), stop);
}

Field levelNumbers(const MemoryTable& memory) {
    return {.read = eachRow([&memory](const Profile&, SampleIndex sample) {
                return indexOf(memory.level[sample]);
            })};
}

std::string levelFilter(MemoryLevel level) {
    return level == MemoryLevel::Unknown ? "!(mem.level ~ \"*\")"
                                         : "mem.level == " + quoteForFilter(memoryLevelName(level));
}

std::string processCondition(const Trace& trace, const MemoryPage& page) {
    if (!page.process || !memoryTableOf(trace).hasSeveralProcesses) {
        return {};
    }
    const std::int32_t pid = trace.tasks.processes[*page.process].pid;
    return pid == kNoTid ? "" : fmt::format(" && pid == {}", pid);
}

std::string addressFilter(const Trace& trace, const MemoryPage& page, ValueRange addresses) {
    const std::string filter =
        addresses.low == addresses.high
            ? fmt::format("mem.addr == {:#x}", addresses.low)
            : fmt::format("mem.addr >= {:#x} && mem.addr <= {:#x}", addresses.low, addresses.high);
    return filter + processCondition(trace, page);
}

std::string placeLabel(const Trace& trace, const MemoryPage& page) {
    const bool namesProcess = page.process && memoryTableOf(trace).hasSeveralProcesses;
    return regionLabel(trace, page) +
           (namesProcess ? " of " + trace.tasks.label(*page.process) : "");
}

std::string leafLabel(const Profile& profile, SampleIndex sample) {
    const std::optional<FrameId> leaf = profile.trace->leafFrame(sample);
    const Names& names = *profile.names;
    return leaf ? shownName(*profile.trace, names.functions[names.functionOf[*leaf]]) : "[unknown]";
}

} // namespace perfscope
