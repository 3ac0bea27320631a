// The registers of one AMD IBS sample, and the rules of the CPU that wrote them.
#pragma once

#include "core/perfdata/byte_cursor.h"
#include "core/perfdata/host_facts.h"

#include <array>
#include <optional>

namespace perfscope {

enum class IbsKind { Fetch, Op };

enum class IbsRegister {
    FetchControl,
    FetchAddress,
    FetchPhysicalAddress,
    FetchExtendedControl,
    OpControl,
    OpRip,
    OpData,
    OpData2,
    OpData3,
    DataAddress,
    DataPhysicalAddress,
    BranchTarget,
};
inline constexpr std::size_t kIbsRegisterCount = 12;

/// Layouts follow the PMU's capabilities, and errata the family and model.
struct IbsCpu {
    /// When false, whatever an erratum could touch is withheld.
    bool isKnown = false;
    bool hasZen3Errata = false;
    bool fetchStatusNeedsAddress = false;
    bool trustsHitState = false;

    bool hasZen4Extensions = false;
    bool hasLatencyFilter = false;
    bool hasPageSize = false;
    bool hasStreamingStore = false;
    bool hasRemoteSocket = false;

    /// Absent when the host is known to be something other than AMD's x86.
    static std::optional<IbsCpu> of(const HostFacts& host);
};

struct IbsSample {
    IbsKind kind = IbsKind::Op;
    IbsCpu cpu;
    std::uint32_t capabilities = 0;
    /// The kernel leaves out the registers that the CPU lacks.
    std::array<std::optional<std::uint64_t>, kIbsRegisterCount> registers;

    /// Absent when `raw` is too short for the registers that every CPU has.
    static std::optional<IbsSample> parse(Bytes raw, ByteOrder order, IbsKind kind,
                                          const IbsCpu& cpu);

    const std::optional<std::uint64_t>& operator[](IbsRegister name) const {
        return registers[indexOf(name)];
    }
    /// Whether the control register has both En and Val. Without, nothing else means anything.
    bool isValid() const;
};

} // namespace perfscope
