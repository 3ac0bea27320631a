#include "core/symbols/downloads.h"

#include "core/base/text.h"
#include "core/symbols/files/debuginfod.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

void completeImage(std::shared_ptr<const BinaryImage>& image, DebuginfodClient& client,
                   std::vector<Notice>& notices, Progress& progress) {
    const auto fetch = [&](DownloadKind kind, const BuildId& id) {
        const std::string what =
            fmt::format("{}{}", kind == DownloadKind::DebugInfo ? "the debug file of " : "",
                        baseName(image->binary().path));
        try {
            if (const auto path = id.empty()
                                      ? std::nullopt
                                      : client.fetch(kind, id, "Downloading " + what, progress)) {
                image = image->withDownload(*path);
            }
        } catch (const OverDownloadLimit& limit) {
            notices.push_back(
                {Severity::Warning,
                 fmt::format("Did not download {}, which exceeds {}.", what, limit.what())});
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

std::vector<Notice> downloadMissingFiles(const std::string& urls,
                                         std::span<const FramesOfBinary> groups,
                                         BinaryImages& images, Progress& progress) {
    std::vector<Notice> notices;
    try {
        DebuginfodClient client(urls);
        for (const FramesOfBinary& group : groups) {
            if (images[group.binary]->isElf()) {
                completeImage(images[group.binary], client, notices, progress);
            }
        }
    } catch (const Error& error) {
        // Asking on would cost a time-out for each binary.
        notices.push_back({Severity::Warning,
                           fmt::format("Downloads from debuginfod stopped: {}.", error.what())});
    }
    return notices;
}

} // namespace perfscope
