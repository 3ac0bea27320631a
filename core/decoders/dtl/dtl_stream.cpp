#include "core/decoders/dtl/dtl_stream.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace perfscope {

namespace {

constexpr std::uint64_t kSlotSize = 48;
constexpr std::size_t kTimebaseOffset = 16;
constexpr std::uint64_t kShortestFiller = 32;
constexpr std::uint64_t kSmallestRing = 4096;
constexpr std::uint64_t kDefaultRing = 131'072;
constexpr std::uint64_t kLargestRing = std::uint64_t{1} << 40;
/// The hypervisor's buffer holds 85 entries; from a full one the driver copies the newest 84.
constexpr std::uint64_t kFullPoll = 84 * kSlotSize;
/// Real timebases tick at 512 MHz. The upper limit keeps TimebaseClock's products in 64 bits.
constexpr std::uint64_t kSlowestTimebase = 1'000'000;
constexpr std::uint64_t kFastestTimebase = 10'000'000'000;

/// The bytes of a lap that hold slots.
constexpr std::uint64_t usableBytes(std::uint64_t ring) {
    return (ring - kShortestFiller) / kSlotSize * kSlotSize;
}

/// The timebase of the slot at this place of the stream, if a payload has it.
std::optional<TimebaseTicks> timebaseAt(std::span<const DtlPayload> payloads, std::uint64_t slot) {
    const std::uint64_t place = slot + kTimebaseOffset;
    for (const DtlPayload& payload : payloads) {
        if (payload.offset <= place &&
            place - payload.offset + sizeof(TimebaseTicks) <= payload.bytes.size()) {
            return loadInteger<TimebaseTicks>(&payload.bytes[place - payload.offset],
                                              ByteOrder::big);
        }
    }
    return std::nullopt;
}

/// The places of the stream before which the driver probably dropped entries, ascending.
std::vector<std::uint64_t> placesAfterLoss(std::span<const DtlPoll> polls) {
    std::vector<std::uint64_t> places;
    for (const DtlPoll& poll : polls) {
        if (poll.size >= kFullPoll + (poll.offset == 0 ? kSlotSize : 0)) {
            places.push_back(poll.offset);
        }
        if (poll.isTruncated) {
            places.push_back(poll.offset + poll.size);
        }
    }
    std::ranges::sort(places);
    return places;
}

class DtlStreamParser {
public:
    DtlStreamParser(std::uint64_t ring, std::vector<std::uint64_t> losses, ByteOrder order)
        : ring_(ring), losses_(std::move(losses)), order_(order) {}

    void parse(const DtlPayload& payload, DtlStream& stream) {
        hasLoss_ |= payload.offset > end_;
        end_ = payload.offset + payload.bytes.size();
        bool isRagged = false;
        for (std::uint64_t position = 0; position < payload.bytes.size();) {
            const std::uint64_t place = payload.offset + position;
            const std::uint64_t inLap = place & (ring_ - 1);
            if (inLap >= usableBytes(ring_)) {
                // The polls that reach the filler, and that publish it, drop their entries.
                hasLoss_ = true;
                position += ring_ - inLap;
                continue;
            }
            const std::uint64_t length = kSlotSize - inLap % kSlotSize;
            if (length == kSlotSize && position + kSlotSize <= payload.bytes.size()) {
                parseSlot(payload.bytes.subspan(position, kSlotSize), place, stream);
            } else {
                isRagged = true;
                hasLoss_ = true;
            }
            position += length;
        }
        stream.raggedPayloads += isRagged ? 1 : 0;
    }

private:
    void parseSlot(Bytes slot, std::uint64_t place, DtlStream& stream) {
        for (; nextLoss_ < losses_.size() && losses_[nextLoss_] <= place; ++nextLoss_) {
            hasLoss_ = true;
        }
        const auto timebase = loadInteger<TimebaseTicks>(&slot[kTimebaseOffset], ByteOrder::big);
        if (timebase == 0 && place == 0) {
            parseBootRecord(slot, stream);
            return;
        }
        if (static_cast<std::int64_t>(timebase) <= 0) {
            hasLoss_ = true;
            return;
        }
        ByteCursor fields(slot, ByteOrder::big);
        DispatchEntry entry{.time = kNoTime, .followsLoss = std::exchange(hasLoss_, false)};
        entry.dispatchReason = fields.u8();
        entry.preemptReason = fields.u8();
        entry.processor = fields.u16();
        entry.queuedTicks = fields.u32();
        entry.readyTicks = fields.u32();
        entry.waitingTicks = fields.u32();
        entry.timebase = fields.u64();
        entry.faultAddress = fields.u64();
        entry.srr0 = fields.u64();
        entry.srr1 = fields.u64();
        stream.entries.push_back(entry);
    }

    void parseBootRecord(Bytes slot, DtlStream& stream) const {
        ByteCursor fields(slot, order_);
        const TimebaseClock clock{.boot = fields.u64(), .ticksPerSecond = fields.u64()};
        if (clock.ticksPerSecond >= kSlowestTimebase && clock.ticksPerSecond <= kFastestTimebase) {
            stream.clock = clock;
        }
    }

    std::uint64_t ring_;
    std::vector<std::uint64_t> losses_;
    ByteOrder order_;
    std::size_t nextLoss_ = 0;
    std::uint64_t end_ = 0;
    bool hasLoss_ = false;
};

} // namespace

std::uint64_t dtlRingSize(std::span<const DtlPayload> payloads, std::span<const DtlPoll> polls) {
    // Only a poll of filler is not whole slots, and the first one ends the first lap.
    for (const DtlPoll& poll : polls) {
        const std::uint64_t end = poll.offset + poll.size;
        if (poll.size % kSlotSize != 0 && std::has_single_bit(end) && end >= kSmallestRing &&
            poll.offset >= usableBytes(end)) {
            return end;
        }
    }
    // Without that record: filler is zeros, where a larger ring would have an entry.
    std::uint64_t ring = kSmallestRing;
    for (; ring < kLargestRing; ring *= 2) {
        const std::optional<TimebaseTicks> timebase = timebaseAt(payloads, usableBytes(ring));
        if (timebase ? *timebase == 0 : ring >= kDefaultRing) {
            break;
        }
    }
    return ring;
}

DtlStream parseDtlStream(std::span<const DtlPayload> payloads, std::span<const DtlPoll> polls,
                         ByteOrder order) {
    DtlStream stream;
    std::size_t byteCount = 0;
    for (const DtlPayload& payload : payloads) {
        byteCount += payload.bytes.size();
    }
    stream.entries.reserve(byteCount / kSlotSize);
    DtlStreamParser parser(dtlRingSize(payloads, polls), placesAfterLoss(polls), order);
    for (const DtlPayload& payload : payloads) {
        parser.parse(payload, stream);
    }
    return stream;
}

} // namespace perfscope
