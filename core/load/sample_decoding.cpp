#include "core/load/sample_decoding.h"

#include "core/base/parallel.h"

#include <algorithm>

namespace perfscope {
namespace {

/// What an event's samples lack, and the descriptor behind their id supplies.
struct Supplied {
    bool cpu = false;
    bool tid = false;
};

Supplied suppliedByIds(const EventDescription& event) {
    const auto allKnow = [&](std::optional<std::int64_t> SampleId::* member) {
        const bool hasId =
            event.attr.samples(SampleBit::Id) || event.attr.samples(SampleBit::Identifier);
        return (hasId || event.ids.size() == 1) && !event.ids.empty() &&
               std::ranges::all_of(event.ids, [&](const SampleId& id) { return id.*member >= 0; });
    };
    // Children report the id that their parent's descriptor has.
    return {.cpu = !event.attr.samples(SampleBit::Cpu) && allKnow(&SampleId::cpu),
            .tid = !event.attr.samples(SampleBit::Tid) &&
                   !event.attr.flags.has(AttrFlag::Inherit) && allKnow(&SampleId::tid)};
}

Unit unitOfPeriod(const Event& event) {
    constexpr std::uint64_t kReferenceCycles = 9;
    if (event.attr.isCpuClock()) {
        return Unit::Nanoseconds;
    }
    const std::uint64_t generic = bitField(event.attr.config, 0, 32);
    const bool countsCycles =
        event.attr.type == kHardwareEvent && (generic == 0 || generic == kReferenceCycles);
    return countsCycles ? Unit::Cycles : Unit::Events;
}

struct EventPlan {
    Supplied supplied;
    std::vector<Decoder*> rewriters;
};

struct RowRange {
    EventRow next = 0;
    EventRow end = 0;
};

/// The slots of one chunk. Its rows follow the order of SampleChunk::rowCounts.
struct ChunkPlan {
    SampleIndex firstIndex = 0;
    std::vector<RowRange> rows;
};

/// One for each thread.
class ChunkDecoder {
public:
    ChunkDecoder(DecodeContext& context, const IdVector<EventId, EventPlan>& plans)
        : context_(context), recording_(context.recording), plans_(plans), rows_(plans.size()) {}

    void decode(const SampleChunk& chunk, const ChunkPlan& plan) {
        for (std::size_t entry = 0; entry < plan.rows.size(); ++entry) {
            rows_[chunk.rowCounts[entry].first] = plan.rows[entry];
        }
        nextIndex_ = plan.firstIndex;
        lastTime_ = chunk.timeBefore;
        buffer_.resize(chunk.size);
        recording_.records->read(chunk.begin, buffer_);
        for (std::size_t offset = 0; offset + RecordHeader::kSize <= buffer_.size();) {
            const auto header =
                RecordHeader::at(buffer_.data() + offset, recording_.file.byteOrder);
            if (!header.isPlausible() || header.size > buffer_.size() - offset) {
                break;
            }
            if (header.type == RecordType::Sample) {
                location_ = chunk.begin + offset;
                decodeRecord(Bytes(buffer_).subspan(offset, header.size));
            }
            offset += header.size;
        }
        // Only a pipe that adds events halfway can make the scan count more than is found now.
        for (const auto& [event, count] : chunk.rowCounts) {
            while (hasSlot(event)) {
                context_.samples.drop(takeSlot(event));
                context_.trace.notices.add(Severity::Damage,
                                           "Skipped a sample that fits no event.");
            }
        }
    }

private:
    bool hasSlot(EventId event) const { return rows_[event].next != rows_[event].end; }

    SampleSlot takeSlot(EventId event) {
        const EventRow row = rows_[event].next++;
        context_.trace.events[event].columns.location[row] = location_;
        return {nextIndex_++, event, row};
    }

    void decodeRecord(Bytes record) {
        const ByteOrder order = recording_.file.byteOrder;
        const EventId event =
            recording_.events.eventOfSample(record.subspan(RecordHeader::kSize), order);
        if (event == kNoEvent) {
            return;
        }
        const EventAttr& attr = recording_.events[event].attr;
        try {
            parseSample(attr, record, order, sample_);
        } catch (const Truncated&) {
            // The scan has parsed samples with counters, and gave such a one no slot.
            if (!attr.samplesCounters() && hasSlot(event)) {
                context_.samples.drop(takeSlot(event));
                context_.trace.notices.add(Severity::Damage, kShortRecordNotice);
            }
            return;
        }
        complete(event);
        if (attr.samplesCounters()) {
            writeCounters(event);
        } else if (hasSlot(event)) {
            const SampleSlot slot = takeSlot(event);
            rewrite(slot) ? context_.samples.write(slot, sample_) : context_.samples.drop(slot);
        }
    }

    bool rewrite(const SampleSlot& slot) {
        return std::ranges::all_of(plans_[slot.event].rewriters, [&](Decoder* decoder) {
            return decoder->rewrite(slot.event, slot.row, sample_);
        });
    }

    void complete(EventId event) {
        if (sample_.has(SampleBit::Time)) {
            lastTime_ = sample_.time;
        } else {
            sample_.time = recording_.hasTime ? lastTime_ : nextIndex_;
        }
        const Supplied supplied = plans_[event].supplied;
        if (!supplied.cpu && !supplied.tid) {
            return;
        }
        const std::vector<SampleId>& ids = recording_.events[event].ids;
        const auto owner = recording_.events.owner(ids.size() == 1 ? ids.front().id : sample_.id);
        if (!owner || owner->event != event) {
            return;
        }
        if (supplied.cpu) {
            sample_.cpu = static_cast<std::uint32_t>(*ids[owner->slot].cpu);
            sample_.present.set(SampleBit::Cpu);
        }
        if (supplied.tid) {
            sample_.pid = kNoTid;
            sample_.tid = static_cast<std::int32_t>(*ids[owner->slot].tid);
            sample_.present.set(SampleBit::Tid);
        }
    }

    /// Each row gets its counter's value as its period, until the differences are taken.
    void writeCounters(EventId leader) {
        const std::uint64_t period = sample_.period;
        for (std::size_t index = 0; index < sample_.counters.count; ++index) {
            const CounterValue counter = sample_.counters[index];
            const auto member = recording_.events.owner(counter.id.value_or(0));
            if (member && hasSlot(member->event)) {
                const SampleSlot slot = takeSlot(member->event);
                sample_.id = counter.id.value_or(0);
                sample_.period = period;
                const bool isKept = slot.event != leader || rewrite(slot);
                sample_.period = counter.value;
                isKept ? context_.samples.write(slot, sample_) : context_.samples.drop(slot);
            }
        }
    }

    DecodeContext& context_;
    const Recording& recording_;
    const IdVector<EventId, EventPlan>& plans_;
    IdVector<EventId, RowRange> rows_;
    Column<std::byte> buffer_;
    Sample sample_;
    RecordLocation location_{0, 0};
    SampleIndex nextIndex_ = 0;
    Nanoseconds lastTime_ = 0;
};

void takeCounterDifferences(DecodeContext& context) {
    Trace& trace = context.trace;
    context.samples.sort(context.progress.stopToken());
    absl::flat_hash_map<std::pair<std::uint64_t, ThreadId>, std::uint64_t> lastValues;
    for (SampleIndex index = 0; index < trace.samples.size(); ++index) {
        const SampleSlot slot{index, trace.samples.event[index], trace.samples.row[index]};
        if (!context.recording.tallies[slot.event].isCounted) {
            continue;
        }
        Event& event = trace.events[slot.event];
        const TaskId task = trace.samples.task[index];
        // An inherited counter is read for the sampled thread alone.
        const bool isPerThread = event.attr.flags.has(AttrFlag::Inherit) && task != kNoTask;
        std::uint64_t& last = lastValues[{
            event.columns.id[slot.row], isPerThread ? trace.tasks.tasks[task].thread : ThreadId{}}];
        std::uint64_t period = trace.period(index);
        const std::uint64_t before = std::exchange(last, period);
        // A counter only falls when it was reset.
        period -= period >= before ? before : 0;
        event.columns.extraPeriod[slot.row] = period - event.attr.defaultPeriod();
        if (period == 0) {
            context.samples.drop(slot);
        }
    }
}

} // namespace

void addRecordedEvents(const Recording& recording, Trace& trace) {
    for (const EventId id : recording.events.all().ids()) {
        const EventTally& tally = recording.tallies[id];
        Event event{recording.events[id], tally.carried};
        event.periodUnit = unitOfPeriod(event);
        event.rowCount = tally.rows;
        if (tally.isCounted) {
            event.carried.set(SampleBit::Period);
            event.carried.set(SampleBit::Id);
            event.columns.id.resize(tally.rows);
        }
        const Supplied supplied = suppliedByIds(event);
        if (supplied.cpu) {
            event.carried.set(SampleBit::Cpu);
        }
        if (supplied.tid) {
            event.carried.set(SampleBit::Tid);
        }
        if (event.attr.readableFields() != event.attr.sampleType) {
            trace.notices.add(Severity::Warning,
                              "The samples of " + event.name +
                                  " have fields from a newer kernel, so only those up to the "
                                  "period were read.");
        }
        trace.events.add(std::move(event));
    }
}

void decodeSamples(DecodeContext& context, std::span<const std::unique_ptr<Decoder>> decoders) {
    const Recording& recording = context.recording;
    IdVector<EventId, EventPlan> eventPlans;
    for (const EventId event : recording.events.all().ids()) {
        eventPlans.push_back({suppliedByIds(recording.events[event])});
        for (const std::unique_ptr<Decoder>& decoder : decoders) {
            if (decoder->rewrites(event)) {
                eventPlans.back().rewriters.push_back(decoder.get());
            }
        }
    }
    std::vector<ChunkPlan> chunkPlans;
    IdVector<EventId, EventRow> nextRows(eventPlans.size());
    SampleIndex total = 0;
    for (const SampleChunk& chunk : recording.chunks) {
        ChunkPlan& plan = chunkPlans.emplace_back(ChunkPlan{total});
        for (const auto& [event, count] : chunk.rowCounts) {
            plan.rows.push_back({nextRows[event], nextRows[event] + count});
            nextRows[event] += count;
            total += count;
        }
    }

    context.progress.beginStage("Decoding samples", recording.chunks.size());
    context.samples.reserveRecorded(total);
    std::vector<std::unique_ptr<ChunkDecoder>> workers(workerCount());
    parallelFor(chunkPlans.size(), [&](std::size_t chunk) {
        std::unique_ptr<ChunkDecoder>& worker = workers[workerIndex()];
        if (!worker) {
            worker = std::make_unique<ChunkDecoder>(context, eventPlans);
        }
        worker->decode(recording.chunks[chunk], chunkPlans[chunk]);
        context.progress.advance(1);
    });
    recording.records->requireUnchanged();
    if (std::ranges::any_of(recording.tallies, &EventTally::isCounted)) {
        takeCounterDifferences(context);
    }
}

} // namespace perfscope
