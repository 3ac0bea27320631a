// What can show that a file is not the recorded one when there is no build id to compare.
#pragma once

#include "core/store/mappings.h"
#include "core/symbols/elf/elf_file.h"

namespace perfscope {

/// False when a machine of the trace's architecture cannot run the file.
bool fitsArchitecture(const ElfFile& file, const HostFacts& host);

/// The offset of an executable segment in the recorded file, if a mapping has just its size.
std::optional<FileOffset> mappedOffsetOf(const Segment& segment, std::span<const Mapping> code);

/// Whether loading a file of this layout gives one of the executable mappings.
bool fitsMappings(const Layout& layout, std::span<const Mapping> code);

/// Whether `debug` has the checksum that the .gnu_debuglink section of `code` asks for.
bool fitsDebugLink(const ElfFile& debug, const ElfFile& code);

} // namespace perfscope
