#include "core/store/address_spaces.h"

#include "core/base/parallel.h"
#include "core/store/range_history.h"
#include "core/store/timed_list.h"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <tuple>

namespace perfscope {
namespace {

constexpr SpaceId kEmptySpace{1};
/// In the order of CpuMode, from Hypervisor on. Their spaces follow the empty one.
constexpr std::array kForeignNames{"[hypervisor]", "[guest.kernel]", "[guest]"};

struct SpaceChange {
    Nanoseconds since = 0;
    AddressRange range;
    MappingId mapping = kNoMapping;
};

struct Space {
    /// What no change covers is as it was in this space at this time.
    std::optional<SpaceId> parent;
    Nanoseconds forkTime = 0;
    std::vector<SpaceChange> changes;
    /// The version after n changes has the number firstVersion + n.
    std::uint32_t firstVersion = 0;
    std::optional<RangeHistory> index;
};

struct SpaceTenure {
    Nanoseconds since = 0;
    SpaceId space{};
};

} // namespace

struct AddressSpaces::State {
    IdVector<SpaceId, Space> spaces =
        IdVector<SpaceId, Space>(indexOf(kEmptySpace) + 1 + kForeignNames.size());
    IdVector<ProcessId, std::vector<SpaceTenure>> tenures;
    absl::flat_hash_map<std::tuple<BinaryKind, std::string, BuildId, std::uint64_t>, BinaryId>
        binaryIds;
    absl::flat_hash_map<std::tuple<BinaryId, Address, Address, FileOffset, bool, bool>, MappingId>
        mappingIds;

    std::vector<SpaceTenure>& tenuresOf(ProcessId process) {
        tenures.resize(std::max(tenures.size(), indexOf(process) + 1));
        return tenures[process];
    }

    SpaceVersion versionOf(SpaceId id, Nanoseconds time, TimeRange* during) const {
        const Space& space = spaces[id];
        return {id, static_cast<std::uint32_t>(space.firstVersion +
                                               countBegun(space.changes, time, during))};
    }
};

AddressSpaces::AddressSpaces() : state_(std::make_unique<State>()) {}

AddressSpaces::~AddressSpaces() = default;

BinaryId AddressSpaces::addBinary(const Binary& binary) {
    const auto [entry, isNew] = state_->binaryIds.try_emplace(
        {binary.kind, binary.path, binary.buildId,
         binary.kind == BinaryKind::File && binary.buildId.empty() ? binary.inode : binary.pid});
    if (isNew) {
        entry->second = binaries.add(binary);
    }
    return entry->second;
}

MappingId AddressSpaces::addMapping(const Mapping& mapping) {
    const auto [entry, isNew] =
        state_->mappingIds.try_emplace({mapping.binary, mapping.start, mapping.end, mapping.offset,
                                        mapping.executable, mapping.shared});
    if (isNew) {
        entry->second = mappings.add(mapping);
    }
    return entry->second;
}

void AddressSpaces::beginSpace(ProcessId process, Nanoseconds time,
                               std::optional<ProcessId> parent) {
    Space space{.forkTime = time};
    if (parent) {
        space.parent = spaceOf(*parent, time);
    }
    state_->tenuresOf(process).push_back({time, state_->spaces.add(std::move(space))});
}

SpaceId AddressSpaces::spaceOf(ProcessId process, Nanoseconds time) {
    std::vector<SpaceTenure>& tenures = state_->tenuresOf(process);
    if (countBegun(tenures, time) == 0) {
        tenures.insert(tenures.begin(), {0, state_->spaces.add({})});
    }
    return tenures[countBegun(tenures, time) - 1].space;
}

void AddressSpaces::map(SpaceId space, Nanoseconds time, Address start, Address end,
                        MappingId mapping) {
    if (start < end) {
        state_->spaces[space].changes.push_back({time, {start, end}, mapping});
    }
}

void AddressSpaces::antedateAnonymousCode(SpaceId space, Nanoseconds time) {
    for (SpaceChange& change : state_->spaces[space].changes) {
        if (change.mapping != kNoMapping && mappings[change.mapping].executable &&
            binaries[mappings[change.mapping].binary].kind == BinaryKind::Anonymous) {
            change.since = std::min(change.since, time);
        }
    }
}

void AddressSpaces::seal() {
    auto foreign = static_cast<std::uint32_t>(kEmptySpace);
    for (const char* name : kForeignNames) {
        const BinaryId binary = addBinary({.kind = BinaryKind::Foreign, .path = name});
        map(SpaceId{++foreign}, 0, 0, kLastAddress,
            addMapping({.binary = binary, .end = kLastAddress}));
    }
    std::uint32_t nextVersion = 0;
    for (Space& space : state_->spaces) {
        space.firstVersion = nextVersion;
        nextVersion += static_cast<std::uint32_t>(space.changes.size() + 1);
    }
    parallelFor(state_->spaces.size(), [&](std::size_t number) {
        Space& space = state_->spaces[static_cast<SpaceId>(number)];
        std::ranges::stable_sort(space.changes, {}, &SpaceChange::since);
        std::vector<AddressRange> ranges(space.changes.size());
        std::ranges::transform(space.changes, ranges.begin(), &SpaceChange::range);
        space.index.emplace(ranges);
    });
    state_->binaryIds = {};
    state_->mappingIds = {};
}

SpaceVersion AddressSpaces::versionAt(ProcessId process, Nanoseconds time,
                                      TimeRange* during) const {
    if (indexOf(process) >= state_->tenures.size()) {
        return emptyVersion();
    }
    const std::vector<SpaceTenure>& tenures = state_->tenures[process];
    const std::size_t begun = countBegun(tenures, time, during);
    return begun == 0 ? emptyVersion() : state_->versionOf(tenures[begun - 1].space, time, during);
}

SpaceVersion AddressSpaces::kernelVersionAt(Nanoseconds time, TimeRange* during) const {
    return state_->versionOf(kKernelSpace, time, during);
}

SpaceVersion AddressSpaces::emptyVersion() const {
    return {kEmptySpace, state_->spaces[kEmptySpace].firstVersion};
}

SpaceVersion AddressSpaces::foreignVersion(CpuMode mode) const {
    const std::size_t space =
        indexOf(kEmptySpace) + 1 + indexOf(mode) - indexOf(CpuMode::Hypervisor);
    return state_->versionOf(static_cast<SpaceId>(space), 0, nullptr);
}

MappingLookup AddressSpaces::find(SpaceVersion version, Address address) const {
    const Space* space = &state_->spaces[version.space];
    const std::uint32_t first = space->firstVersion;
    auto [begun, next] = space->index->around(version.number - first, address);
    MappingLookup lookup{
        .validFrom = first + begun,
        .validTo = first + std::min(next, static_cast<std::uint32_t>(space->changes.size())) + 1};
    while (begun == 0 && space->parent) {
        const SpaceVersion inherited = state_->versionOf(*space->parent, space->forkTime, nullptr);
        space = &state_->spaces[inherited.space];
        begun = space->index->around(inherited.number - space->firstVersion, address).begun;
    }
    lookup.mapping = begun > 0 ? space->changes[begun - 1].mapping : kNoMapping;
    return lookup;
}

bool AddressSpaces::isInProbeTrampoline(SpaceVersion version, Address address) const {
    const MappingId mapping = find(version, address).mapping;
    return mapping != kNoMapping && binaries[mappings[mapping].binary].isProbeTrampoline();
}

} // namespace perfscope
