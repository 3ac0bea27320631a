// The `perfscope` lines that reopen what the window shows, or print one of its tables.
#pragma once

#include "core/query/results/ordering.h"
#include "ui/models/session.h"

#include <string>
#include <string_view>
#include <vector>

namespace perfscope {

/// A command before the file and the session's selection are added to it.
struct TableCommand {
    /// The subcommand, which is empty for the window, and its own options.
    std::vector<std::string> words;
    bool takesWeight = true;
    bool takesTransforms = true;
    bool takesBaseline = true;
    /// In place of the session's.
    std::optional<Selection> selection;
    /// What the window shows that no option can ask for.
    std::vector<std::string> omitted;

    /// An empty value leaves the option out.
    TableCommand& add(const std::string& option, const std::string& value);
    TableCommand& addOrder(const std::string& column, SortOrder order);
    /// For a table that only the range, the event and the filter bear on.
    static TableCommand plain(std::vector<std::string> words) {
        return {std::move(words), false, false, false};
    }
};

TableCommand windowCommand(const Session& session, const std::string& view);
/// Also adds to what the command omits.
std::string commandLine(const Session& session, TableCommand& command);
/// To the clipboard, and tells the user.
void copyCommand(Session& session, TableCommand command);

} // namespace perfscope
