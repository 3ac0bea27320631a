// Follows the time stamp counter through the timing packets of one PT stream.
#pragma once

#include "core/decoders/pt/pt_packet.h"

namespace perfscope {

struct PtClockRates {
    /// An MTC packet comes each 2^mtcPeriod ticks of the crystal clock.
    unsigned mtcPeriod = 0;
    /// TSC ticks for each crystal tick. A denominator of 0 means that it is unknown.
    std::uint32_t tscNumerator = 0;
    std::uint32_t tscDenominator = 0;
    std::uint32_t nonTurboRatio = 0;
};

class PtClock {
public:
    explicit PtClock(const PtClockRates& rates) : rates_(rates) {}

    /// A whole TSC from near the packets to come, which hold only its low seven bytes.
    void setReference(std::uint64_t tsc) { reference_ = tsc; }
    /// Takes a TSC, TMA, MTC, CYC or CBR. `followsCyc` says that a CYC came just before it.
    void advance(const PtPacket& packet, bool followsCyc);
    /// After lost packets nothing counts until the next TSC.
    void forget() { *this = PtClock(rates_, reference_); }

    /// 0 until the first TSC.
    std::uint64_t now() const { return now_; }

private:
    PtClock(const PtClockRates& rates, std::uint64_t reference)
        : rates_(rates), reference_(reference) {}

    void takeTsc(std::uint64_t lowBytes);
    void takeTma(std::uint64_t payload);
    void takeMtc(std::uint8_t value);
    void anchorCycles();
    std::uint64_t tscTicksOf(std::uint64_t crystalTicks) const;

    PtClockRates rates_;
    std::uint64_t reference_ = 0;
    std::uint64_t now_ = 0;
    std::uint64_t lastTsc_ = 0;

    std::optional<std::uint64_t> crystalBase_;
    std::uint64_t crystalTicks_ = 0;
    std::uint8_t lastMtc_ = 0;
    bool lastMtcIsPartial_ = false;

    std::uint64_t cycleAnchor_ = 0;
    std::uint64_t cycles_ = 0;
    std::uint8_t coreRatio_ = 0;
};

} // namespace perfscope
