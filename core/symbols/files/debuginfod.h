// Downloads binaries and debug files by build id from the servers that DEBUGINFOD_URLS names.
#pragma once

#include "core/base/progress.h"
#include "core/perfdata/host_facts.h"

#include <filesystem>
#include <memory>
#include <optional>

namespace perfscope {

enum class DownloadKind { Executable, DebugInfo };

/// Whether the user has set DEBUGINFOD_URLS. Without it, nothing here may be used.
bool wantsDebuginfod();

/// For one thread.
class DebuginfodClient {
public:
    /// Throws Error when libdebuginfod is not installed.
    DebuginfodClient();
    ~DebuginfodClient();

    /// The file in the client's cache; absent when no server has it. `title` names the stage.
    /// Throws Cancelled, or Error when no server can be reached.
    std::optional<std::filesystem::path> fetch(DownloadKind kind, const BuildId& id,
                                               const std::string& title, Progress& progress);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace perfscope
