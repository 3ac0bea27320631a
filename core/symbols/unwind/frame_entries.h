// The entries of .eh_frame, which give the bounds of functions even where symbols are stripped.
#pragma once

#include "core/base/ids.h"
#include "core/perfdata/byte_cursor.h"

#include <optional>

namespace perfscope {

struct FunctionBounds {
    Address start = 0;
    std::uint64_t size = 0;
    /// Absent where it does not use the stack, or the machine is not x86 or AArch64.
    std::optional<bool> hasFramePointer;
};

/// The bytes of a table, and what reading them needs.
struct FrameTable {
    Bytes bytes;
    Address address = 0;
    unsigned elfMachine = 0;
    ByteOrder order = ByteOrder::native;
    bool is64Bit = true;
};

class FrameEntries {
public:
    FrameEntries() = default;
    /// A damaged table gives the entries before the damage.
    explicit FrameEntries(const FrameTable& table);

    /// Ascending.
    const std::vector<FunctionBounds>& all() const { return functions_; }
    std::optional<FunctionBounds> find(Address address) const;
    /// Where the function does not show it, by what most of the others do.
    bool omitsFramePointerAt(Address address) const;

private:
    std::vector<FunctionBounds> functions_;
    bool mostOmitFramePointer_ = false;
};

} // namespace perfscope
