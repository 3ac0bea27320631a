// What the BPF program of `perf record --off-cpu` puts in a sample's raw data, from perf 6.16 on.
#pragma once

#include "core/base/ids.h"
#include "core/perfdata/byte_cursor.h"

#include <optional>

namespace perfscope {

struct OffCpuPayload {
    /// The halves of the thread word. Which is the pid and which the tid depends on the writer.
    std::int32_t lowId = 0;
    std::int32_t highId = 0;
    Nanoseconds duration = 0;
    /// A context marker, then the user frames, leaf first. A view into the raw data.
    Words callchain;
    /// The first frame, or 0 without one.
    Address ip = 0;
    std::uint64_t cgroup = 0;
};

/// `raw` is what follows the raw field's size. Absent when it is shorter than its contents need.
std::optional<OffCpuPayload> parseOffCpuPayload(Bytes raw, ByteOrder order);

} // namespace perfscope
