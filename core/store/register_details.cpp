#include "core/store/register_details.h"

#include "core/base/text.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <array>

namespace perfscope {
namespace {

/// perf numbers `counted` registers named prefix + n first, and then the named ones.
struct RegisterNaming {
    std::string_view architecture;
    std::string_view prefix;
    unsigned counted;
    const char* named;
};

constexpr const char* kX86Registers =
    "AX BX CX DX SI DI BP SP IP FLAGS CS SS DS ES FS GS R8 R9 R10 "
    "R11 R12 R13 R14 R15 R16 R17 R18 R19 R20 R21 R22 R23";
constexpr const char* kPowerRegisters =
    "nip msr orig_r3 ctr link xer ccr softe trap dar dsisr sier mmcra mmcr0 mmcr1 mmcr2 mmcr3 "
    "sier2 sier3 pmc1 pmc2 pmc3 pmc4 pmc5 pmc6 sdar siar";
constexpr auto kRegisterNamings = std::to_array<RegisterNaming>({
    {"x86", "", 0, kX86Registers},
    {"i686", "", 0, kX86Registers},
    {"i386", "", 0, kX86Registers},
    {"aarch64", "x", 30, "lr sp pc"},
    {"arm64", "x", 30, "lr sp pc"},
    {"arm", "r", 11, "fp ip sp lr pc"},
    {"ppc", "r", 32, kPowerRegisters},
    {"riscv", "", 0,
     "pc ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 "
     "t5 t6"},
    {"s390", "r", 16, "f0 f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 f13 f14 f15 mask pc"},
});

std::string highX86RegisterName(unsigned number, bool hasSimd) {
    constexpr unsigned kFirstXmm = 32;
    constexpr unsigned kShadowStack = 40;
    constexpr unsigned kNumberOfR0 = 8;
    if (!hasSimd) {
        return fmt::format("XMM{} {}", (number - kFirstXmm) / 2, number % 2 == 0 ? "low" : "high");
    }
    return number == kShadowStack ? "SSP" : fmt::format("R{}", number - kNumberOfR0);
}

std::string registerName(std::string_view architecture, unsigned number, bool hasSimd) {
    for (const RegisterNaming& naming : kRegisterNamings) {
        if (!architecture.starts_with(naming.architecture)) {
            continue;
        }
        if (number < naming.counted) {
            return fmt::format("{}{}", naming.prefix, number);
        }
        const std::vector<std::string> names = absl::StrSplit(naming.named, ' ');
        if (number - naming.counted < names.size()) {
            return names[number - naming.counted];
        }
        if (naming.named == kX86Registers) {
            return highX86RegisterName(number, hasSimd);
        }
        break;
    }
    return fmt::format("register {}", number);
}

DetailSection describeRegisters(std::string title, const Registers& registers,
                                std::string_view architecture) {
    DetailSection section{std::move(title)};
    for (unsigned number = 0; number < 64; ++number) {
        if (const auto value = registers.value(number)) {
            section.rows.push_back({registerName(architecture, number, !registers.simd.empty()),
                                    fmt::format("{:#x}", *value)});
        }
    }
    const std::size_t vectorWords = registers.vectorCount * registers.vectorWords;
    for (std::size_t word = 0; word < registers.simd.size(); ++word) {
        section.rows.push_back({word < vectorWords
                                    ? fmt::format("vector {} word {}", word / registers.vectorWords,
                                                  word % registers.vectorWords)
                                    : fmt::format("predicate word {}", word - vectorWords),
                                fmt::format("{:#x}", registers.simd[word])});
    }
    return section;
}

/// Only sampled addresses have names, but the function around one also holds its neighbours.
class CodeLocator {
public:
    CodeLocator(const Profile& profile, SampleIndex sample) : profile_(profile) {
        const Trace& trace = *profile.trace;
        const Nanoseconds time = trace.samples.time[sample];
        const TaskId task = trace.samples.task[sample];
        kernel_ = trace.spaces.kernelVersionAt(time);
        user_ = task == kNoTask ? trace.spaces.emptyVersion()
                                : trace.spaces.versionAt(trace.tasks.processOf(task), time);
    }

    std::string describe(Address address) const {
        const AddressSpaces& spaces = profile_.trace->spaces;
        MappingId found = spaces.find(user_, address).mapping;
        found = found == kNoMapping ? spaces.find(kernel_, address).mapping : found;
        if (found == kNoMapping) {
            return "[unknown]";
        }
        const Mapping& mapping = spaces.mappings[found];
        const FileOffset offset = mapping.offsetOf(address);
        for (const Function& function : profile_.names->functions) {
            if (function.binary == mapping.binary && offset - function.offset < function.size &&
                !function.name.empty()) {
                return fmt::format("{}+{:#x}", function.name, offset - function.offset);
            }
        }
        return functionLabel(*profile_.trace,
                             {.binary = mapping.binary, .offset = offset, .size = 1});
    }

private:
    const Profile& profile_;
    SpaceVersion user_;
    SpaceVersion kernel_;
};

DetailSection describeBranches(const BranchStack& branches, const CodeLocator& locator) {
    DetailSection section{"Branch stack, newest first"};
    for (std::size_t index = 0; index < branches.size(); ++index) {
        const Branch branch = branches[index];
        std::string explanation = fmt::format("{:#x} → {:#x}", branch.from, branch.to);
        explanation += branch.mispredicted ? ", mispredicted" : "";
        explanation += branch.predicted ? ", predicted" : "";
        explanation += branch.inTransaction ? ", in a transaction" : "";
        explanation += branch.aborted ? ", aborted" : "";
        explanation += branch.cycles > 0 ? ", " + formatCount(branch.cycles, "cycle") : "";
        section.rows.push_back({std::to_string(index),
                                locator.describe(branch.from) + " → " + locator.describe(branch.to),
                                explanation});
    }
    return section;
}

} // namespace

void describeRegistersAndBranches(const Profile& profile, SampleIndex sample, const Sample& record,
                                  std::vector<DetailSection>& sections) {
    const std::string& architecture = profile.trace->host.architecture;
    if (record.has(SampleBit::RegsIntr) && !record.interruptRegisters.values.empty()) {
        sections.push_back(describeRegisters("Registers", record.interruptRegisters, architecture));
    }
    if (record.has(SampleBit::RegsUser) && !record.userRegisters.values.empty()) {
        sections.push_back(describeRegisters("User registers", record.userRegisters, architecture));
    }
    if (record.has(SampleBit::BranchStack) && record.branches.size() > 0) {
        sections.push_back(describeBranches(record.branches, CodeLocator(profile, sample)));
    }
}

} // namespace perfscope
