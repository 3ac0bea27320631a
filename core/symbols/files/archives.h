// Compressed binaries, and the bundles that `perf archive` makes.
#pragma once

#include "core/perfdata/host_facts.h"
#include "core/symbols/files/file_bytes.h"

#include <map>
#include <set>
#include <stop_token>

namespace perfscope {

/// Unpacks xz, gzip or zstd. Null when the bytes are none of these, damaged, or absurdly large.
std::shared_ptr<FileBytes> decompress(Bytes bytes, std::string name);

/// The members that belong to each build id: its binary, debug file or kallsyms.
using BundledFiles = std::multimap<BuildId, std::shared_ptr<FileBytes>>;

/// Nothing is extracted under a name, so the paths in a bundle cannot reach the file system.
BundledFiles readPerfArchive(const FileBytes& bundle, const std::set<BuildId>& wanted,
                             const std::stop_token& stop);

} // namespace perfscope
