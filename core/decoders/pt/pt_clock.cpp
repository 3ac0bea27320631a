#include "core/decoders/pt/pt_clock.h"

#include <algorithm>
#include <utility>

namespace perfscope {
namespace {

constexpr unsigned kTscPacketBits = 56;
constexpr unsigned kTmaCrystalBits = 16;
constexpr unsigned kMtcBits = 8;

} // namespace

void PtClock::advance(const PtPacket& packet, bool followsCyc) {
    switch (packet.kind) {
    case PtKind::Tsc:
        takeTsc(packet.payload);
        break;
    case PtKind::Tma:
        takeTma(packet.payload);
        return;
    case PtKind::Mtc:
        if (!crystalBase_) {
            return;
        }
        takeMtc(static_cast<std::uint8_t>(packet.payload));
        break;
    case PtKind::Cbr:
        if (const auto ratio = static_cast<std::uint8_t>(packet.payload); ratio != coreRatio_) {
            coreRatio_ = ratio;
            anchorCycles();
        }
        return;
    default:
        cycles_ += packet.payload;
        if (cycleAnchor_ != 0 && coreRatio_ != 0) {
            now_ = std::max(now_, cycleAnchor_ + cycles_ * rates_.nonTurboRatio / coreRatio_);
        }
        return;
    }
    if (followsCyc) {
        anchorCycles();
    }
}

void PtClock::takeTsc(std::uint64_t lowBytes) {
    constexpr unsigned kMissingBits = 64 - kTscPacketBits;
    const std::int64_t distance =
        static_cast<std::int64_t>((lowBytes - reference_) << kMissingBits) >> kMissingBits;
    // Near the start of time, the nearest value may not lie before it.
    const bool wouldWrap = distance < 0 && static_cast<std::uint64_t>(-distance) > reference_;
    now_ = lastTsc_ = wouldWrap ? lowBytes : reference_ + static_cast<std::uint64_t>(distance);
}

void PtClock::takeTma(std::uint64_t payload) {
    if (rates_.tscDenominator == 0 || lastTsc_ == 0) {
        return;
    }
    const std::uint64_t crystal = bitField(payload, 0, kTmaCrystalBits);
    const std::uint64_t fastCounter = bitField(payload, 24, 9);
    const std::uint64_t sinceMtc = crystal % (std::uint64_t{1} << rates_.mtcPeriod);
    crystalBase_ = lastTsc_ - fastCounter - tscTicksOf(sinceMtc);
    crystalTicks_ = 0;
    lastMtc_ = static_cast<std::uint8_t>(crystal >> rates_.mtcPeriod);
    lastMtcIsPartial_ = rates_.mtcPeriod + kMtcBits > kTmaCrystalBits;
}

void PtClock::takeMtc(std::uint8_t value) {
    // With a long period the TMA holds only the low bits of the count, which then wraps sooner.
    const unsigned knownBits =
        std::exchange(lastMtcIsPartial_, false) ? kTmaCrystalBits - rates_.mtcPeriod : kMtcBits;
    const std::uint64_t steps = bitField(value - lastMtc_ - 1, 0, knownBits) + 1;
    lastMtc_ = value;
    crystalTicks_ += steps << rates_.mtcPeriod;
    now_ = std::max(now_, *crystalBase_ + tscTicksOf(crystalTicks_));
}

void PtClock::anchorCycles() {
    cycleAnchor_ = now_;
    cycles_ = 0;
}

std::uint64_t PtClock::tscTicksOf(std::uint64_t crystalTicks) const {
    return crystalTicks * rates_.tscNumerator / rates_.tscDenominator;
}

} // namespace perfscope
