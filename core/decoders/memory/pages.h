// The 4 KiB pages that a trace's accesses fell in, numbered in the order of process and address.
#pragma once

#include "core/store/trace.h"

#include <optional>
#include <span>
#include <string>

namespace perfscope {

enum class PageId : std::uint32_t {};
inline constexpr PageId kNoPage{UINT32_MAX};
inline constexpr unsigned kPageBits = 12;
inline constexpr std::uint64_t kPageBytes = 1U << kPageBits;

struct MemoryPage {
    Address address = 0;
    /// Absent for the kernel's memory, and when the sample has no task.
    std::optional<ProcessId> process;
    /// Of the mapping that holds it.
    std::optional<BinaryId> binary;
    bool isKernel = false;
    /// The mapping whose symbols cover it, which for .bss is the one before its own.
    MappingId symbolMapping = kNoMapping;
    /// The first page that is the same memory, which processes may share at different addresses.
    PageId sameAs{};

    bool isInRegionOf(const MemoryPage& other) const {
        return process == other.process && binary == other.binary && isKernel == other.isKernel;
    }
};

using MemoryPages = IdVector<PageId, MemoryPage>;

/// Gives the addresses of consecutive samples, with 0 for none. Runs in a parallelFor.
using AddressReader = std::function<void(SampleIndex first, std::span<Address> addresses)>;

/// Also sets the page of each sample.
MemoryPages findPages(const Trace& trace, const AddressReader& readAddresses,
                      std::span<PageId> pageOfSample, const std::stop_token& stop);

/// "heap", "stack", "anonymous", "kernel" or the mapped path. Empty outside every mapping.
std::string_view regionName(const Trace& trace, const MemoryPage& page);

/// A variable, and how far into it an address lies.
struct VariablePlace {
    std::string_view name;
    std::uint64_t offset = 0;
};
std::optional<VariablePlace> variableAt(const Profile& profile, const MemoryPage& page,
                                        std::uint64_t offsetInPage);

} // namespace perfscope
