// Walks the stack dumps of `perf record --call-graph dwarf`.
#pragma once

#include "core/store/sample_writer.h"
#include "core/symbols/binary_image.h"

#include <memory>

namespace perfscope {

class FrameRules;
struct UnwindArchitecture;

/// The rules of all binaries, which the threads that unwind share.
class UnwindTables : public std::enable_shared_from_this<UnwindTables> {
public:
    UnwindTables(const Trace& trace, BinaryImages images);
    ~UnwindTables();

    /// For one thread. A stack that does not reach its root ends in a FrameKind::CutShort.
    StackUnwinder makeUnwinder();

private:
    class Walker;

    const Trace& trace_;
    BinaryImages images_;
    const UnwindArchitecture* architecture_;
    IdVector<BinaryId, std::unique_ptr<FrameRules>> rules_;
};

/// Says how many samples have a stack that was cut short, if any has.
std::optional<Notice> cutShortNotice(const Trace& trace);

} // namespace perfscope
