#include "core/store/tasks.h"

#include <fmt/format.h>

#include <string_view>

namespace perfscope {
namespace {

std::string numberedLabel(const std::string& name, std::string_view noun, std::int32_t number) {
    if (number < 0) {
        return name.empty() ? fmt::format("unknown {}", noun) : name;
    }
    return name.empty() ? fmt::format("{} {}", noun, number) : fmt::format("{} ({})", name, number);
}

} // namespace

std::string TaskTable::label(ThreadId thread) const {
    return numberedLabel(threads[thread].name, "thread", threads[thread].tid);
}

std::string TaskTable::label(CommandId command) const {
    return commands[command].text.empty() ? "[unknown command]" : commands[command].text;
}

std::string TaskTable::label(ProcessId process) const {
    return numberedLabel(processes[process].name, "process", processes[process].pid);
}

} // namespace perfscope
