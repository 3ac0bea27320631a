// Says why stacks are hard to read, and how to record or name them better.
#pragma once

#include "core/store/trace.h"
#include "core/symbols/binary_image.h"

namespace perfscope {

/// Counts the samples of each binary's report, and adds notices on broken stacks and stripped code.
void adviseOnStacks(const Trace& trace, const BinaryImages& images, Names& names);

/// The trace's own `perf record` line, with this value for --call-graph.
std::string recordLineWith(const HostFacts& host, std::string_view callGraph);

} // namespace perfscope
