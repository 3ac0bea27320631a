// Reads the parts of samples that stay in the file: raw payloads, registers, branch stacks.
#pragma once

#include "core/perfdata/sample.h"
#include "core/store/trace.h"
#include "core/store/values.h"

#include <functional>
#include <optional>
#include <vector>

namespace perfscope {

/// One sample's record, read again. Moving it keeps the views in `sample` valid.
struct SampleRecord {
    std::vector<std::byte> bytes;
    Sample sample;
};

/// Absent for a sample that a decoder made. Throws Error when the file has changed.
std::optional<SampleRecord> readSampleRecord(const Trace& trace, SampleIndex sample);

/// Visits every row of the events, in parallel and in no order. Throws Error likewise.
void forEachSampleRecord(const Trace& trace, std::span<const EventId> events,
                         const std::stop_token& stop,
                         const std::function<void(EventId, EventRow, const Sample&)>& visit);

/// A reader for a field that lies in the records of `events`. A few samples are read one by one;
/// for more, the field is read once for all and kept. `extract` is called from several threads.
FieldReader recordReader(std::vector<EventId> events,
                         std::function<FieldValue(EventId, const Sample&)> extract);

} // namespace perfscope
