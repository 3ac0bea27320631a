// The distinct frames and stacks of a trace. Names come later, and separately: see names.h.
#pragma once

#include "core/base/column.h"
#include "core/base/ids.h"
#include "core/perfdata/records.h"

#include <span>
#include <vector>

namespace perfscope {

enum class FrameKind : std::uint8_t {
    /// The instruction that was running.
    Exact,
    /// The instruction after a call, so its name is that of the byte before.
    Return,
    /// The root of a stack whose outer frames are unknown. Its address is a CutCause.
    CutShort,
};

enum class CutCause : std::uint8_t {
    /// A chain of frame pointers led to a word that is no return address.
    StrayWord,
    /// The rest are about stack dumps.
    DumpTooSmall,
    DumpNotCopied,
    NoBinary,
    NoTable,
    Probe,
    Unsupported,
};

struct Frame {
    Address address = 0;
    MappingId mapping = kNoMapping;
    CpuMode mode = CpuMode::Unknown;
    FrameKind kind = FrameKind::Exact;

    Address lookupAddress() const { return kind == FrameKind::Return ? address - 1 : address; }
    bool operator==(const Frame&) const = default;
};

struct StackTable {
    IdVector<FrameId, Frame> frames;
    /// By StackId: the stack's length, which its frames follow.
    Column<const FrameId*> starts;
    /// Owns what `starts` points to.
    std::vector<Column<FrameId>> blocks;

    std::size_t size() const { return starts.size(); }

    /// Leaf first.
    std::span<const FrameId> operator[](StackId stack) const {
        const FrameId* start = starts[indexOf(stack)];
        return {start + 1, indexOf(*start)};
    }
};

} // namespace perfscope
