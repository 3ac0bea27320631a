// Finds the files behind a trace's binaries, and from them unwinds stacks and names frames.
#pragma once

#include "core/base/progress.h"
#include "core/perfdata/recording.h"
#include "core/store/sample_writer.h"
#include "core/store/trace.h"
#include "core/symbols/symbol_options.h"

#include <memory>

namespace perfscope {

/// Reads each binary once, when it is first needed. The trace must outlive it.
class Symbolizer {
public:
    /// Throws Error when a file that the options name cannot be read.
    Symbolizer(const Trace& trace, SymbolOptions options);
    ~Symbolizer();

    /// Maps the code that jitdump files describe. Called before the address spaces are sealed.
    void addJitCode(Trace& trace, TaskHistory& tasks, const Recording& recording);

    /// For SampleWriter::readCodeWith, once the address spaces are sealed.
    CodeReaderMaker codeReaders(const std::stop_token& stop);
    /// As Trace::codeBehindStacks, once the stacks are made.
    std::map<BinaryId, std::string> codeThatWasRead();

    /// Names every frame of the finished trace. NameDepth::None opens no file.
    std::shared_ptr<const Names> resolve(NameDepth depth, Progress& progress);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace perfscope
