#include "core/store/payloads.h"

#include "core/base/parallel.h"

#include <atomic>
#include <mutex>
#include <thread>

namespace perfscope {
namespace {

constexpr std::size_t kRowsPerTask = 8192;
constexpr std::uint64_t kMostWindowBytes = 256 << 10;
// Beyond this gap, another read is cheaper than copying what lies between.
constexpr std::uint64_t kMostGapBytes = 32 << 10;
constexpr std::uint64_t kUsualRecordBytes = 1024;
constexpr std::size_t kMostSingleReads = 512;

bool parseAgain(const Trace& trace, Bytes record, Sample& sample) {
    const ByteOrder order = trace.file.byteOrder;
    const auto event =
        trace.recordedEvents.eventOfSample(record.subspan(RecordHeader::kSize), order);
    try {
        if (event != kNoEvent) {
            parseSample(trace.recordedEvents[event].attr, record, order, sample);
        }
        return event != kNoEvent;
    } catch (const Truncated&) {
        return false;
    }
}

/// The end of the rows from `first` on that are worth one read.
std::size_t endOfWindow(std::span<const RecordLocation> locations, std::size_t first) {
    const RecordLocation limit = locations[first] + kMostWindowBytes;
    std::size_t end = first + 1;
    while (end < locations.size() && locations[end - 1] <= locations[end] &&
           locations[end] < std::min(limit, locations[end - 1] + kMostGapBytes)) {
        ++end;
    }
    return end;
}

void visitRecords(const Trace& trace, std::span<const RecordLocation> locations,
                  const std::function<void(std::size_t, const Sample&)>& visit) {
    const ByteOrder order = trace.file.byteOrder;
    Column<std::byte> buffer(kMostWindowBytes + kUsualRecordBytes);
    std::vector<std::byte> large;
    Sample sample;
    for (std::size_t index = 0; index < locations.size();) {
        const RecordLocation start = locations[index];
        const std::size_t end = endOfWindow(locations, index);
        const std::size_t size = locations[end - 1].offset() - start.offset() + kUsualRecordBytes;
        const Bytes window = trace.records->readUpTo(start, std::span(buffer).first(size));
        for (; index < end; ++index) {
            Bytes record =
                window.subspan(std::min(window.size(), locations[index].offset() - start.offset()));
            const std::size_t recordSize = record.size() < RecordHeader::kSize
                                               ? 0
                                               : RecordHeader::at(record.data(), order).size;
            if (recordSize >= RecordHeader::kSize && recordSize <= record.size()) {
                record = record.first(recordSize);
            } else {
                large = trace.records->readRecord(locations[index], order);
                record = large;
            }
            if (parseAgain(trace, record, sample)) {
                visit(index, sample);
            }
        }
    }
}

class RecordField {
public:
    using Extract = std::function<FieldValue(EventId, const Sample&)>;

    RecordField(std::vector<EventId> events, Extract extract)
        : events_(std::move(events)), extract_(std::move(extract)) {
        std::ranges::sort(events_);
    }

    void read(const Reading& reading, std::span<const SampleIndex> samples,
              std::span<FieldValue> values) {
        const Trace& trace = *reading.trace;
        const bool isKept = isKept_ || samples.size() > kMostSingleReads;
        if (isKept) {
            keepAll(trace, reading.stop);
        }
        for (std::size_t index = 0; index < samples.size(); ++index) {
            values[index] =
                isKept ? keptValue(trace, samples[index]) : readOne(trace, samples[index]);
        }
    }

private:
    struct Kept {
        Column<std::uint64_t> values;
        Column<std::uint8_t> isPresent;
    };

    FieldValue readOne(const Trace& trace, SampleIndex sample) const {
        const EventId event = trace.samples.event[sample];
        const auto record = std::ranges::binary_search(events_, event)
                                ? readSampleRecord(trace, sample)
                                : std::nullopt;
        return record ? extract_(event, record->sample) : std::nullopt;
    }

    FieldValue keptValue(const Trace& trace, SampleIndex sample) const {
        const Kept& kept = kept_[trace.samples.event[sample]];
        const EventRow row = trace.samples.row[sample];
        return row < kept.isPresent.size() && kept.isPresent[row] != 0
                   ? FieldValue(kept.values[row])
                   : std::nullopt;
    }

    void keepAll(const Trace& trace, const std::stop_token& stop) {
        // Another query may be reading, and this one must still be able to stop.
        constexpr std::chrono::milliseconds kPatience{1};
        std::unique_lock lock(mutex_, std::defer_lock);
        while (!isKept_ && !lock.try_lock()) {
            throwIfStopped(stop);
            std::this_thread::sleep_for(kPatience);
        }
        if (isKept_) {
            return;
        }
        kept_.resize(trace.events.size());
        for (const EventId event : events_) {
            kept_[event].values.resize(trace.events[event].columns.location.size());
            kept_[event].isPresent.assign(kept_[event].values.size(), 0);
        }
        forEachSampleRecord(trace, events_, stop,
                            [&](EventId event, EventRow row, const Sample& sample) {
                                const FieldValue value = extract_(event, sample);
                                kept_[event].values[row] = value.value_or(0);
                                kept_[event].isPresent[row] = value ? 1 : 0;
                            });
        isKept_ = true;
    }

    std::vector<EventId> events_;
    Extract extract_;
    std::mutex mutex_;
    std::atomic<bool> isKept_ = false;
    IdVector<EventId, Kept> kept_;
};

} // namespace

std::optional<SampleRecord> readSampleRecord(const Trace& trace, SampleIndex sample) {
    const Column<RecordLocation>& locations = trace.eventOf(sample).columns.location;
    const EventRow row = trace.samples.row[sample];
    if (row >= locations.size()) {
        return std::nullopt;
    }
    SampleRecord record{trace.records->readRecord(locations[row], trace.file.byteOrder)};
    trace.records->requireUnchanged();
    return parseAgain(trace, record.bytes, record.sample) ? std::optional(std::move(record))
                                                          : std::nullopt;
}

void forEachSampleRecord(const Trace& trace, std::span<const EventId> events,
                         const std::stop_token& stop,
                         const std::function<void(EventId, EventRow, const Sample&)>& visit) {
    for (const EventId event : events) {
        const std::span<const RecordLocation> locations = trace.events[event].columns.location;
        parallelBlocks(locations.size(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
            throwIfStopped(stop);
            visitRecords(trace, locations.subspan(begin, end - begin),
                         [&](std::size_t index, const Sample& sample) {
                             visit(event, static_cast<EventRow>(begin + index), sample);
                         });
        });
    }
    trace.records->requireUnchanged();
}

FieldReader recordReader(std::vector<EventId> events,
                         std::function<FieldValue(EventId, const Sample&)> extract) {
    return [field = std::make_shared<RecordField>(std::move(events), std::move(extract))](
               const Reading& reading, std::span<const SampleIndex> samples,
               std::span<FieldValue> values) { field->read(reading, samples, values); };
}

} // namespace perfscope
