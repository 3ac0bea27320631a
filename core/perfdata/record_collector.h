// Files each record of the sequential pass in its place in a Recording.
#pragma once

#include "core/perfdata/features.h"
#include "core/perfdata/recording.h"
#include "core/perfdata/sample.h"

#include <string>
#include <utility>
#include <vector>

namespace perfscope {

class RecordCollector {
public:
    RecordCollector(Recording& recording, Notices& notices);

    /// `record` begins with its header.
    void add(RecordHeader header, Bytes record, RecordLocation location);
    /// The same for the plain samples that `records` begins with, as far as they continue the
    /// present chunk. Returns their size.
    std::size_t addMoreSamples(Bytes records, RecordLocation location);
    /// Completes the recording. `features` are those of the file's header, if it has any.
    void finish(FeatureSections features);

private:
    void addSample(Bytes record, RecordLocation location);
    void countRow(EventId event, BitSet<SampleBit> fields);
    void closeChunk();
    void noteTime(Nanoseconds time);
    void noteSampleTime(EventId event, Bytes record);
    void addSideBand(RecordHeader header, Bytes body);
    Bytes keep(Bytes body);
    void addToolRecord(RecordHeader header, ByteCursor body);
    void describeIds(ByteCursor body);
    void noteEvents();

    Recording& recording_;
    Notices& notices_;
    ByteOrder order_;

    SampleChunk chunk_;
    /// Where the next record lies if it continues the chunk.
    RecordLocation next_{0, 0};
    IdVector<EventId, std::uint32_t> rowsInChunk_;
    /// By event: where a sample's time lies in its record; 0 if it has none.
    IdVector<EventId, std::size_t> timeOffsets_;
    std::uint64_t rows_ = 0;
    Nanoseconds lastTime_ = 0;
    Sample scratch_;

    std::uint64_t ownerless_ = 0;
    std::uint64_t unknown_ = 0;
    std::uint64_t tooShort_ = 0;
    bool hasSchedulerCounts_ = false;
    /// A pipe may give these before the events that they describe.
    FeatureSections pipeFeatures_;
    std::vector<std::pair<std::uint64_t, std::string>> namesById_;
};

} // namespace perfscope
