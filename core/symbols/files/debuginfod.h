// Downloads binaries and debug files by build id from servers that the user has asked for.
#pragma once

#include "core/base/progress.h"
#include "core/perfdata/host_facts.h"

#include <filesystem>
#include <memory>
#include <optional>

namespace perfscope {

enum class DownloadKind { Executable, DebugInfo };

/// The servers of DEBUGINFOD_URLS; empty for none.
std::string configuredDebuginfod();

/// One file is too large or too slow, and others may still come. `what` names the limit.
class OverDownloadLimit : public Error {
public:
    using Error::Error;
};

/// For one thread.
class DebuginfodClient {
public:
    /// Throws Error when libdebuginfod is not installed.
    explicit DebuginfodClient(const std::string& urls);
    ~DebuginfodClient();

    /// The file in the client's cache; absent when no server has it. `title` names the stage.
    /// Throws Cancelled, OverDownloadLimit, or Error when no server can be reached.
    std::optional<std::filesystem::path> fetch(DownloadKind kind, const BuildId& id,
                                               const std::string& title, Progress& progress);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace perfscope
