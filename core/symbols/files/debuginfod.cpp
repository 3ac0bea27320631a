#include "core/symbols/files/debuginfod.h"

#include "core/base/descriptor.h"
#include "core/base/errors.h"
#include "core/store/names.h"
#include "core/symbols/files/this_machine.h"
#include "core/symbols/text_lines.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace perfscope {
namespace {

/// The library brings curl and some thirty others with it, which would slow every start.
template <typename Function>
Function* debuginfodFunction(const char* name) {
    static void* const library = dlopen(DEBUGINFOD_SONAME, RTLD_LAZY);
    void* function = library == nullptr ? nullptr : dlsym(library, name);
    if (function == nullptr) {
        throw Error("libdebuginfod is not installed");
    }
    return reinterpret_cast<Function*>(function);
}

#define PERFSCOPE_DEBUGINFOD(name) debuginfodFunction<decltype(name)>(#name)

/// The library takes its servers from the environment alone, so a client puts its own there.
std::mutex urlsMutex;
/// What the user had set, while a client has put its own there.
std::string displacedUrls;
int displacingClients = 0;
/// Adding a variable could move the environment under another thread; changing one cannot.
[[maybe_unused]] const int kHasUrlsVariable = setenv(DEBUGINFOD_URLS_ENV_VAR, "", 0);

struct Transfer {
    Progress& progress;
    const std::string& title;
    long total = 0;
    long done = 0;
};

/// Returns 1 to abandon the transfer.
int reportTransfer(debuginfod_client* client, long done, long total) noexcept {
    try {
        auto& transfer =
            *static_cast<Transfer*>(PERFSCOPE_DEBUGINFOD(debuginfod_get_user_data)(client));
        if (total != transfer.total || done < transfer.done) {
            transfer.progress.beginStage(transfer.title, std::max(total, 0L));
            transfer.total = total;
            transfer.done = 0;
        }
        transfer.progress.advance(done - std::exchange(transfer.done, done));
        return 0;
    } catch (const std::exception&) {
        return 1;
    }
}

} // namespace

std::string configuredDebuginfod() {
    const std::scoped_lock lock(urlsMutex);
    return std::string(withoutBlanks(
        displacingClients > 0 ? displacedUrls : environmentValue(DEBUGINFOD_URLS_ENV_VAR)));
}

struct DebuginfodClient::State {
    std::unique_ptr<debuginfod_client, decltype(&debuginfod_end)> client;
};

DebuginfodClient::DebuginfodClient(const std::string& urls)
    : state_(new State{
          {PERFSCOPE_DEBUGINFOD(debuginfod_begin)(), PERFSCOPE_DEBUGINFOD(debuginfod_end)}}) {
    if (!state_->client) {
        throw Error("its client could not start");
    }
    PERFSCOPE_DEBUGINFOD(debuginfod_set_progressfn)(state_->client.get(), reportTransfer);
    const std::scoped_lock lock(urlsMutex);
    if (displacingClients++ == 0) {
        displacedUrls = environmentValue(DEBUGINFOD_URLS_ENV_VAR);
    }
    setenv(DEBUGINFOD_URLS_ENV_VAR, urls.c_str(), 1);
}

DebuginfodClient::~DebuginfodClient() {
    const std::scoped_lock lock(urlsMutex);
    if (--displacingClients == 0) {
        setenv(DEBUGINFOD_URLS_ENV_VAR, displacedUrls.c_str(), 1);
    }
}

std::optional<std::filesystem::path> DebuginfodClient::fetch(DownloadKind kind, const BuildId& id,
                                                             const std::string& title,
                                                             Progress& progress) {
    progress.beginStage(title);
    Transfer transfer{progress, title};
    PERFSCOPE_DEBUGINFOD(debuginfod_set_user_data)(state_->client.get(), &transfer);
    const auto find = kind == DownloadKind::Executable
                          ? PERFSCOPE_DEBUGINFOD(debuginfod_find_executable)
                          : PERFSCOPE_DEBUGINFOD(debuginfod_find_debuginfo);
    char* path = nullptr;
    // A length of 0 says that the id is in hex.
    const int descriptor =
        find(state_->client.get(), reinterpret_cast<const unsigned char*>(id.c_str()), 0, &path);
    const std::unique_ptr<char, decltype(&std::free)> owner(path, &std::free);
    if (descriptor >= 0) {
        close(descriptor);
        return path;
    }
    throwIfStopped(progress.stopToken());
    if (descriptor == -EFBIG || descriptor == -ETIME) {
        throw OverDownloadLimit(descriptor == -EFBIG ? "DEBUGINFOD_MAXSIZE" : "DEBUGINFOD_MAXTIME");
    }
    if (errno = -descriptor; errno != ENOENT) {
        throw Error(systemErrorText());
    }
    return std::nullopt;
}

} // namespace perfscope
