#include "core/decoders/tracepoints/system_calls.h"

#include <seccomp.h>

#include <cstring>

namespace perfscope {
namespace {

struct CallTables {
    /// The start of what uname says.
    std::string_view machine;
    const char* native;
    const char* narrow;
};

constexpr auto kCallTables = std::to_array<CallTables>({{"x86_64", "x86_64", "x86"},
                                                        {"i", "x86", "x86"},
                                                        {"aarch64", "aarch64", "arm"},
                                                        {"arm64", "aarch64", "arm"},
                                                        {"arm", "arm", "arm"},
                                                        {"ppc64", "ppc64", "ppc"},
                                                        {"ppc", "ppc", "ppc"},
                                                        {"s390x", "s390x", "s390"},
                                                        {"riscv64", "riscv64", ""},
                                                        {"loongarch64", "loongarch64", ""}});

/// Those that libseccomp 2.5 lacks. From this number on, the architectures agree; the two below
/// it are x86-64's.
constexpr std::int64_t kFirstSharedNumber = 424;
struct LaterCall {
    std::int64_t number;
    const char* name;
};
constexpr auto kLaterCalls =
    std::to_array<LaterCall>({{335, "uretprobe"},         {336, "uprobe"},
                              {451, "cachestat"},         {452, "fchmodat2"},
                              {453, "map_shadow_stack"},  {454, "futex_wake"},
                              {455, "futex_wait"},        {456, "futex_requeue"},
                              {457, "statmount"},         {458, "listmount"},
                              {459, "lsm_get_self_attr"}, {460, "lsm_set_self_attr"},
                              {461, "lsm_list_modules"},  {462, "mseal"},
                              {463, "setxattrat"},        {464, "getxattrat"},
                              {465, "listxattrat"},       {466, "removexattrat"},
                              {467, "open_tree_attr"},    {468, "file_getattr"},
                              {469, "file_setattr"}});

} // namespace

SystemCalls::SystemCalls(const Trace& trace) : trace_(trace) {
    const auto* tables = std::ranges::find_if(kCallTables, [&](const CallTables& each) {
        return trace.host.architecture.starts_with(each.machine);
    });
    if (tables == kCallTables.end()) {
        return;
    }
    native_ = seccomp_arch_resolve_name(tables->native);
    narrow_ = seccomp_arch_resolve_name(tables->narrow);
    for (const Mapping& mapping : trace.spaces.mappings) {
        if (native_ != narrow_ && mapping.start <= UINT32_MAX &&
            trace.spaces.binaries[mapping.binary].kind == BinaryKind::Vdso) {
            lowVdsos_.push_back(mapping.start);
        }
    }
}

bool SystemCalls::isOfNarrowTask(SampleIndex sample) const {
    const TaskId task = trace_.samples.task[sample];
    if (lowVdsos_.empty() || task == kNoTask) {
        return false;
    }
    const AddressSpaces& spaces = trace_.spaces;
    const SpaceVersion version =
        spaces.versionAt(trace_.tasks.processOf(task), trace_.samples.time[sample]);
    return std::ranges::any_of(lowVdsos_, [&](Address start) {
        const MappingId found = spaces.find(version, start).mapping;
        return found != kNoMapping &&
               spaces.binaries[spaces.mappings[found].binary].kind == BinaryKind::Vdso;
    });
}

std::string SystemCalls::nameOf(std::int64_t number, bool isNarrow) const {
    const std::uint32_t table = isNarrow ? narrow_ : native_;
    if (table == 0 || number < 0 || number > INT32_MAX) {
        return {};
    }
    const std::unique_ptr<char, decltype(&std::free)> name(
        seccomp_syscall_resolve_num_arch(table, static_cast<int>(number)), std::free);
    if (name) {
        return name.get();
    }
    const auto* later = std::ranges::find(kLaterCalls, number, &LaterCall::number);
    const bool isShared = number >= kFirstSharedNumber || (table == SCMP_ARCH_X86_64);
    return later != kLaterCalls.end() && isShared ? later->name : "";
}

std::optional<std::int64_t> SystemCalls::numberOf(const char* name) const {
    const int number = native_ == 0 ? -1 : seccomp_syscall_resolve_name_arch(native_, name);
    return number < 0 ? std::nullopt : std::optional(number);
}

std::string SystemCalls::errorName(std::uint64_t error) const {
    constexpr std::uint64_t kFirstInternal = 512;
    constexpr std::array kInternal{"ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", "ENOIOCTLCMD",
                                   "ERESTART_RESTARTBLOCK"};
    // The architectures that we know share their numbers; the others only the first of them.
    constexpr std::uint64_t kLastUniversal = 34;
    if (isRestartCode(error)) {
        return kInternal[error - kFirstInternal];
    }
    const char* name = error > 0 && error < (native_ != 0 ? kFirstInternal : kLastUniversal + 1)
                           ? strerrorname_np(static_cast<int>(error))
                           : nullptr;
    return name != nullptr ? name : "";
}

} // namespace perfscope
