// Why the POWER hypervisor stopped a virtual CPU, and why it ran it again.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace perfscope {

enum class ReasonKind : std::uint8_t { Preempt, Dispatch };

using ReasonCode = std::uint8_t;
inline constexpr std::size_t kReasonCodeCount = 256;
/// The preempt reason of a vCPU that went idle.
inline constexpr ReasonCode kCedeReason = 2;

/// perf's name for the code, or the number of an unknown one.
std::string reasonName(ReasonKind kind, ReasonCode code);
/// A plain sentence.
std::string_view reasonMeaning(ReasonKind kind, ReasonCode code);
/// The lowest code with the same name: two dispatch codes share theirs.
ReasonCode canonicalReason(ReasonKind kind, ReasonCode code);
/// "dtl.preempt_reason" or "dtl.dispatch_reason".
std::string_view reasonField(ReasonKind kind);

} // namespace perfscope
