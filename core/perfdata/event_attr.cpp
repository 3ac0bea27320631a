#include "core/perfdata/event_attr.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace perfscope {
namespace {

constexpr std::array<std::string_view, 10> kHardwareEventNames{"cycles",
                                                               "instructions",
                                                               "cache-references",
                                                               "cache-misses",
                                                               "branches",
                                                               "branch-misses",
                                                               "bus-cycles",
                                                               "stalled-cycles-frontend",
                                                               "stalled-cycles-backend",
                                                               "ref-cycles"};
constexpr std::array<std::string_view, 12> kSoftwareEventNames{
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};
constexpr std::array<std::string_view, 7> kCacheNames{"L1-dcache", "L1-icache", "LLC", "dTLB",
                                                      "iTLB",      "branch",    "node"};
constexpr std::array<std::string_view, 3> kCacheAccessNames{"loads", "stores", "prefetches"};
constexpr std::array<std::string_view, 3> kCacheMissNames{"load-misses", "store-misses",
                                                          "prefetch-misses"};

std::string unmodifiedEventName(const EventAttr& attr) {
    // On hybrid machines the upper half names the PMU.
    const std::uint64_t generic = bitField(attr.config, 0, 32);
    const std::uint64_t cache = bitField(attr.config, 0, 8);
    const std::uint64_t operation = bitField(attr.config, 8, 8);
    if (attr.type == kHardwareEvent && generic < kHardwareEventNames.size()) {
        return std::string(kHardwareEventNames[generic]);
    }
    if (attr.type == kSoftwareEvent && attr.config < kSoftwareEventNames.size()) {
        return std::string(kSoftwareEventNames[attr.config]);
    }
    if (attr.type == kCacheEvent && cache < kCacheNames.size() &&
        operation < kCacheAccessNames.size()) {
        const auto& results =
            bitField(attr.config, 16, 8) == 0 ? kCacheAccessNames : kCacheMissNames;
        return fmt::format("{}-{}", kCacheNames[cache], results[operation]);
    }
    switch (attr.type) {
    case kTracepointEvent:
        return fmt::format("tracepoint {}", attr.config);
    case kRawEvent:
        return fmt::format("raw {:#x}", attr.config);
    case kBreakpointEvent:
        return fmt::format("mem:{:#x}", attr.config1);
    default:
        return fmt::format("type {} config {:#x}", attr.type, attr.config);
    }
}

} // namespace

std::uint64_t normalizeBitFields(std::uint64_t word, std::span<const unsigned> widths,
                                 ByteOrder order) {
    if (order == ByteOrder::little) {
        return word;
    }
    std::uint64_t normal = 0;
    for (unsigned bit = 0, field = 0; bit < 64; ++field) {
        const unsigned width = field < widths.size() ? widths[field] : 1;
        normal |= bitField(word, 64 - bit - width, width) << bit;
        bit += width;
    }
    return normal;
}

EventAttr parseEventAttr(Bytes bytes, ByteOrder order) {
    constexpr std::size_t kKnownAttrBytes = 104;
    constexpr unsigned kPreciseIpBit = 15;
    constexpr std::array<unsigned, kPreciseIpBit + 1> kFlagWidths{1, 1, 1, 1, 1, 1, 1, 1,
                                                                  1, 1, 1, 1, 1, 1, 1, 2};
    std::array<std::byte, kKnownAttrBytes> padded{};
    std::ranges::copy(bytes.first(std::min(bytes.size(), padded.size())), padded.begin());

    ByteCursor cursor(padded, order);
    EventAttr attr;
    attr.type = cursor.u32();
    cursor.skip(sizeof(std::uint32_t)); // size
    attr.config = cursor.u64();
    attr.samplePeriod = cursor.u64();
    attr.sampleType.bits = cursor.u64();
    attr.readFormat.bits = cursor.u64();
    attr.flags.bits = normalizeBitFields(cursor.u64(), kFlagWidths, order);
    attr.preciseIp = static_cast<unsigned>(bitField(attr.flags.bits, kPreciseIpBit, 2));
    cursor.skip(2 * sizeof(std::uint32_t)); // wakeup_events, bp_type
    attr.config1 = cursor.u64();
    attr.config2 = cursor.u64();
    attr.branchSampleType.bits = cursor.u64();
    attr.userRegisterMask = cursor.u64();
    attr.userStackSize = cursor.u32();
    attr.clockId = cursor.i32();
    attr.interruptRegisterMask = cursor.u64();
    return attr;
}

std::string defaultEventName(const EventAttr& attr) {
    const bool withoutUser = attr.flags.has(AttrFlag::ExcludeUser);
    const bool withoutKernel = attr.flags.has(AttrFlag::ExcludeKernel);
    std::string modifiers = withoutUser == withoutKernel ? "" : withoutUser ? "k" : "u";
    modifiers.append(attr.preciseIp, 'p');
    return unmodifiedEventName(attr) + (modifiers.empty() ? "" : ":" + modifiers);
}

} // namespace perfscope
