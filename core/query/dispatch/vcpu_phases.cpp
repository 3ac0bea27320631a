#include "core/query/dispatch/vcpu_phases.h"

namespace perfscope {

PhaseCategories::PhaseCategories(const DispatchLog& log, ReasonKind kind) : kind_(kind) {
    constexpr std::size_t kMostReasons = 14;
    const std::bitset<kReasonCodeCount>& used = log.usedReasons[indexOf(kind)];
    for (std::size_t code = 0; code < kReasonCodeCount; ++code) {
        if (!used[code]) {
            continue;
        }
        const ReasonCode reason = canonicalReason(kind, static_cast<ReasonCode>(code));
        const auto place =
            static_cast<std::size_t>(std::ranges::find(reasons_, reason) - reasons_.begin());
        if (place == kMostReasons) {
            hasMoreReasons_ = true;
        } else if (place == reasons_.size()) {
            reasons_.push_back(reason);
        }
        ofReason_[code] = static_cast<std::uint8_t>(std::min(place, kMostReasons - 1));
    }
    const std::bitset<kReasonCodeCount>& stops = log.usedReasons[indexOf(ReasonKind::Preempt)];
    occurs_[Ceded] = stops[kCedeReason];
    occurs_[Waiting] = stops.count() > (stops[kCedeReason] ? 1 : 0);
    occurs_[Running] = true;
    occurs_[Lost] = log.lossCount > 0;
}

} // namespace perfscope
