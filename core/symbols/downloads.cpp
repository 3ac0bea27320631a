#include "core/symbols/downloads.h"

#include "core/base/text.h"
#include "core/symbols/files/debuginfod.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

void completeImage(std::shared_ptr<const BinaryImage>& image, DebuginfodClient& client,
                   Progress& progress) {
    const auto fetch = [&](DownloadKind kind, const BuildId& id) {
        const std::string title = fmt::format(
            "Downloading {}{}", kind == DownloadKind::DebugInfo ? "the debug file of " : "",
            baseName(image->binary().path));
        if (const auto path = id.empty() ? std::nullopt : client.fetch(kind, id, title, progress)) {
            image = image->withDownload(*path);
        }
    };
    const BuildId id =
        image->files().code ? image->files().code->buildId() : image->binary().buildId;
    const BinaryKind kind = image->binary().kind;
    // A kernel's debug file is about a gigabyte, which lines alone do not justify.
    if (kind != BinaryKind::File && image->symbols().table) {
        return;
    }
    if (!image->files().debug || !image->files().debug->hasDwarf()) {
        fetch(DownloadKind::DebugInfo, id);
    }
    if (!image->files().code && kind == BinaryKind::File) {
        fetch(DownloadKind::Executable, id);
    }
    if (image->files().debug && !image->sharedDwarf()) {
        fetch(DownloadKind::DebugInfo, sharedDwarfId(*image->files().debug));
    }
}

} // namespace

std::optional<Notice> downloadMissingFiles(std::span<const FramesOfBinary> groups,
                                           BinaryImages& images, Progress& progress) {
    try {
        DebuginfodClient client;
        for (const FramesOfBinary& group : groups) {
            if (images[group.binary]->isElf()) {
                completeImage(images[group.binary], client, progress);
            }
        }
    } catch (const Error& error) {
        // Asking on would cost a time-out for each binary.
        return Notice{Severity::Warning,
                      fmt::format("Downloads from DEBUGINFOD_URLS stopped: {}.", error.what())};
    }
    return std::nullopt;
}

} // namespace perfscope
