#include "core/perfdata/record_collector.h"

#include "core/base/units.h"

#include <algorithm>
#include <bit>

namespace perfscope {
namespace {

// A chunk stays in a core's own cache between being read and being decoded.
constexpr std::uint32_t kChunkBytes = 256U << 10;
constexpr std::size_t kSideBandBlockBytes = std::size_t{256} << 10;

std::size_t bytesOfFields(const EventAttr& attr, BitSet<SampleBit> fields) {
    return static_cast<std::size_t>(std::popcount(attr.sampleType.bits & fields.bits)) *
           sizeof(std::uint64_t);
}

/// Fills in what the trailer says, and returns the body without it.
Bytes readTrailer(const EventAttr& attr, Bytes body, ByteOrder order, SideBandRecord& record) {
    using enum SampleBit;
    const std::size_t size =
        bytesOfFields(attr, bitsOf({Tid, Time, Id, StreamId, Cpu, Identifier}));
    if (!attr.flags.has(AttrFlag::SampleIdAll) || size > body.size()) {
        return body;
    }
    ByteCursor cursor(body.last(size), order);
    if (attr.samples(Tid)) {
        record.pid = cursor.i32();
        record.tid = cursor.i32();
    }
    if (const Nanoseconds time = attr.samples(Time) ? cursor.u64() : kNoTime; time != kNoTime) {
        record.time = time;
    }
    if (attr.samples(Id)) {
        record.id = cursor.u64();
    }
    cursor.skip(bytesOfFields(attr, bitsOf({StreamId})));
    if (attr.samples(Cpu)) {
        record.cpu = checkedCpu(cursor.u32());
        cursor.skip(sizeof(std::uint32_t));
    }
    if (attr.samples(Identifier)) {
        record.id = cursor.u64();
    }
    return body.first(body.size() - size);
}

} // namespace

RecordCollector::RecordCollector(Recording& recording, Notices& notices)
    : recording_(recording), notices_(notices), order_(recording.file.byteOrder) {
    noteEvents();
}

void RecordCollector::noteEvents() {
    using enum SampleBit;
    const auto& events = recording_.events.all();
    while (timeOffsets_.size() < events.size()) {
        const EventAttr& attr = events[static_cast<EventId>(timeOffsets_.size())].attr;
        const std::size_t before = bytesOfFields(attr, bitsOf({Identifier, Ip, Tid}));
        timeOffsets_.push_back(attr.samples(Time) ? RecordHeader::kSize + before : 0);
        rowsInChunk_.push_back(0);
        recording_.tallies.push_back({.carried = attr.readableFields()});
        recording_.hasTime = recording_.hasTime || attr.samples(Time);
    }
}

void RecordCollector::add(RecordHeader header, Bytes record, RecordLocation location) {
    ++recording_.file.recordCount;
    if (location != next_) [[unlikely]] {
        // These lie between compressed records, and need not end the chunk of unpacked ones.
        if (header.type == RecordType::FinishedRound) {
            return;
        }
        closeChunk();
    }
    next_ = location + record.size();
    const Bytes body = record.subspan(RecordHeader::kSize);
    try {
        if (header.type == RecordType::Sample) [[likely]] {
            addSample(record, location);
        } else if (header.type >= RecordType::Mmap &&
                   header.type <= RecordType::CallchainDeferred) {
            addSideBand(header, body);
        } else {
            addToolRecord(header, ByteCursor(body, order_));
        }
    } catch (const Truncated&) {
        ++tooShort_;
    }
}

std::size_t RecordCollector::addMoreSamples(Bytes records, RecordLocation location) {
    if (location != next_ || chunk_.size == 0) {
        return 0;
    }
    const EventTable& events = recording_.events;
    const std::size_t before = location.offset() - chunk_.begin.offset();
    std::size_t size = 0;
    std::size_t count = 0;
    for (; before + size < kChunkBytes && size + RecordHeader::kSize <= records.size(); ++count) {
        const auto header = RecordHeader::at(records.data() + size, order_);
        if (header.type != RecordType::Sample || !header.isPlausible() ||
            header.size > records.size() - size) {
            break;
        }
        const Bytes record = records.subspan(size, header.size);
        const EventId event = events.eventOfSample(record.subspan(RecordHeader::kSize), order_);
        if (event == kNoEvent || rowsInChunk_[event] == 0 || recording_.tallies[event].isCounted) {
            break;
        }
        ++rowsInChunk_[event];
        noteSampleTime(event, record);
        size += header.size;
    }
    recording_.file.recordCount += count;
    rows_ += count;
    next_ = location + size;
    chunk_.size = count == 0 ? chunk_.size : static_cast<std::uint32_t>(before + size);
    return size;
}

void RecordCollector::noteSampleTime(EventId event, Bytes record) {
    if (const std::size_t offset = timeOffsets_[event];
        offset != 0 && offset + sizeof(Nanoseconds) <= record.size()) {
        lastTime_ = loadInteger<Nanoseconds>(record.data() + offset, order_);
        noteTime(lastTime_);
    }
}

void RecordCollector::addSample(Bytes record, RecordLocation location) {
    const EventTable& events = recording_.events;
    const EventId event = events.eventOfSample(record.subspan(RecordHeader::kSize), order_);
    if (event == kNoEvent) {
        ++ownerless_;
        return;
    }
    if (chunk_.size == 0 || location.offset() - chunk_.begin.offset() >= kChunkBytes) {
        closeChunk();
        chunk_.begin = location;
        chunk_.timeBefore = lastTime_;
    }
    chunk_.size = static_cast<std::uint32_t>(next_.offset() - chunk_.begin.offset());
    noteSampleTime(event, record);

    const EventAttr& attr = events[event].attr;
    if (!attr.samplesCounters()) [[likely]] {
        countRow(event, attr.readableFields());
        return;
    }
    parseSample(attr, record, order_, scratch_);
    for (std::size_t index = 0; index < scratch_.counters.count; ++index) {
        if (const auto member = events.owner(scratch_.counters[index].id.value_or(0))) {
            BitSet<SampleBit> fields = attr.readableFields();
            if (member->event != event) {
                fields.clear(SampleBit::Raw);
            }
            countRow(member->event, fields);
            recording_.tallies[member->event].isCounted = true;
        }
    }
}

void RecordCollector::noteTime(Nanoseconds time) {
    recording_.lastTime =
        std::max(recording_.lastTime, static_cast<std::int64_t>(time) < 0 ? 0 : time);
}

void RecordCollector::countRow(EventId event, BitSet<SampleBit> fields) {
    EventTally& tally = recording_.tallies[event];
    tally.carried.bits =
        tally.rows + rowsInChunk_[event] == 0 ? fields.bits : tally.carried.bits & fields.bits;
    if (rowsInChunk_[event]++ == 0) {
        chunk_.rowCounts.emplace_back(event, 0);
    }
    ++rows_;
}

void RecordCollector::closeChunk() {
    if (rows_ > kMostSamples) {
        throw Error("it has more than the limit of " + formatCount(kMostSamples, "sample") + ".");
    }
    for (auto& [event, rows] : chunk_.rowCounts) {
        rows = std::exchange(rowsInChunk_[event], 0);
        recording_.tallies[event].rows += rows;
    }
    if (!chunk_.rowCounts.empty()) {
        recording_.chunks.push_back(std::move(chunk_));
    }
    chunk_ = {.begin = {0, 0}};
}

void RecordCollector::addSideBand(RecordHeader header, Bytes body) {
    const std::optional<EventId> event = recording_.events.eventOfTrailer(body, order_);
    if (!event) {
        ++ownerless_;
        return;
    }
    SideBandRecord record{.time = lastTime_, .type = header.type, .misc = header.misc};
    record.body = keep(readTrailer(recording_.events[*event].attr, body, order_, record));
    if (!recording_.hasTime) {
        record.time = rows_;
    }
    noteTime(record.time);
    recording_.sideBand.push_back(record);
}

Bytes RecordCollector::keep(Bytes body) {
    auto& blocks = recording_.sideBandBytes;
    if (blocks.empty() || blocks.back().capacity() - blocks.back().size() < body.size()) {
        blocks.emplace_back().reserve(kSideBandBlockBytes);
    }
    blocks.back().insert(blocks.back().end(), body.begin(), body.end());
    return Bytes(blocks.back()).last(body.size());
}

void RecordCollector::addToolRecord(RecordHeader header, ByteCursor body) {
    constexpr std::uint32_t kSizeOfUnsizedAttr = 64;
    constexpr std::uint64_t kNameUpdate = 2;
    switch (header.type) {
    case RecordType::HeaderAttr: {
        ByteCursor start = body;
        start.skip(sizeof(std::uint32_t)); // type
        const Bytes attr = body.take(std::max(start.u32(), kSizeOfUnsizedAttr));
        recording_.events.add(parseEventAttr(attr, order_), Words(body.rest(), order_));
        noteEvents();
        break;
    }
    case RecordType::HeaderBuildId:
        recording_.host.buildIds.push_back(parseBuildIdRecord(header.misc, body));
        break;
    case RecordType::HeaderFeature:
        // An empty one marks the end of the features.
        if (const auto feature = static_cast<Feature>(body.u64()); body.remaining() > 0) {
            pipeFeatures_[feature].assign(body.rest().begin(), body.rest().end());
        }
        break;
    case RecordType::EventUpdate:
        if (body.u64() == kNameUpdate) {
            const std::uint64_t id = body.u64();
            namesById_.emplace_back(id, textBeforeNul(body.rest()));
        }
        break;
    case RecordType::IdIndex:
        describeIds(body);
        break;
    case RecordType::AuxtraceInfo:
        recording_.aux.kind = body.u32();
        body.skip(sizeof(std::uint32_t));
        recording_.aux.parameters.clear();
        while (body.remaining() >= sizeof(std::uint64_t)) {
            recording_.aux.parameters.push_back(body.u64());
        }
        break;
    case RecordType::TimeConv:
        recording_.sideBand.push_back({.body = keep(body.rest()), .type = header.type});
        break;
    case RecordType::StatRound:
        recording_.hasTime = true;
        [[fallthrough]];
    case RecordType::ThreadMap:
    case RecordType::StatConfig:
    case RecordType::Stat:
        recording_.statRecords.push_back({.body = keep(body.rest()), .type = header.type});
        break;
    case RecordType::SchedstatCpu:
        hasSchedulerCounts_ = true;
        break;
    default:
        unknown_ +=
            header.type < RecordType::HeaderAttr || header.type > RecordType::SchedstatDomain;
    }
}

void RecordCollector::describeIds(ByteCursor body) {
    constexpr std::size_t kEntryBytes = 4 * sizeof(std::uint64_t);
    for (std::size_t left = body.checkedCount(body.u64(), kEntryBytes); left > 0; --left) {
        recording_.events.describe({.id = body.u64(),
                                    .ring = body.u64(),
                                    .cpu = static_cast<std::int32_t>(body.u64()),
                                    .tid = static_cast<std::int32_t>(body.u64())});
    }
}

void RecordCollector::finish(FeatureSections features) {
    closeChunk();
    features.merge(pipeFeatures_);
    if (rows_ == 0 && hasSchedulerCounts_) {
        throw Error(
            "it holds counts from `perf sched stats`, not samples. Read it with `perf sched stats "
            "report`, or record with `perf sched record`.");
    }
    if (recording_.events.all().empty()) {
        throw Error("it ends before its first event is described.");
    }
    applyFeatures(features, recording_, notices_);
    for (const auto& [id, name] : namesById_) {
        if (const auto owner = recording_.events.owner(id); owner && !name.empty()) {
            recording_.events.setName(owner->event, name);
        }
    }
    std::ranges::stable_sort(recording_.sideBand, {}, &SideBandRecord::time);

    const auto report = [&](Severity severity, std::string_view text, std::uint64_t count) {
        if (count > 0) {
            notices_.add(severity, text, count);
        }
    };
    report(Severity::Warning, "Skipped a record whose id belongs to no event.", ownerless_);
    report(Severity::Note, "Skipped a record of an unknown type.", unknown_);
    report(Severity::Damage, kShortRecordNotice, tooShort_);
}

} // namespace perfscope
