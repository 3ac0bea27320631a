#include "core/decoders/ibs/ibs_sample.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

namespace perfscope {
namespace {

constexpr unsigned kFamilyOfZen3 = 0x19;
constexpr unsigned kFamilyOfZen5 = 0x1a;
constexpr std::uint32_t kBranchTargetCapability = 1U << 5;
constexpr std::uint32_t kExtendedControlCapability = 1U << 9;
constexpr unsigned kFetchEnableBit = 48;
constexpr unsigned kOpEnableBit = 17;

void applyModel(IbsCpu& cpu, unsigned family, unsigned model) {
    const auto among = [model](unsigned first, unsigned last) {
        return model >= first && model <= last;
    };
    cpu.isKnown = true;
    cpu.hasZen3Errata = family == kFamilyOfZen3 && among(0, 0x0f);
    cpu.trustsHitState = !cpu.hasZen3Errata && !(family == kFamilyOfZen3 && among(0x20, 0x5f));
    cpu.fetchStatusNeedsAddress =
        family > kFamilyOfZen5 ||
        (family == kFamilyOfZen5 && (among(0x50, 0x5f) || among(0x80, 0xaf) || among(0xc0, 0xcf)));
}

} // namespace

std::optional<IbsCpu> IbsCpu::of(const HostFacts& host) {
    const std::string& architecture = host.architecture;
    const std::vector<std::string> cpuid = absl::StrSplit(host.cpuid, ',');
    if ((!architecture.empty() && !architecture.contains("86")) ||
        (!host.cpuid.empty() && cpuid[0] != "AuthenticAMD")) {
        return std::nullopt;
    }
    IbsCpu cpu;
    unsigned family = 0;
    unsigned model = 0;
    if (cpuid.size() >= 3 && absl::SimpleAtoi(cpuid[1], &family) &&
        absl::SimpleAtoi(cpuid[2], &model)) {
        applyModel(cpu, family, model);
    }
    // Those of ibs_op count for fetch samples too, whatever their values.
    if (const auto found = host.pmuCapabilities.find("ibs_op");
        found != host.pmuCapabilities.end()) {
        cpu.hasZen4Extensions = found->second.contains("zen4_ibs_extensions");
        cpu.hasLatencyFilter = found->second.contains("ldlat");
        cpu.hasPageSize = found->second.contains("dtlb_pgsize");
        cpu.hasStreamingStore = found->second.contains("strmst");
        cpu.hasRemoteSocket = found->second.contains("rmtsocket");
    }
    return cpu;
}

std::optional<IbsSample> IbsSample::parse(Bytes raw, ByteOrder order, IbsKind kind,
                                          const IbsCpu& cpu) {
    using enum IbsRegister;
    const bool isOp = kind == IbsKind::Op;
    const std::size_t first = indexOf(isOp ? OpControl : FetchControl);
    const std::size_t optional = indexOf(isOp ? BranchTarget : FetchExtendedControl);
    if (raw.size() < sizeof(std::uint32_t) + (optional - first) * sizeof(std::uint64_t)) {
        return std::nullopt;
    }
    ByteCursor cursor(raw, order);
    IbsSample sample{kind, cpu, cursor.u32()};
    for (std::size_t index = first; index < optional; ++index) {
        sample.registers[index] = cursor.u64();
    }
    if ((sample.capabilities & (isOp ? kBranchTargetCapability : kExtendedControlCapability)) !=
            0 &&
        cursor.remaining() >= sizeof(std::uint64_t)) {
        sample.registers[optional] = cursor.u64();
    }
    return sample;
}

bool IbsSample::isValid() const {
    constexpr std::uint64_t kEnabledAndValid = 3;
    const bool isOp = kind == IbsKind::Op;
    const std::uint64_t control =
        *(*this)[isOp ? IbsRegister::OpControl : IbsRegister::FetchControl];
    return bitField(control, isOp ? kOpEnableBit : kFetchEnableBit, 2) == kEnabledAndValid;
}

} // namespace perfscope
