// A seeded trace with rows in every table.
#pragma once

#include "tests/support/dispatch_writer.h"

namespace perfscope::test {

/// Five threads on two vCPUs, which run, are sampled, wait, wake and rename themselves.
/// `cpu-clock` samples have a weight.
DispatchWriter busyTrace(unsigned seed, std::size_t stepCount, bool withOffCpuSamples = false);

} // namespace perfscope::test
