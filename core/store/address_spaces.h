// Which mapping held an address in a process, at any time of the trace.
#pragma once

#include "core/store/mappings.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace perfscope {

/// One program image of one process, from fork or exec to the next exec.
enum class SpaceId : std::uint32_t {};
inline constexpr SpaceId kKernelSpace{0};

/// An address space between two of its changes. No two spaces share a number.
struct SpaceVersion {
    SpaceId space{};
    std::uint32_t number = 0;
};

struct MappingLookup {
    MappingId mapping = kNoMapping;
    /// The answer holds for the version numbers in [validFrom, validTo).
    std::uint32_t validFrom = 0;
    std::uint32_t validTo = 0;
};

/// Built in time order, then sealed; lookups need it sealed and are safe from any thread.
class AddressSpaces {
public:
    AddressSpaces();
    ~AddressSpaces();

    IdVector<BinaryId, Binary> binaries;
    IdVector<MappingId, Mapping> mappings;
    /// Records were lost, so code may lie where nothing seems to be mapped.
    bool mayLackMappings = false;

    /// These two return the existing id for an equal value.
    BinaryId addBinary(const Binary& binary);
    MappingId addMapping(const Mapping& mapping);

    /// Gives the process a new space from `time` on: a copy of the parent's, or an empty one.
    void beginSpace(ProcessId process, Nanoseconds time, std::optional<ProcessId> parent);
    /// The process's space at `time`, made if it has none.
    SpaceId spaceOf(ProcessId process, Nanoseconds time);
    /// Covers [start, end) from `time` on; kNoMapping unmaps. Calls may come in any time order.
    void map(SpaceId space, Nanoseconds time, Address start, Address end, MappingId mapping);
    /// Moves the space's later mappings of anonymous code back to `time`. A JIT compiler maps its
    /// pages again whenever it changes their rights, which would hide the functions on them.
    void antedateAnonymousCode(SpaceId space, Nanoseconds time);
    void seal();

    /// With `during`, also narrows that range to the time for which the answer holds.
    SpaceVersion versionAt(ProcessId process, Nanoseconds time, TimeRange* during = nullptr) const;
    SpaceVersion kernelVersionAt(Nanoseconds time, TimeRange* during = nullptr) const;
    /// The version of a space that never has a mapping.
    SpaceVersion emptyVersion() const;
    /// For a guest or the hypervisor: one mapping of a Foreign binary covers everything.
    SpaceVersion foreignVersion(CpuMode mode) const;
    MappingLookup find(SpaceVersion version, Address address) const;
    bool isInProbeTrampoline(SpaceVersion version, Address address) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace perfscope
