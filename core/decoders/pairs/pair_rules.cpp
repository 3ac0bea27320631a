#include "core/decoders/pairs/pair_rules.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

std::string nameByStem(const NameSource& source) {
    return std::string(source.stem.substr(source.stem.find(':') + 1));
}

std::string nameByText(const NameSource& source) {
    return std::string(source.text());
}

std::string nameByAddress(const NameSource& source) {
    return source.label != nullptr ? fmt::format("{:#x}", source.number()) : "";
}

std::string nameByPrintFormat(const NameSource& source) {
    if (source.label == nullptr) {
        return {};
    }
    const std::string name = source.trace.decoded.payloadWords->symbolicName(
        {}, source.event, source.label->name, source.payload);
    return name.empty() ? fmt::format("reason {}", source.number()) : name;
}

std::string nameOfSystemCall(const NameSource& source) {
    const auto number = static_cast<std::int64_t>(source.number());
    const std::string name = source.label == nullptr
                                 ? ""
                                 : source.trace.decoded.payloadWords->systemCalls().nameOf(
                                       number, source.isOfNarrowTask);
    if (!name.empty() || !source.stem.empty()) {
        return name.empty() ? std::string(source.stem) : name;
    }
    return number < 0 ? "" : fmt::format("syscall_{}", number);
}

std::string nameOfSoftirq(const NameSource& source) {
    constexpr std::array kNames{"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
    return source.number() < kNames.size() ? kNames[source.number()]
                                           : fmt::format("softirq {}", source.number());
}

/// As `perf lock contention` calls them. The bits are spin, read, write, rt, per-CPU and mutex.
std::string nameOfLock(const NameSource& source) {
    constexpr auto kTypes =
        std::to_array<std::pair<std::uint64_t, const char*>>({{0x00, "semaphore"},
                                                              {0x01, "spinlock"},
                                                              {0x03, "rwlock:R"},
                                                              {0x05, "rwlock:W"},
                                                              {0x02, "rwsem:R"},
                                                              {0x04, "rwsem:W"},
                                                              {0x08, "rtmutex"},
                                                              {0x0a, "rwlock-rt:R"},
                                                              {0x0c, "rwlock-rt:W"},
                                                              {0x12, "pcpu-sem:R"},
                                                              {0x14, "pcpu-sem:W"},
                                                              {0x20, "mutex"},
                                                              {0x21, "mutex"}});
    const auto* type = std::ranges::find_if(
        kTypes, [&](const auto& each) { return each.first == source.number(); });
    return source.label != nullptr && type != kTypes.end() ? type->second : "";
}

/// In `rwbs`, an F before the operation's own letter only asks for a flush ahead of it.
std::string nameOfBlockRequest(const NameSource& source) {
    const std::string_view letters = source.text();
    const std::size_t operation = letters.find_first_of("RWD");
    if (operation == std::string_view::npos) {
        return letters.starts_with('F') ? "flush" : "other";
    }
    return letters[operation] == 'R' ? "read" : (letters[operation] == 'W' ? "write" : "discard");
}

constexpr auto kPairRules = std::to_array<PairRule>({
    {.kind = PairKind::Syscall,
     .begin = "raw_syscalls:sys_enter",
     .end = "raw_syscalls:sys_exit",
     .label = "id",
     .nameOf = nameOfSystemCall,
     .result = "ret"},
    {.kind = PairKind::Syscall,
     .begin = "syscalls:sys_enter_*",
     .end = "syscalls:sys_exit_*",
     .label = "__syscall_nr|nr",
     .nameOf = nameOfSystemCall,
     .result = "ret"},
    {.kind = PairKind::Irq,
     .begin = "irq:irq_handler_entry",
     .end = "irq:irq_handler_exit",
     .key = "irq",
     .label = "name",
     .nameOf = nameByText},
    {.kind = PairKind::Irq,
     .begin = "irq_vectors:*_entry",
     .end = "irq_vectors:*_exit",
     .nameOf = nameByStem},
    {.kind = PairKind::Irq, .begin = "ipi:*_entry", .end = "ipi:*_exit", .nameOf = nameByStem},
    {.kind = PairKind::Irq,
     .begin = "powerpc:*_interrupt_entry",
     .end = "powerpc:*_interrupt_exit",
     .nameOf = nameByStem},
    {.kind = PairKind::Softirq,
     .begin = "irq:softirq_entry",
     .end = "irq:softirq_exit",
     .key = "vec",
     .label = "vec",
     .nameOf = nameOfSoftirq,
     .request = "irq:softirq_raise"},
    {.kind = PairKind::Work,
     .begin = "workqueue:workqueue_execute_start",
     .end = "workqueue:workqueue_execute_end",
     .key = "work",
     .label = "function",
     .nameOf = nameByAddress,
     .request = "workqueue:workqueue_activate_work"},
    {.kind = PairKind::Block,
     .begin = "block:block_rq_issue",
     .end = "block:block_rq_complete",
     .key = "sector",
     .label = "rwbs",
     .nameOf = nameOfBlockRequest,
     .result = "error|errors",
     .retry = "block:block_rq_requeue"},
    {.kind = PairKind::Lock,
     .begin = "lock:contention_begin",
     .end = "lock:contention_end",
     .key = "lock_addr",
     .label = "flags",
     .nameOf = nameOfLock,
     .result = "ret"},
    {.kind = PairKind::Kvm,
     .begin = "kvm:kvm_exit",
     .end = "kvm:kvm_entry",
     .label = "exit_reason|esr_ec",
     .nameOf = nameByPrintFormat},
    {.kind = PairKind::Kvm,
     .begin = "kvm_hv:kvm_guest_exit",
     .end = "kvm_hv:kvm_guest_enter",
     .label = "trap",
     .nameOf = nameByPrintFormat},
    {.kind = PairKind::Call, .begin = "*", .end = "*__return", .nameOf = nameByStem},
});

} // namespace

std::span<const PairRule> pairRules() {
    return kPairRules;
}

} // namespace perfscope
