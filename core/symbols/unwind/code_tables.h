// Answers what making stacks asks of the binaries: walks stack dumps, and checks callchains.
#pragma once

#include "core/store/code_reader.h"
#include "core/symbols/binary_image.h"

#include <atomic>

namespace perfscope {

class FrameRules;
struct UnwindArchitecture;

/// The rules of all binaries, which the threads that make stacks share.
class CodeTables : public std::enable_shared_from_this<CodeTables> {
public:
    CodeTables(const Trace& trace, BinaryImages images);
    ~CodeTables();

    /// For one thread. A dump that does not reach its root ends in a FrameKind::CutShort.
    std::unique_ptr<CodeReader> makeReader();
    /// As Trace::codeBehindStacks.
    std::map<BinaryId, std::string> codeThatWasRead() const;

private:
    class Reader;

    const BinaryImage& imageToRead(BinaryId binary);

    const Trace& trace_;
    BinaryImages images_;
    const UnwindArchitecture* architecture_;
    IdVector<BinaryId, std::unique_ptr<FrameRules>> rules_;
    std::vector<std::atomic<bool>> wasRead_;
    /// The size of a dump that the kernel could fill.
    std::size_t fullDump_ = 0;
};

} // namespace perfscope
