// The frame rules of one binary. libdw is asked once for each address, and equal rules are shared.
#pragma once

#include "core/symbols/binary_image.h"
#include "core/symbols/elf/dwarf_handle.h"
#include "core/symbols/unwind/frame_rule.h"

#include <absl/container/flat_hash_map.h>

#include <set>

namespace perfscope {

/// Safe from any thread.
class FrameRules {
public:
    FrameRules(const BinaryImage& image, const UnwindArchitecture& architecture);

    /// It lives as long as this object.
    const FrameRule& at(FileOffset offset);

private:
    FrameRule read(FileOffset offset);
    std::optional<FrameRule> fromTables(const BinaryFiles& files, Address address);
    FrameRule withoutTable(const ElfFile& code, Address address) const;

    const BinaryImage& image_;
    const UnwindArchitecture& architecture_;
    std::mutex mutex_;
    std::set<FrameRule> distinct_;
    absl::flat_hash_map<FileOffset, const FrameRule*> byOffset_;
    std::optional<std::unique_ptr<Dwarf_CFI, decltype(&dwarf_cfi_end)>> exceptionTable_;
    std::optional<DwarfHandle> debugTable_;
};

} // namespace perfscope
