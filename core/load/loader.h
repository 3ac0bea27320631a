// The pipeline from a path to a profile, shared by the window and the subcommands.
#pragma once

#include "core/base/progress.h"
#include "core/decoders/pairs/pair_request.h"
#include "core/store/trace.h"
#include "core/symbols/symbol_options.h"

#include <filesystem>
#include <memory>

namespace perfscope {

class Symbolizer;

struct LoadOptions {
    SymbolOptions symbols;
    /// The user says that the trace was recorded on this machine; see HostFacts::cpuidIsAssumed.
    bool recordedHere = false;
    std::vector<PairRequest> pairs;
};

/// A trace, and the means to name it. Copies share both.
struct LoadedTrace {
    std::shared_ptr<const Trace> trace;
    std::shared_ptr<Symbolizer> symbolizer;

    /// A deeper naming reuses the work of an earlier one. Call it from one thread at a time.
    Profile named(NameDepth depth, Progress& progress) const;
    /// The same trace, to be named from other files. Its stacks stay; see Names::outdatesStacks.
    LoadedTrace withSymbols(const SymbolOptions& options) const;
};

/// Not a pipe, which can be read only once.
bool canLoadAgain(const std::filesystem::path& path);

/// `path` is a file, a directory, or "-" for standard input. Throws Error or Cancelled.
LoadedTrace loadTrace(const std::filesystem::path& path, const LoadOptions& options,
                      Progress& progress);

} // namespace perfscope
