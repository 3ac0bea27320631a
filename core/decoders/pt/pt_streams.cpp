#include "core/decoders/pt/pt_streams.h"

#include <algorithm>

namespace perfscope {
namespace {

enum PtParameter : std::size_t {
    kPmuType,
    kTimeShift,
    kTimeMultiplier,
    kTimeZero,
    kTimeZeroIsUsable,
    kSwitchMode = 7,
    kSnapshotMode,
    kMtcPeriodMask = 11,
    kTscNumerator,
    kTscDenominator,
    kNonTurboRatio = 15,
};
constexpr std::uint64_t kPassThroughConfig = 1U << 0;
constexpr std::uint64_t kBranchConfig = 1U << 13;
constexpr std::uint16_t kSwitchingOut = 1U << 13;
constexpr std::uint64_t kAuxAlignment = 8;

template <typename Value>
std::optional<Value> lastAtOrBefore(const std::vector<std::pair<Nanoseconds, Value>>& changes,
                                    Nanoseconds time) {
    const auto next =
        std::ranges::upper_bound(changes, time, {}, &std::pair<Nanoseconds, Value>::first);
    return next == changes.begin() ? std::nullopt : std::optional(std::prev(next)->second);
}

void addPiece(PtStream& stream, const AuxBuffer& buffer, const AuxBuffer* last, bool isSnapshot) {
    PtPiece piece{.location = buffer.payload, .size = buffer.size, .reference = buffer.reference};
    if (last != nullptr) {
        PtPiece& before = stream.pieces.back();
        const std::uint64_t advance = buffer.streamOffset - last->streamOffset;
        const bool leavesGap = buffer.streamOffset > last->streamOffset && advance > last->size;
        piece.continuesLast = !isSnapshot && !leavesGap;
        if (piece.continuesLast && advance > 0 && advance <= last->size &&
            last->size - advance < kAuxAlignment) {
            before.size = advance;
        }
        piece.position = before.position + before.size;
    }
    stream.pieces.push_back(piece);
}

/// The thread that runs after this record, if it says so.
std::optional<PtThread> threadAfter(const Recording& recording, const SideBandRecord& record) {
    const bool leaves = (record.misc & kSwitchingOut) != 0;
    const bool isSwitch =
        record.type == RecordType::Switch || record.type == RecordType::SwitchCpuWide;
    if (isSwitch && !leaves) {
        return PtThread{record.pid, record.tid};
    }
    if ((record.type == RecordType::ItraceStart || record.type == RecordType::SwitchCpuWide) &&
        record.body.size() >= sizeof(PtThread)) {
        ByteCursor body = recording.cursor(record);
        return PtThread{body.i32(), body.i32()};
    }
    return std::nullopt;
}

void addHistories(const Recording& recording, const PtSetup& setup,
                  std::vector<PtStream>& streams) {
    std::map<std::uint64_t, PtStream*> byRing;
    std::map<std::uint64_t, PtStream*> byCpu;
    for (PtStream& stream : streams) {
        byRing[stream.ring] = &stream;
        byCpu[stream.cpu] = &stream;
    }
    byCpu.erase(kNoCpu);
    const auto find = [](const auto& map, std::uint64_t key) {
        const auto found = map.find(key);
        return found == map.end() ? nullptr : found->second;
    };
    for (const SideBandRecord& record : recording.sideBand) {
        PtStream* stream = find(byCpu, record.cpu);
        if (const auto thread = threadAfter(recording, record);
            thread && stream != nullptr && !setup.switchesByTracepoint) {
            stream->threads.emplace_back(record.time, *thread);
        }
        if (record.type != RecordType::AuxOutputHardwareId ||
            record.body.size() < sizeof(std::uint64_t)) {
            continue;
        }
        const auto owner = recording.events.owner(record.id);
        if (!owner || !recording.events[owner->event].attr.flags.has(AttrFlag::AuxOutput)) {
            continue;
        }
        if (const auto& ring = recording.events[owner->event].ids[owner->slot].ring) {
            stream = find(byRing, *ring);
        }
        if (stream != nullptr) {
            stream->eventsOfCounter[recording.cursor(record).u64()].emplace_back(record.time,
                                                                                 owner->event);
        }
    }
}

} // namespace

PtSetup::PtSetup(const Recording& recording) {
    constexpr unsigned kLongestMtcPeriod = 15;
    const auto parameter = [&](PtParameter index) {
        const std::vector<std::uint64_t>& all = recording.aux.parameters;
        return index < all.size() ? all[index] : 0;
    };
    convertsTime_ =
        recording.hasTime && parameter(kTimeZeroIsUsable) != 0 && parameter(kTimeShift) < 64;
    shift_ = static_cast<unsigned>(parameter(kTimeShift));
    multiplier_ = parameter(kTimeMultiplier);
    zero_ = parameter(kTimeZero);
    isSnapshot = parameter(kSnapshotMode) != 0;
    switchesByTracepoint = parameter(kSwitchMode) == 1;
    rates.tscNumerator = static_cast<std::uint32_t>(parameter(kTscNumerator));
    rates.tscDenominator = static_cast<std::uint32_t>(parameter(kTscDenominator));
    rates.nonTurboRatio = static_cast<std::uint32_t>(parameter(kNonTurboRatio));
    for (const EventDescription& event : recording.events.all()) {
        if (event.attr.type != parameter(kPmuType)) {
            continue;
        }
        const std::uint64_t config = event.attr.config;
        tracesBranches = (config & (kPassThroughConfig | kBranchConfig)) != kPassThroughConfig;
        if (const std::uint64_t mask = parameter(kMtcPeriodMask); mask != 0) {
            rates.mtcPeriod = std::min<std::uint64_t>((config & mask) >> std::countr_zero(mask),
                                                      kLongestMtcPeriod);
        }
    }
}

std::optional<Nanoseconds> PtSetup::timeOf(std::uint64_t tsc) const {
    if (!convertsTime_ || tsc == 0) {
        return std::nullopt;
    }
    return zero_ + static_cast<Nanoseconds>(__uint128_t{tsc} * multiplier_ >> shift_);
}

std::optional<PtThread> PtStream::threadAt(Nanoseconds time) const {
    return lastAtOrBefore(threads, time);
}

std::optional<EventId> PtStream::eventAt(unsigned counter, Nanoseconds time) const {
    const auto found = eventsOfCounter.find(counter);
    return found == eventsOfCounter.end() ? std::nullopt : lastAtOrBefore(found->second, time);
}

std::vector<PtStream> findPtStreams(const Recording& recording, const PtSetup& setup) {
    std::map<std::uint32_t, std::vector<const AuxBuffer*>> buffersOfRing;
    for (const AuxBuffer& buffer : recording.aux.buffers) {
        buffersOfRing[buffer.ring].push_back(&buffer);
    }
    std::vector<PtStream> streams;
    for (const auto& [ring, buffers] : buffersOfRing) {
        PtStream& stream = streams.emplace_back(PtStream{ring, buffers[0]->cpu, buffers[0]->tid});
        const AuxBuffer* last = nullptr;
        for (const AuxBuffer* buffer : buffers) {
            addPiece(stream, *buffer, std::exchange(last, buffer), setup.isSnapshot);
        }
    }
    addHistories(recording, setup, streams);
    return streams;
}

std::vector<std::byte> readPtBytes(const RecordStore& records, std::span<const PtPiece> pieces,
                                   std::uint64_t position, std::uint64_t size) {
    std::vector<std::byte> bytes(size);
    std::span<std::byte> room = bytes;
    auto piece = std::prev(std::ranges::upper_bound(pieces, position, {}, &PtPiece::position));
    for (; !room.empty() && piece != pieces.end(); ++piece) {
        const std::uint64_t skipped = position - piece->position;
        const std::uint64_t count = std::min<std::uint64_t>(room.size(), piece->size - skipped);
        records.read(piece->location + skipped, room.first(count));
        room = room.subspan(count);
        position += count;
    }
    return bytes;
}

} // namespace perfscope
