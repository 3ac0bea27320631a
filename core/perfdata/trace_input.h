// From a path to the plain bytes of a trace, whether they are piped in or compressed as a whole.
#pragma once

#include "core/base/notices.h"
#include "core/base/progress.h"
#include "core/perfdata/file_facts.h"
#include "core/perfdata/input_file.h"

namespace perfscope {

struct TraceInput {
    /// With its path, size, time and compression.
    FileFacts facts;
    /// The path itself or, for a directory, the file `data` in it.
    std::filesystem::path mainPath;
    std::shared_ptr<InputFile> file;
};

/// `path` is a file, a directory, or "-" for standard input. Throws Error.
TraceInput openTraceInput(const std::filesystem::path& path, Notices& notices, Progress& progress);

} // namespace perfscope
