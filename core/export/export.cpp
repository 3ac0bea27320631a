#include "core/export/export.h"

#include "core/base/errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace perfscope {

std::span<const ExportFormat> exportFormats() {
    static constexpr std::array<ExportFormat, 4> kFormats{{
        {"svg", "Flame graph", "svg", true, writeFlameSvg},
        {"folded", "Folded stacks", "folded", false, writeFolded},
        {"pprof", "pprof profile", "pb.gz", false, writePprof},
        {"trace-json", "Timeline for Perfetto", "json", false, writeTraceJson, true},
    }};
    return kFormats;
}

const ExportFormat& exportFormatNamed(std::string_view name) {
    const auto found = std::ranges::find(exportFormats(), name, &ExportFormat::name);
    if (found != exportFormats().end()) {
        return *found;
    }
    std::string names;
    for (const ExportFormat& format : exportFormats()) {
        names += fmt::format("{}{}", names.empty() ? "" : ", ", format.name);
    }
    throw UsageError(fmt::format("There is no format called \"{}\". --to takes {}.", name, names));
}

} // namespace perfscope
