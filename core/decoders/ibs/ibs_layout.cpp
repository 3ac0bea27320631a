#include "core/decoders/ibs/ibs_layout.h"

#include <fmt/format.h>

#include <algorithm>

namespace perfscope {
namespace {

using enum IbsRegister;
using Objection = const char*;

struct IbsBit {
    IbsRegister source;
    unsigned number;

    bool in(const IbsSample& sample) const { return bitField(*sample[source], number, 1) != 0; }
};
constexpr IbsBit kFetchCompleted{FetchControl, 50};
constexpr IbsBit kFetchPhysicalValid{FetchControl, 52};
constexpr IbsBit kBranchRetired{OpData, 37};
constexpr IbsBit kRipInvalid{OpData, 38};
constexpr IbsBit kNoMissBuffer{OpData3, 16};
constexpr IbsBit kLinearValid{OpData3, 17};
constexpr IbsBit kPhysicalValid{OpData3, 18};
constexpr IbsBit kSoftwarePrefetch{OpData3, 21};
constexpr std::uint32_t kRipInvalidCapability = 1U << 7;
constexpr std::uint64_t kLastDataSource = 12;
constexpr std::uint64_t kReservedPageSize = 3;

constexpr Objection kNeedsCpuid =
    "Withheld: it depends on the CPU model, which the trace does not give";
constexpr Objection kNotOnThisCpu = "This CPU's IBS does not have it";
constexpr Objection kZeroAddress = "The kernel hides physical addresses from unprivileged users";
constexpr Objection kReserved = "Its value is reserved";

Objection unless(bool condition, Objection objection) {
    return condition ? nullptr : objection;
}

template <auto... Tests>
Objection firstOf(const IbsSample& sample) {
    Objection found = nullptr;
    ((found = found != nullptr ? found : Tests(sample)), ...);
    return found;
}

template <bool IbsCpu::* Capability>
Objection needs(const IbsSample& sample) {
    return unless(sample.cpu.*Capability, kNotOnThisCpu);
}
constexpr auto needsZen4 = needs<&IbsCpu::hasZen4Extensions>;

template <IbsRegister Source>
Objection physicalIsShown(const IbsSample& sample) {
    return unless(sample[Source] != 0, kZeroAddress);
}

Objection cpuIsKnown(const IbsSample& sample) {
    return unless(sample.cpu.isKnown, kNeedsCpuid);
}

Objection fetchHasAddress(const IbsSample& sample) {
    return unless(kFetchPhysicalValid.in(sample), "Invalid, because PhyAddrValid is clear");
}

Objection fetchStatus(const IbsSample& sample) {
    if (kFetchPhysicalValid.in(sample)) {
        return nullptr;
    }
    return sample.cpu.fetchStatusNeedsAddress ? fetchHasAddress(sample) : cpuIsKnown(sample);
}

Objection fetchCompleted(const IbsSample& sample) {
    return unless(kFetchCompleted.in(sample), "Invalid, because the fetch did not complete");
}

Objection erratum1238(const IbsSample& sample) {
    return sample.cpu.hasZen3Errata ? "Hidden by erratum 1238" : cpuIsKnown(sample);
}

Objection erratum1293(const IbsSample& sample) {
    if (!kSoftwarePrefetch.in(sample) && !kNoMissBuffer.in(sample)) {
        return nullptr;
    }
    return sample.cpu.hasZen3Errata ? "Hidden by erratum 1293, as SwPf or DcMissNoMabAlloc is set"
                                    : cpuIsKnown(sample);
}

Objection fetchPageSizeIsDefined(const IbsSample& sample) {
    return unless(
        sample.cpu.hasZen3Errata || bitField(*sample[FetchControl], 53, 2) != kReservedPageSize,
        kReserved);
}

Objection ripIsValid(const IbsSample& sample) {
    return unless((sample.capabilities & kRipInvalidCapability) == 0 || !kRipInvalid.in(sample),
                  "Invalid, because RipInvalid is set");
}

Objection reportsInvalidRip(const IbsSample& sample) {
    return unless((sample.capabilities & kRipInvalidCapability) != 0, kNotOnThisCpu);
}

Objection isBranch(const IbsSample& sample) {
    return unless(kBranchRetired.in(sample), "The operation is not a retired branch");
}

Objection hasTarget(const IbsSample& sample) {
    return unless(sample[BranchTarget] != 0, "The hardware gave no target");
}

std::uint64_t wholeDataSource(const IbsSample& sample, std::uint64_t /*bits*/ = 0) {
    const std::uint64_t data = *sample[OpData2];
    return bitField(data, 0, 3) | (sample.cpu.hasZen4Extensions ? bitField(data, 6, 2) << 3 : 0);
}

Objection hasDataSource(const IbsSample& sample) {
    const std::uint64_t source = wholeDataSource(sample);
    return source == 0 ? "The hardware gave no source"
                       : unless(source <= kLastDataSource, kReserved);
}

Objection cameFromCache(const IbsSample& sample) {
    const std::uint64_t source = wholeDataSource(sample);
    return unless(source == 2 || (sample.cpu.hasZen4Extensions && (source == 1 || source == 5)),
                  "The data did not come from a cache that reports it");
}

Objection hasLinear(const IbsSample& sample) {
    return unless(kLinearValid.in(sample), "Invalid, because DcLinAddrValid is clear");
}

Objection hasPhysical(const IbsSample& sample) {
    return unless(kPhysicalValid.in(sample), "Invalid, because DcPhyAddrValid is clear");
}

template <bool IbsCpu::* Capability, auto Test>
Objection onlyWith(const IbsSample& sample) {
    return sample.cpu.*Capability ? Test(sample) : nullptr;
}
constexpr auto tlbStatus = onlyWith<&IbsCpu::hasPageSize, hasPhysical>;

Objection hasHitBits(const IbsSample& sample) {
    return unless(!sample.cpu.hasPageSize, "This CPU gives DcPageSize instead");
}

Objection dataPageSizeIsDefined(const IbsSample& sample) {
    return unless(bitField(*sample[OpData3], 4, 2) != kReservedPageSize, kReserved);
}

Objection hasWidth(const IbsSample& sample) {
    return unless(bitField(*sample[OpData3], 22, 4) != 0, "The hardware gave no width");
}

std::uint64_t timesSixteen(const IbsSample& /*sample*/, std::uint64_t bits) {
    return bits * 16;
}

std::uint64_t opMaxCount(const IbsSample& sample, std::uint64_t bits) {
    return (bitField(*sample[OpControl], 20, 7) << 16 | bits) * 16;
}

std::uint64_t widthInBytes(const IbsSample& /*sample*/, std::uint64_t bits) {
    return std::uint64_t{1} << (bits - 1);
}

std::uint64_t dataPageBytes(const IbsSample& /*sample*/, std::uint64_t bits) {
    return std::uint64_t{4096} << (9 * bits);
}

/// Erratum 1347 puts 16K after 4K.
std::uint64_t fetchPageBytes(const IbsSample& sample, std::uint64_t bits) {
    if (sample.cpu.hasZen3Errata && bits > 0) {
        return bits == 1 ? 16384 : dataPageBytes(sample, bits - 1);
    }
    return dataPageBytes(sample, bits);
}

constexpr IbsForm kNumber = IbsForm::Number;
constexpr IbsForm kCycles = IbsForm::Cycles;
constexpr IbsForm kAddress = IbsForm::Address;

// clang-format off
constexpr auto kIbsFields = std::to_array<IbsField>({
    {"MaxCnt", FetchControl, 0, 16, "The sampling period", nullptr, kNumber, timesSixteen},
    {"Cnt", FetchControl, 16, 16, "The fetch counter", nullptr, kNumber, timesSixteen},
    {"Lat", FetchControl, 32, 16, "How long the fetch took", fetchStatus, kCycles},
    {"En", FetchControl, 48, 1, "Sampling was enabled"},
    {"Val", FetchControl, 49, 1, "The sample is valid"},
    {"Comp", FetchControl, 50, 1, "The fetch completed"},
    {"IcMiss", FetchControl, 51, 1, "It missed the instruction cache", firstOf<erratum1238, fetchStatus>},
    {"PhyAddrValid", FetchControl, 52, 1, "The physical address is valid"},
    {"L1TlbPgSz", FetchControl, 53, 2, "The size of the code's page",
     firstOf<fetchHasAddress, cpuIsKnown, fetchPageSizeIsDefined>, IbsForm::PageSize, fetchPageBytes},
    {"L1TlbMiss", FetchControl, 55, 1, "It missed the L1 instruction TLB", fetchStatus},
    {"L2TlbMiss", FetchControl, 56, 1, "It missed the L2 instruction TLB", fetchStatus},
    {"RandEn", FetchControl, 57, 1, "The period was randomised"},
    {"L2Miss", FetchControl, 58, 1, "It missed the L2 cache", firstOf<fetchCompleted, fetchStatus>},
    {"L3MissOnly", FetchControl, 59, 1, "Only L3 misses were sampled", needsZen4},
    {"FetchOcMiss", FetchControl, 60, 1, "It missed the op cache", firstOf<needsZen4, fetchStatus>},
    {"FetchL3Miss", FetchControl, 61, 1, "It missed the L3 cache", firstOf<needsZen4, fetchStatus>},
    {"IbsFetchLinAd", FetchAddress, 0, 64, "The address that was fetched", nullptr, kAddress},
    {"IbsFetchPhysAd", FetchPhysicalAddress, 0, 64, "The physical address that was fetched",
     firstOf<fetchHasAddress, physicalIsShown<FetchPhysicalAddress>>, kAddress},
    {"IbsItlbRefillLat", FetchExtendedControl, 0, 16, "How long the instruction TLB took to refill", fetchStatus, kCycles},

    {"MaxCnt", OpControl, 0, 16, "The sampling period", nullptr, kNumber, opMaxCount},
    {"L3MissOnly", OpControl, 16, 1, "Only L3 misses were sampled", needsZen4},
    {"En", OpControl, 17, 1, "Sampling was enabled"},
    {"Val", OpControl, 18, 1, "The sample is valid"},
    {"CntCtl", OpControl, 19, 1, "The period counts cycles (0) or micro-ops (1)"},
    {"CurCnt", OpControl, 32, 27, "The operation counter"},
    {"LdLatThrsh", OpControl, 59, 4, "The latency filter passes loads above (this + 1) × 128 cycles", needs<&IbsCpu::hasLatencyFilter>},
    {"LdLatEn", OpControl, 63, 1, "The latency filter was on", needs<&IbsCpu::hasLatencyFilter>},
    {"IbsOpRip", OpRip, 0, 64, "The address of the operation's instruction", ripIsValid, kAddress},
    {"CompToRetCtr", OpData, 0, 16, "From the operation's completion to its retirement", nullptr, kCycles},
    {"TagToRetCtr", OpData, 16, 16, "From the operation's tagging to its retirement", nullptr, kCycles},
    {"OpReturn", OpData, 34, 1, "The branch is a return", isBranch},
    {"OpBrnTaken", OpData, 35, 1, "The branch was taken", isBranch},
    {"OpBrnMisp", OpData, 36, 1, "The branch was mispredicted", isBranch},
    {"BrnRet", OpData, 37, 1, "The operation is a branch that retired"},
    {"RipInvalid", OpData, 38, 1, "The instruction's address is invalid", reportsInvalidRip},
    {"BrnFuse", OpData, 39, 1, "The branch was fused with another operation"},
    {"Microcode", OpData, 40, 1, "The operation came from microcode"},
    {"DataSrc", OpData2, 0, 3, "Where the data came from", firstOf<erratum1293, hasDataSource>, kNumber, wholeDataSource},
    {"RmtNode", OpData2, 4, 1, "Another node served the request", erratum1293},
    {"CacheHitSt", OpData2, 5, 1, "The other cache held the line modified (0) or owned (1)", firstOf<erratum1293, cameFromCache>},
    {"StrmSt", OpData2, 8, 1, "The operation is a streaming store", firstOf<needs<&IbsCpu::hasStreamingStore>, erratum1293>},
    {"RmtSocket", OpData2, 9, 1, "Another socket served the request", firstOf<needs<&IbsCpu::hasRemoteSocket>, erratum1293>},
    {"LdOp", OpData3, 0, 1, "The operation is a load"},
    {"StOp", OpData3, 1, 1, "The operation is a store"},
    {"DcL1TlbMiss", OpData3, 2, 1, "It missed the L1 data TLB", tlbStatus},
    {"DcL2TlbMiss", OpData3, 3, 1, "It missed the L2 data TLB", tlbStatus},
    {"DcL1TlbHit2M", OpData3, 4, 1, "The L1 data TLB had it, as a 2 MiB page", hasHitBits},
    {"DcL1TlbHit1G", OpData3, 5, 1, "The L1 data TLB had it, as a 1 GiB page", hasHitBits},
    {"DcPageSize", OpData3, 4, 2, "The size of the data's page",
     firstOf<needs<&IbsCpu::hasPageSize>, hasPhysical, dataPageSizeIsDefined>, IbsForm::PageSize, dataPageBytes},
    {"DcL2TlbHit2M", OpData3, 6, 1, "The L2 data TLB had it, as a 2 MiB page", hasHitBits},
    {"DcMiss", OpData3, 7, 1, "It missed the L1 data cache"},
    {"DcMisAcc", OpData3, 8, 1, "The access was misaligned"},
    {"DcWcMemAcc", OpData3, 13, 1, "The memory is write-combining"},
    {"DcUcMemAcc", OpData3, 14, 1, "The memory is uncached"},
    {"DcLockedOp", OpData3, 15, 1, "The access was locked"},
    {"DcMissNoMabAlloc", OpData3, 16, 1, "The miss took no new miss buffer"},
    {"DcLinAddrValid", OpData3, 17, 1, "The data address is valid"},
    {"DcPhyAddrValid", OpData3, 18, 1, "The physical data address is valid"},
    {"DcL2TlbHit1G", OpData3, 19, 1, "The L2 data TLB had it, as a 1 GiB page", hasHitBits},
    {"L2Miss", OpData3, 20, 1, "It missed the L2 cache", erratum1293},
    {"SwPf", OpData3, 21, 1, "The operation is a software prefetch"},
    {"OpMemWidth", OpData3, 22, 4, "The width of the access", hasWidth, IbsForm::ByteCount, widthInBytes},
    {"OpDcMissOpenMemReqs", OpData3, 26, 6, "Memory requests that were outstanding", erratum1293},
    {"DcMissLat", OpData3, 32, 16, "How long the data cache miss took", nullptr, kCycles},
    {"TlbRefillLat", OpData3, 48, 16, "How long the data TLB took to refill", onlyWith<&IbsCpu::hasZen4Extensions, hasPhysical>, kCycles},
    {"IbsDCLinAd", DataAddress, 0, 64, "The data address", hasLinear, kAddress},
    {"IbsDCPhysAd", DataPhysicalAddress, 0, 64, "The physical data address",
     firstOf<hasPhysical, onlyWith<&IbsCpu::hasZen4Extensions, hasLinear>, physicalIsShown<DataPhysicalAddress>>, kAddress},
    {"IbsBrTarget", BranchTarget, 0, 64, "The branch's target", firstOf<isBranch, hasTarget>, kAddress},
});
// clang-format on

} // namespace

const char* IbsField::whyAbsent(const IbsSample& sample) const {
    if (!sample[source]) {
        return "The sample does not hold this register";
    }
    if (!sample.isValid()) {
        return "Invalid, because En or Val is clear";
    }
    return objection == nullptr ? nullptr : objection(sample);
}

std::optional<std::uint64_t> IbsField::valueIn(const IbsSample& sample) const {
    if (whyAbsent(sample) != nullptr) {
        return std::nullopt;
    }
    const std::uint64_t bits = bitField(*sample[source], lowestBit, width);
    return convert == nullptr ? bits : convert(sample, bits);
}

std::span<const IbsField> ibsFields() {
    return kIbsFields;
}

const IbsField& ibsOpField(std::string_view name) {
    return *std::ranges::find_if(kIbsFields, [name](const IbsField& field) {
        return field.kind() == IbsKind::Op && field.name == name;
    });
}

std::string_view ibsRegisterName(IbsRegister name) {
    static constexpr std::array<std::string_view, kIbsRegisterCount> kNames{
        "IbsFetchCtl", "IbsFetchLinAd", "IbsFetchPhysAd", "IbsFetchCtlExtd",
        "IbsOpCtl",    "IbsOpRip",      "IbsOpData",      "IbsOpData2",
        "IbsOpData3",  "IbsDCLinAd",    "IbsDCPhysAd",    "IbsBrTarget"};
    return kNames[indexOf(name)];
}

std::string_view ibsSourceText(const IbsCpu& cpu, std::uint64_t source) {
    using Texts = std::array<std::string_view, kLastDataSource + 1>;
    static constexpr Texts kOld{"",
                                "",
                                "a cache in this node",
                                "DRAM",
                                "a cache in a remote node",
                                "",
                                "",
                                "something other than a cache or DRAM"};
    static constexpr Texts kZen4{"",
                                 "L3, or another core's cache, in this CCX",
                                 "a cache of another CCX in this NUMA node",
                                 "DRAM",
                                 "",
                                 "a cache of another CCX in another NUMA node",
                                 "persistent memory",
                                 "MMIO, configuration space, PCI or APIC",
                                 "extension memory (CXL)",
                                 "",
                                 "",
                                 "",
                                 "the coherent memory of another kind of processor"};
    const std::string_view text = (cpu.hasZen4Extensions ? kZen4 : kOld)[source];
    return text.empty() ? "a source whose number is reserved" : text;
}

std::string pageSizeText(std::uint64_t bytes) {
    const std::size_t power = (std::bit_width(bytes) - 1) / 10;
    return fmt::format("{}{}", bytes >> (10 * power), std::string_view(" KMG").at(power));
}

} // namespace perfscope
