// Seeded traces with a little of everything, for property tests and as seeds for fuzzing.
#pragma once

#include "tests/support/trace_writer.h"

namespace perfscope::test {

/// Three events of different layouts, several processes that fork, exec and map, and samples that
/// reach the file in sorted runs. The same seed gives the same contents in either byte order.
TraceWriter randomTrace(unsigned seed, std::size_t sampleCount,
                        ByteOrder order = ByteOrder::little);

/// Every field of every sample, one line for each sample.
std::vector<std::string> everyRow(const Profile& profile);

} // namespace perfscope::test
