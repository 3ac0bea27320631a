// The file that a recording goes to. It is always a new one: given an existing trace, perf would
// rename it and delete the one before, NAME.old.
#pragma once

#include <filesystem>

namespace perfscope {

/// Also true of a dangling link.
bool isNameTaken(const std::filesystem::path& path);
/// The first of perf.data, perf-2.data, perf-3.data... that `folder` lacks.
std::filesystem::path freeTraceName(const std::filesystem::path& folder);

/// Creates it empty and private, which perf then fills in place. Throws Error if it exists.
void reserveRecordFile(const std::filesystem::path& path);

enum class RecordedFile { Empty, Unfinished, Finished };

/// For a reserved file, once perf has ended. One that perf gave up before any sample is removed.
RecordedFile settleRecordFile(const std::filesystem::path& path);

} // namespace perfscope
