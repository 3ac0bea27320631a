#include "core/decoders/dtl/dispatch_reasons.h"

#include <algorithm>
#include <array>
#include <span>

namespace perfscope {

namespace {

struct Reason {
    std::string_view name;
    std::string_view meaning;
};

constexpr auto kPreemptReasons = std::to_array<Reason>({
    {"unused", "The hypervisor gave no reason."},
    {"firmware_internal_event", "The firmware took the processor for work of its own."},
    {"H_CEDE", "The vCPU had nothing to run and gave the processor back."},
    {"H_CONFER", "The vCPU gave its cycles away, usually to a stopped vCPU that held a lock."},
    {"time_slice", "The vCPU still had work, but its time slice was over."},
    {"migration_hibernation_page_fault",
     "A page had not yet arrived after the partition was moved or resumed."},
    {"virtual_memory_page_fault", "The hypervisor had to bring in a page of the partition."},
    {"H_CONFER_ADJUNCT", "The vCPU gave its cycles to an adjunct, a firmware helper partition."},
    {"hcall_adjunct", "A hypervisor call handed work to an adjunct, a firmware helper partition."},
    {"HDEC_adjunct", "The hypervisor's timer fired for an adjunct, a firmware helper partition."},
});

constexpr Reason kFirmwareDispatch{"firmware_internal_event",
                                   "The firmware finished work of its own."};

constexpr auto kDispatchReasons = std::to_array<Reason>({
    {"external_interrupt", "A device raised an interrupt for the vCPU."},
    kFirmwareDispatch,
    {"H_PROD", "Another vCPU woke it through the hypervisor."},
    {"decrementer_interrupt", "The vCPU's timer fired."},
    {"system_reset", "The vCPU got a system reset interrupt."},
    kFirmwareDispatch,
    {"conferred_cycles", "Another vCPU gave it cycles."},
    {"time_slice", "The vCPU got a new time slice."},
    {"virtual_memory_page_fault", "The page that the vCPU waited for arrived."},
    {"expropriated_adjunct", "An adjunct, a firmware helper partition, gave the processor back."},
    {"priv_doorbell", "Another vCPU sent it an inter-processor interrupt."},
});

std::span<const Reason> reasonsOf(ReasonKind kind) {
    return kind == ReasonKind::Preempt ? std::span<const Reason>(kPreemptReasons)
                                       : kDispatchReasons;
}

} // namespace

std::string reasonName(ReasonKind kind, ReasonCode code) {
    const std::span<const Reason> reasons = reasonsOf(kind);
    return code < reasons.size() ? std::string(reasons[code].name) : std::to_string(code);
}

std::string_view reasonMeaning(ReasonKind kind, ReasonCode code) {
    const std::span<const Reason> reasons = reasonsOf(kind);
    return code < reasons.size() ? reasons[code].meaning : "perfscope does not know this code.";
}

ReasonCode canonicalReason(ReasonKind kind, ReasonCode code) {
    const std::span<const Reason> reasons = reasonsOf(kind);
    if (code >= reasons.size()) {
        return code;
    }
    return static_cast<ReasonCode>(std::ranges::find(reasons, reasons[code].name, &Reason::name) -
                                   reasons.begin());
}

std::string_view reasonField(ReasonKind kind) {
    return kind == ReasonKind::Preempt ? "dtl.preempt_reason" : "dtl.dispatch_reason";
}

} // namespace perfscope
