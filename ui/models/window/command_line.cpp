#include "ui/models/window/command_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace perfscope {
namespace {

std::string absoluteArgument(const std::filesystem::path& path) {
    std::error_code ignored;
    return path.empty() || path == "-" ? path : std::filesystem::absolute(path, ignored);
}

} // namespace

std::string shellQuoted(std::string_view word) {
    const auto isPlain = [](unsigned char byte) {
        return (byte < 0x80 && std::isalnum(byte) != 0) ||
               std::string_view("_-+.,/:@").find(byte) != std::string_view::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, isPlain)) {
        return std::string(word);
    }
    std::string quoted = "'";
    for (const unsigned char byte : word) {
        if (byte == '\'') {
            quoted += "'\\''";
        } else if (byte < ' ' || byte == 0x7f) {
            quoted += fmt::format("'$'\\x{:02x}''", byte);
        } else {
            quoted += static_cast<char>(byte);
        }
    }
    return quoted + "'";
}

ReopeningCommand reopeningCommand(const Session& session, const std::string& view) {
    ReopeningCommand command{"perfscope " + shellQuoted(absoluteArgument(session.path()))};
    const auto add = [&command](std::string_view option, const std::string& value) {
        if (!value.empty()) {
            command.line += fmt::format(" --{}{}{}", option, value.starts_with('-') ? '=' : ' ',
                                        shellQuoted(value));
        }
    };
    const auto omitIf = [&command](bool isShown, const char* what) {
        if (isShown) {
            command.omitted.emplace_back(what);
        }
    };
    const Selection& selection = session.selection();
    const Trace& trace = session.trace();
    const LoadOptions& options = session.source()->options();
    add("view", view);
    add("event",
        selection.event && trace.events.size() > 1 ? trace.events[*selection.event].name : "");
    add("weight", selection.weight != Selection().weight ? selection.weight : "");
    add("time", selection.range ? formatTimeRange(*selection.range) : "");
    add("filter", selection.filter);
    add("symfs", absoluteArgument(options.symbols.symfs));
    add("kallsyms", absoluteArgument(options.symbols.kallsyms));
    add("vmlinux", absoluteArgument(options.symbols.vmlinux));
    add("buildid-dir", absoluteArgument(options.symbols.buildIdDirectory));
    if (session.baselineSource() != nullptr) {
        add("baseline", absoluteArgument(session.baselineSource()->path()));
    }
    omitIf(!selection.event && trace.events.size() > 1, "the choice of all events");
    omitIf(session.baseline() && session.baselineSource() == nullptr, "the baseline range");
    omitIf(session.shape() != StackShape(), "the changes to stacks");
    omitIf(!options.symbols.located.empty(), "the located binaries");
    omitIf(options.recordedHere, "“recorded on this machine”");
    return command;
}

} // namespace perfscope
