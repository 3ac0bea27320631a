// From a path to the plain bytes of a trace, whether they are piped in or compressed as a whole.
#pragma once

#include "core/base/notices.h"
#include "core/base/progress.h"
#include "core/perfdata/file_facts.h"
#include "core/perfdata/input_file.h"

namespace perfscope {

/// Adds the file's size, time and compression to `facts`. Throws Error.
std::shared_ptr<InputFile> openTraceInput(const std::filesystem::path& path, FileFacts& facts,
                                          Notices& notices, Progress& progress);

} // namespace perfscope
