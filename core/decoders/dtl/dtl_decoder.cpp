// Turns the AUX data of the vpa_dtl PMU into `vpa-dtl` samples, and finds the task of each.
#include "core/base/parallel.h"
#include "core/decoders/decoder.h"
#include "core/decoders/dtl/dtl_fields.h"
#include "core/decoders/dtl/dtl_stream.h"
#include "core/decoders/dtl/stolen_states.h"
#include "core/decoders/scheduling/schedule.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <mutex>

namespace perfscope {

namespace {

constexpr std::uint32_t kDtlAuxKind = 7;
constexpr std::uint64_t kDtlSynthesizedConfig = 9;
constexpr std::string_view kDtlPmu = "vpa_dtl";
/// The bits of the event's config that select idle, time slice and page fault entries.
constexpr std::uint64_t kEveryAbsence = 0x7;
constexpr std::uint64_t kAuxTruncatedFlag = 1;
/// MSR[PR]
constexpr std::uint64_t kProblemState = 0x4000;

/// What the file holds of one vCPU.
struct VcpuRecords {
    std::vector<AuxBuffer> buffers;
    std::vector<DtlPoll> polls;
};

const EventDescription* recordedDtlEvent(const Recording& recording) {
    const auto& events = recording.events.all();
    const auto found = std::ranges::find_if(events, [&](const EventDescription& event) {
        const auto pmu = recording.host.pmuNames.find(event.attr.type);
        return event.name.starts_with(kDtlPmu) ||
               (pmu != recording.host.pmuNames.end() && pmu->second == kDtlPmu);
    });
    return found == events.end() ? nullptr : &*found;
}

bool stoppedInUserMode(const DispatchEntry& entry) {
    return (entry.srr1 & kProblemState) != 0 && static_cast<std::int64_t>(entry.srr0) >= 0;
}

class DtlDecoder : public Decoder {
public:
    explicit DtlDecoder(DecodeContext& context)
        : context_(context),
          trace_(context.trace),
          recorded_(recordedDtlEvent(context.recording)) {}

    bool readsAuxData() const override { return true; }

    void synthesize() override {
        const std::vector<VcpuRecords> records = recordsByCpu();
        context_.progress.beginStage("Decoding the dispatch log", 2 * records.size());
        std::vector<DtlStream> streams(records.size());
        parallelFor(records.size(), [&](std::size_t cpu) {
            streams[cpu] = readStream(records[cpu]);
            context_.progress.advance(1);
        });
        if (std::ranges::all_of(streams, [](const auto& each) { return each.entries.empty(); })) {
            warn("The dispatch trace log holds no entries.");
            return;
        }
        log_ = &give(trace_.decoded.dispatches);
        log_->clock = findClock(streams);
        log_->logsEveryAbsence =
            recorded_ == nullptr || (recorded_->attr.config & kEveryAbsence) == kEveryAbsence;
        log_->cpus.resize(streams.size());
        parallelFor(streams.size(), [&](std::size_t cpu) {
            log_->cpus[cpu].entries = std::move(streams[cpu].entries);
            putOnClock(log_->cpus[cpu].entries);
        });
        takeStock();
        addEvent();
        writeSamples();
    }

    void analyze() override {
        if (log_ == nullptr) {
            return;
        }
        addDispatchFields(trace_, *log_);
        findSamples();
        if (!isTimed()) {
            return;
        }

        for (const VcpuLog& cpu : log_->cpus) {
            if (!cpu.entries.empty()) {
                trace_.span.end =
                    std::max(trace_.span.end, log_->absenceOf(cpu.entries.back()).end);
            }
        }
        if (recorded_ != nullptr && recorded_->attr.flags.has(AttrFlag::UseClockId)) {
            warn(
                "The trace was recorded with -k, but dispatch entries are on perf's default "
                "clock. They do not line up with the other events, and are given no task.");
        } else if (const auto* schedule = trace_.decoded.schedule.get()) {
            assignTasks(*schedule);
            addStolenStates(*log_, give(trace_.decoded.schedule));
        }
    }

    void offerSpans() override {
        if (log_ != nullptr && isTimed()) {
            trace_.spanSources.push_back(dispatchSpans(*log_));
        }
    }

private:
    bool isTimed() const { return log_->clock && context_.recording.hasTime; }

    void findSamples() const {
        const SampleTable& table = trace_.samples;
        log_->samples.resize(trace_.events[log_->event].rowCount);
        RowSet(0, table.size())
            .forEachBlock({}, [&](std::size_t /*position*/, RowSet::Block block) {
                for (const SampleIndex sample : block) {
                    if (table.event[sample] == log_->event) {
                        log_->samples[table.row[sample]] = sample;
                    }
                }
            });
    }

    void warn(std::string_view text, std::uint64_t count = 1) const {
        if (count > 0) {
            trace_.notices.add(Severity::Warning, text, count);
        }
    }

    std::vector<VcpuRecords> recordsByCpu() const {
        const Recording& recording = context_.recording;
        std::vector<VcpuRecords> cpus;
        for (const AuxBuffer& buffer : recording.aux.buffers) {
            if (buffer.cpu == kNoCpu) {
                warn("Skipped a dispatch log payload that names no CPU.");
                continue;
            }
            cpus.resize(std::max<std::size_t>(cpus.size(), buffer.cpu + 1));
            cpus[buffer.cpu].buffers.push_back(buffer);
        }
        for (const SideBandRecord& record : recording.sideBand) {
            if (record.type == RecordType::Aux && record.cpu < cpus.size() &&
                record.body.size() >= 3 * sizeof(std::uint64_t)) {
                ByteCursor body = recording.cursor(record);
                cpus[record.cpu].polls.push_back(
                    {body.u64(), body.u64(), (body.u64() & kAuxTruncatedFlag) != 0});
            }
        }
        return cpus;
    }

    DtlStream readStream(const VcpuRecords& records) const {
        std::size_t size = 0;
        for (const AuxBuffer& buffer : records.buffers) {
            size += buffer.size;
        }
        Column<std::byte> bytes(size);
        std::span<std::byte> room = bytes;
        std::vector<DtlPayload> payloads;
        for (const AuxBuffer& buffer : records.buffers) {
            context_.recording.records->read(buffer.payload, room.first(buffer.size));
            payloads.push_back({buffer.streamOffset, room.first(buffer.size)});
            room = room.subspan(buffer.size);
        }
        DtlStream stream = parseDtlStream(payloads, records.polls, trace_.file.byteOrder);
        warn("A dispatch log payload is not a whole number of entries; the part was skipped.",
             stream.raggedPayloads);
        return stream;
    }

    /// The boot record is the same on every CPU, so one serves all.
    std::optional<TimebaseClock> findClock(std::span<const DtlStream> streams) const {
        const auto source =
            std::ranges::find_if(streams, [](const auto& each) { return each.clock.has_value(); });
        if (source == streams.end()) {
            warn(
                "The dispatch trace log has no boot record, so its entries have no times or "
                "durations, and there is no Dispatch tab.");
            return std::nullopt;
        }
        warn("A CPU's dispatch log has no boot record; another CPU's gives its times.",
             std::ranges::count_if(
                 streams, [](const auto& each) { return !each.clock && !each.entries.empty(); }));
        return source->clock;
    }

    void putOnClock(Column<DispatchEntry>& entries) const {
        if (!isTimed()) {
            return;
        }
        std::size_t kept = 0;
        bool skipped = false;
        for (DispatchEntry entry : entries) {
            const std::optional<Nanoseconds> time = log_->clock->timeOf(entry.timebase);
            entry.followsLoss |= std::exchange(skipped, !time);
            if (time) {
                entry.time = *time;
                entries[kept++] = entry;
            }
        }
        warn("Skipped a dispatch entry whose timebase does not fit the boot record.",
             entries.size() - kept);
        entries.resize(kept);
        if (!std::ranges::is_sorted(entries, {}, &DispatchEntry::time)) {
            std::ranges::stable_sort(entries, {}, &DispatchEntry::time);
        }
        checkSequence(entries);
    }

    void checkSequence(std::span<const DispatchEntry> entries) const {
        std::uint64_t overlaps = 0;
        TimebaseTicks resumed = 0;
        for (const DispatchEntry& entry : entries) {
            overlaps += entry.timebase < resumed ? 1 : 0;
            resumed = entry.timebase + entry.absentTicks();
        }
        warn(
            "A dispatch entry begins before the last one of its CPU ends, so the timebase may "
            "not mark when the vCPU stopped. The timeline cuts the earlier one short.",
            overlaps);
    }

    void takeStock() {
        std::mutex mutex;
        parallelFor(log_->cpus.size(), [&](std::size_t cpu) {
            decltype(log_->usedReasons) used;
            std::uint64_t losses = 0;
            for (const DispatchEntry& entry : log_->cpus[cpu].entries) {
                used[indexOf(ReasonKind::Preempt)][entry.preemptReason] = true;
                used[indexOf(ReasonKind::Dispatch)][entry.dispatchReason] = true;
                losses += entry.followsLoss ? 1 : 0;
            }
            const std::scoped_lock lock(mutex);
            std::ranges::transform(used, log_->usedReasons, log_->usedReasons.begin(),
                                   std::bit_or());
            log_->lossCount += losses;
        });
        warn(
            "Dispatch entries were probably lost: a poll found the hypervisor's buffer full, or "
            "the AUX ring wrapped. A smaller -c, or a larger -m ,N, loses fewer.",
            log_->lossCount);
    }

    void addEvent() {
        Event event;
        event.name = "vpa-dtl";
        event.attr.type = kSynthesizedEvent;
        event.attr.config = kDtlSynthesizedConfig;
        event.attr.samplePeriod = 1;
        event.carried = bitsOf({SampleBit::Ip, SampleBit::Cpu});
        if (isTimed()) {
            event.carried.set(SampleBit::Time);
        }
        event.attr.sampleType = event.carried;
        log_->event = trace_.events.add(std::move(event));
    }

    Sample sampleOf(const DispatchEntry& entry, std::size_t cpu) const {
        return {.present = trace_.events[log_->event].carried,
                .mode = stoppedInUserMode(entry) ? CpuMode::User : CpuMode::Kernel,
                .exactIp = true,
                .ip = entry.srr0,
                .time = isTimed() ? entry.time : 0,
                .cpu = static_cast<std::uint32_t>(cpu)};
    }

    void writeSamples() {
        std::size_t count = 0;
        for (VcpuLog& cpu : log_->cpus) {
            cpu.firstRow = static_cast<EventRow>(count);
            count += cpu.entries.size();
        }
        const SampleSlot first = context_.samples.reserve(log_->event, count);
        parallelFor(log_->cpus.size(), [&](std::size_t cpu) {
            std::size_t row = log_->cpus[cpu].firstRow;
            for (const DispatchEntry& entry : log_->cpus[cpu].entries) {
                context_.samples.write(first + row++, sampleOf(entry, cpu));
            }
            context_.progress.advance(1);
        });
    }

    /// Goes through one CPU at a time, where both the entries and the runs lie in order.
    void assignTasks(const Schedule& schedule) {
        trace_.events[log_->event].carried.set(SampleBit::Tid);
        for (const std::string_view name : {"pid", "tid", "comm"}) {
            Field field = trace_.fields.require(name);
            field.events.push_back(log_->event);
            trace_.fields.add(std::move(field));
        }
        Column<TaskId>& taskOfRow = log_->tasks;
        taskOfRow.resize(trace_.events[log_->event].rowCount);
        std::atomic<bool> hasUserEntries = false;
        parallelFor(log_->cpus.size(), [&](std::size_t cpu) {
            std::size_t row = log_->cpus[cpu].firstRow;
            for (const DispatchEntry& entry : log_->cpus[cpu].entries) {
                taskOfRow[row++] = schedule.taskAt(static_cast<CpuNumber>(cpu), entry.time);
            }
            if (std::ranges::any_of(log_->cpus[cpu].entries, stoppedInUserMode)) {
                hasUserEntries = true;
            }
        });

        constexpr std::size_t kBlockSize = 1 << 16;
        SampleTable& table = trace_.samples;
        parallelBlocks(table.size(), kBlockSize, [&](std::size_t begin, std::size_t end) {
            throwIfStopped(context_.progress.stopToken());
            for (auto sample = static_cast<SampleIndex>(begin); sample < end; ++sample) {
                if (table.event[sample] != log_->event) {
                    continue;
                }
                table.task[sample] = taskOfRow[table.row[sample]];
                if (hasUserEntries) {
                    findUserFrame(sample);
                }
            }
        });
    }

    /// A user address means something only in the task's own process.
    void findUserFrame(SampleIndex index) {
        SampleTable& table = trace_.samples;
        const DispatchEntry& entry = log_->entryOf(trace_, index);
        if (table.task[index] == kNoTask || !stoppedInUserMode(entry)) {
            return;
        }
        Sample sample = sampleOf(entry, table.cpu[index]);
        sample.pid = trace_.tasks.tasks[table.task[index]].pid;
        sample.tid = trace_.tasks.tasks[table.task[index]].tid;
        table.stack[index] = context_.samples.stackOf(sample);
    }

    DecodeContext& context_;
    Trace& trace_;
    const EventDescription* recorded_;
    DispatchLog* log_ = nullptr;
};

const Registration<DecoderType> kDtlDecoder{
    {.gives = Product::Dispatches,
     .needs = {Product::Schedule},
     .make = [](DecodeContext& context) -> std::unique_ptr<Decoder> {
         return context.recording.aux.kind == kDtlAuxKind ? std::make_unique<DtlDecoder>(context)
                                                          : nullptr;
     }}};

} // namespace

} // namespace perfscope
