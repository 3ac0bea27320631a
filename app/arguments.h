// From argv to a command and its arguments.
#pragma once

#include "app/command.h"

#include <optional>

namespace perfscope {

struct Invocation {
    const Command* command = nullptr;
    Arguments arguments;
};

/// Absent when it has printed the help or the version. Throws UsageError.
std::optional<Invocation> parseCommandLine(int argc, char** argv);

} // namespace perfscope
