// The `perfscope` line that reopens what the window shows.
#pragma once

#include "ui/models/session.h"

#include <string>
#include <string_view>
#include <vector>

namespace perfscope {

/// One word for a POSIX shell, quoted only where needed. Controls take bash's $'\xNN'.
std::string shellQuoted(std::string_view word);

struct ReopeningCommand {
    std::string line;
    /// What the window shows that no option can ask for.
    std::vector<std::string> omitted;
};

ReopeningCommand reopeningCommand(const Session& session, const std::string& view);

} // namespace perfscope
