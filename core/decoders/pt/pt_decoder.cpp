// Turns the PEBS records in Intel PT data into samples of the `aux-output` events.
#include "core/base/parallel.h"
#include "core/decoders/decoder.h"
#include "core/decoders/memory/access.h"
#include "core/decoders/memory/transaction.h"
#include "core/decoders/pt/pebs_details.h"
#include "core/decoders/pt/pebs_stream.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

namespace perfscope {
namespace {

constexpr std::uint32_t kIntelPtAuxKind = 1;
constexpr std::uint64_t kPtReadBytes = 512 << 10;

/// What is kept of a record between finding it and knowing the sample's slot.
struct FoundPebs {
    PebsPlace place;
    Address ip = 0;
    Address address = 0;
    Nanoseconds time = kNoTime;
    std::uint64_t transaction = 0;
    PtThread thread;
    std::uint32_t latency = 0;
    std::uint32_t transactionCycles = 0;
    std::uint16_t instructionLatency = 0;
    std::optional<std::uint8_t> auxiliary;
};

struct DecodedStream {
    std::map<EventId, std::deque<FoundPebs>> byEvent;
    std::map<EventId, SampleSlot> firstSlot;
    PtLosses losses;
    std::uint64_t untimed = 0;
    std::uint64_t threadless = 0;
};

class PtDecoder : public Decoder {
public:
    explicit PtDecoder(DecodeContext& context)
        : context_(context),
          trace_(context.trace),
          setup_(context.recording),
          core_(pebsCoreOf(trace_.host.cpuid)),
          events_(trace_.eventsWhere(
              [](const Event& event) { return event.attr.flags.has(AttrFlag::AuxOutput); })) {
        using enum SampleBit;
        constexpr auto kAlways = bitsOf({Ip, Tid, Time, Cpu});
        constexpr auto kOnRequest =
            bitsOf({Addr, Weight, WeightStruct, DataSrc, Transaction, Id, Identifier});
        for (const EventId id : events_) {
            if (Event& event = trace_.events[id]; event.rowCount == 0) {
                event.carried.bits = kAlways.bits | (event.carried.bits & kOnRequest.bits);
            }
        }
    }

    bool readsAuxData() const override { return true; }

    void synthesize() override {
        std::uint64_t bytes = 0;
        for (const AuxBuffer& buffer : context_.recording.aux.buffers) {
            bytes += buffer.size;
        }
        noteWhatIsNotDecoded(bytes);
        if (events_.empty()) {
            return;
        }
        context_.progress.beginStage("Decoding PEBS records in Intel PT", bytes);
        streams_ = findPtStreams(context_.recording, setup_);
        std::vector<DecodedStream> decoded(streams_.size());
        parallelFor(streams_.size(), [&](std::size_t stream) { decoded[stream] = decode(stream); });

        reserve(decoded);
        parallelFor(streams_.size(), [&](std::size_t stream) { write(stream, decoded[stream]); });
        noteLosses(decoded);
        for (PtStream& stream : streams_) {
            places_->piecesOfStream.push_back(std::move(stream.pieces));
        }
        trace_.describers.emplace_back(std::bind_front(&PebsPlaces::describe, places_));
    }

private:
    void noteWhatIsNotDecoded(std::uint64_t bytes) const {
        if (events_.empty() && bytes > 0) {
            trace_.notices.add(
                Severity::Warning,
                fmt::format("The Intel PT trace ({}) was not decoded: perfscope reads only PEBS "
                            "records from it, and no event has aux-output. For its branches, "
                            "convert it with `perf inject --itrace=i100us --strip`.",
                            formatBytes(bytes)));
        } else if (setup_.tracesBranches && bytes > 0) {
            trace_.notices.add(Severity::Note,
                               "Of the Intel PT trace, only the PEBS records were decoded. Its "
                               "branches, and the call stacks that follow from them, were not.");
        }
    }

    DecodedStream decode(std::size_t index) const {
        DecodedStream decoded;
        Nanoseconds latest = 0;
        // Snapshots can overlap, so each leaves out what is no later than those before it.
        Nanoseconds seenUntil = 0;
        PebsStreamParser parser(setup_.rates, [&](const PebsRecord& record, const PebsContext& at) {
            const Nanoseconds time =
                setup_.timeOf(record.tsc().value_or(at.clock)).value_or(kNoTime);
            if (seenUntil == 0 || time > seenUntil) {
                latest = time == kNoTime ? latest : std::max(latest, time);
                add(index, record, at, time, decoded);
            }
        });
        Column<std::byte> buffer;
        for (const PtPiece& piece : streams_[index].pieces) {
            if (!piece.continuesLast) {
                parser.interrupt();
                seenUntil = setup_.isSnapshot ? latest : 0;
            }
            for (std::uint64_t done = 0; done < piece.size; done += buffer.size()) {
                buffer.resize(std::min(kPtReadBytes, piece.size - done));
                context_.recording.records->read(piece.location + done, buffer);
                parser.feed(buffer, piece.reference);
                context_.progress.advance(buffer.size());
            }
        }
        parser.interrupt();
        decoded.losses = parser.losses();
        return decoded;
    }

    void add(std::size_t index, const PebsRecord& record, const PebsContext& at, Nanoseconds time,
             DecodedStream& decoded) const {
        const PtStream& stream = streams_[index];
        const Nanoseconds streamTime = setup_.timeOf(at.clock).value_or(time);
        FoundPebs found{
            .place = {at.position, static_cast<std::uint32_t>(index),
                      static_cast<std::uint32_t>(std::min<std::uint64_t>(at.size, UINT32_MAX))},
            .ip = record.ip().value_or(at.lastIp),
            .address = record.address().value_or(0),
            .time = time,
            .transaction = record.transaction(),
            .thread = threadOf(stream, streamTime),
            .latency = record.accessLatency(),
            .transactionCycles = record.transactionCycles(),
            .instructionLatency = record.instructionLatency(),
            .auxiliary = record.auxiliary()};
        decoded.untimed += time == kNoTime ? 1 : 0;
        decoded.threadless += found.thread.tid == kNoTid ? 1 : 0;

        std::uint64_t counters = record.counters().value_or(0);
        do {
            const std::optional<EventId> event =
                counters == 0 ? std::nullopt
                              : stream.eventAt(std::countr_zero(counters), streamTime);
            decoded.byEvent[event.value_or(events_.front())].push_back(found);
            counters = event ? counters & (counters - 1) : 0;
        } while (counters != 0);
    }

    PtThread threadOf(const PtStream& stream, Nanoseconds time) const {
        if (stream.cpu == kNoCpu) {
            const auto pid = context_.tasks.pidOf(std::min(time, kNoTime - 1), stream.tid);
            return {pid.value_or(kNoTid), stream.tid};
        }
        return time == kNoTime ? PtThread{} : stream.threadAt(time).value_or(PtThread{});
    }

    void reserve(std::vector<DecodedStream>& decoded) {
        for (const EventId event : events_) {
            std::size_t count = 0;
            for (DecodedStream& stream : decoded) {
                count += stream.byEvent[event].size();
            }
            SampleSlot next = context_.samples.reserve(event, count);
            for (DecodedStream& stream : decoded) {
                stream.firstSlot[event] = std::exchange(next, next + stream.byEvent[event].size());
            }
            accesses_[event] = &DecodedAccesses::add(trace_, event);
            places_->byRow[event].resize(trace_.events[event].rowCount);
        }
    }

    void write(std::size_t index, DecodedStream& decoded) const {
        for (const EventId id : events_) {
            throwIfStopped(context_.progress.stopToken());
            const Event& event = trace_.events[id];
            const std::uint8_t operation = pebsOperationOf(event.attr);
            const bool hasOperation = operation != DataSource::kNotAvailable;
            std::vector<Access>& accesses = *accesses_.at(id);
            std::vector<PebsPlace>& places = places_->byRow.at(id);
            Sample sample = emptySample(event, streams_[index]);
            SampleSlot slot = decoded.firstSlot[id];
            for (const FoundPebs& found : std::exchange(decoded.byEvent[id], {})) {
                DataSource source;
                if (hasOperation && found.auxiliary && core_ != PebsCore::Other) {
                    source = pebsDataSource(core_, *found.auxiliary);
                }
                fill(sample, found, event.carries(SampleBit::WeightStruct));
                sample.dataSrc = source.encode();
                context_.samples.write(slot, sample);

                source.operation = operation;
                accesses[slot.row] = {.address = found.address,
                                      .source = hasOperation ? source.encode() : 0,
                                      .latency = found.latency};
                places[slot.row] = found.place;
                slot = slot + 1;
            }
        }
    }

    static Sample emptySample(const Event& event, const PtStream& stream) {
        const auto id = std::ranges::find(event.ids, stream.ring, &SampleId::ring);
        Sample sample{.exactIp = true, .cpu = stream.cpu, .period = event.attr.defaultPeriod()};
        if (!event.ids.empty()) {
            sample.id = (id == event.ids.end() ? event.ids.front() : *id).id;
        }
        return sample;
    }

    static void fill(Sample& sample, const FoundPebs& found, bool weightHasParts) {
        sample.present = bitsOf({SampleBit::Cpu});
        for (const auto& [bit, isKnown] : {std::pair{SampleBit::Ip, found.ip != 0},
                                           {SampleBit::Time, found.time != kNoTime},
                                           {SampleBit::Tid, found.thread.tid != kNoTid}}) {
            if (isKnown) {
                sample.present.set(bit);
            }
        }
        sample.ip = found.ip;
        sample.mode = static_cast<std::int64_t>(found.ip) < 0 ? CpuMode::Kernel : CpuMode::User;
        sample.time = std::min(found.time, kNoTime - 1);
        sample.pid = found.thread.pid;
        sample.tid = found.thread.tid;
        sample.addr = found.address;
        sample.transaction = found.transaction;
        sample.weight = found.latency != 0 ? found.latency : found.transactionCycles;
        sample.weight |= weightHasParts ? std::uint64_t{found.instructionLatency} << 32 : 0;
    }

    void noteLosses(std::span<const DecodedStream> decoded) const {
        DecodedStream all;
        for (const DecodedStream& stream : decoded) {
            all.losses.add(stream.losses);
            all.untimed += stream.untimed;
            all.threadless += stream.threadless;
        }
        const auto note = [&](Severity severity, std::string_view text, std::uint64_t count) {
            if (count > 0) {
                trace_.notices.add(severity, text, count);
            }
        };
        note(Severity::Damage,
             fmt::format(
                 "Skipped corrupt Intel PT data up to the next synchronisation point, {} in all.",
                 formatBytes(all.losses.corruptBytes)),
             all.losses.corruptStretches);
        note(
            Severity::Warning,
            "The CPU's PT buffer overflowed, which lost PEBS records. A longer period loses fewer.",
            all.losses.overflows);
        note(Severity::Warning, "Skipped a PEBS record that is cut short in the Intel PT data.",
             all.losses.cutRecords);
        note(Severity::Warning, "A PEBS record has no time that the trace can convert.",
             all.untimed);
        note(Severity::Warning,
             "The thread of a PEBS record is unknown: no context switch record covers it.",
             all.threadless);
    }

    DecodeContext& context_;
    Trace& trace_;
    PtSetup setup_;
    PebsCore core_;
    std::vector<EventId> events_;
    std::vector<PtStream> streams_;
    std::map<EventId, std::vector<Access>*> accesses_;
    std::shared_ptr<PebsPlaces> places_ = std::make_shared<PebsPlaces>();
};

const Registration<DecoderType> kPtDecoder{
    {.gives = Product::Accesses, .make = [](DecodeContext& context) -> std::unique_ptr<Decoder> {
         return context.recording.aux.kind == kIntelPtAuxKind ? std::make_unique<PtDecoder>(context)
                                                              : nullptr;
     }}};

} // namespace
} // namespace perfscope
