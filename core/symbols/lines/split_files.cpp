#include "core/symbols/lines/split_files.h"

#include <dwarf.h>

namespace perfscope {
namespace {

Bytes SplitSections::* memberOfSection(std::uint32_t number, bool isStandard) {
    // The GNU form of the index, from before DWARF 5, has macros under the number of range lists.
    switch (number) {
    case DW_SECT_INFO:
        return &SplitSections::entries;
    case DW_SECT_ABBREV:
        return &SplitSections::abbreviations;
    case DW_SECT_STR_OFFSETS:
        return &SplitSections::textOffsets;
    case DW_SECT_RNGLISTS:
        return isStandard ? &SplitSections::rangeLists : nullptr;
    default:
        return nullptr;
    }
}

/// Throws Truncated.
void addUnitsOfPackage(const SplitSections& whole,
                       absl::flat_hash_map<std::uint64_t, SplitSections>& units) {
    constexpr std::uint32_t kGnuVersion = 2;
    const ByteOrder order = whole.file->byteOrder();
    ByteCursor index(whole.file->unpacked(".debug_cu_index"), order);
    const bool isStandard = index.u32() != kGnuVersion;
    const std::uint64_t rowBytes = std::uint64_t{index.u32()} * sizeof(std::uint32_t);
    const std::uint64_t unitCount = index.u32();
    const Words ids = index.words(index.u32());
    ByteCursor rows(index.take(ids.size() * sizeof(std::uint32_t)), order);
    const Bytes numbers = index.take(rowBytes);
    const auto rowOfTable = [&](std::uint64_t row) {
        ByteCursor table = index;
        table.skip(row * rowBytes);
        return table;
    };
    for (std::size_t slot = 0; slot < ids.size(); ++slot) {
        const std::uint32_t row = rows.u32();
        if (row == 0) {
            continue;
        }
        SplitSections unit = whole;
        ByteCursor offsets = rowOfTable(row - 1);
        ByteCursor sizes = rowOfTable(unitCount + row - 1);
        for (ByteCursor section(numbers, order); section.remaining() > 0;) {
            const auto member = memberOfSection(section.u32(), isStandard);
            const std::uint32_t offset = offsets.u32();
            const std::uint32_t size = sizes.u32();
            if (member != nullptr) {
                ByteCursor all(whole.*member, order);
                all.skip(offset);
                unit.*member = all.take(size);
            }
        }
        units.emplace(ids[slot], std::move(unit));
    }
}

} // namespace

std::optional<SplitSections> SplitFiles::inFile(const std::filesystem::path& path) {
    const std::shared_ptr<ElfFile> file = ElfFile::from(FileBytes::open(path));
    if (!file) {
        return std::nullopt;
    }
    return SplitSections{file,
                         file->unpacked(".debug_info.dwo"),
                         file->unpacked(".debug_abbrev.dwo"),
                         file->unpacked(".debug_str_offsets.dwo"),
                         file->unpacked(".debug_str.dwo"),
                         file->unpacked(".debug_rnglists.dwo")};
}

std::vector<std::filesystem::path> SplitFiles::pathsOfBinary() const {
    std::vector<std::filesystem::path> paths{image_.files().debug->file().name()};
    for (const Place& place : image_.finder().places().ofCode(image_.binary())) {
        if (!std::ranges::contains(paths, place.path)) {
            paths.push_back(place.path);
        }
    }
    return paths;
}

std::optional<SplitSections> SplitFiles::inPackage(std::uint64_t unitId) const {
    // A unit's id is a hash of its contents, so a package of another build does no harm.
    const Package& package = package_.get([&] {
        Package units;
        for (const std::filesystem::path& binary : pathsOfBinary()) {
            try {
                if (const std::optional<SplitSections> whole = inFile(binary.string() + ".dwp")) {
                    addUnitsOfPackage(*whole, units);
                }
            } catch (const Truncated&) {
                continue; // The units that it lacks are reported as missing.
            }
        }
        return units;
    });
    const auto found = package.find(unitId);
    return found == package.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::filesystem::path> SplitFiles::placesOf(const std::filesystem::path& folder,
                                                        const std::filesystem::path& name) const {
    constexpr int kMostFoldersUp = 4;
    const std::filesystem::path noted = folder / name;
    const std::filesystem::path& symfs = image_.finder().places().options().symfs;
    std::vector<std::filesystem::path> places{symfs.empty() ? noted : symfs / noted.relative_path(),
                                              noted};
    // A relative folder, as of a reproducible build, starts somewhere above the binary.
    for (std::filesystem::path base : pathsOfBinary()) {
        places.push_back(base.parent_path() / name.filename());
        for (int steps = 0; steps < kMostFoldersUp && name.is_relative(); ++steps) {
            base = base.parent_path();
            places.insert(places.end(), {base / noted, base / name});
        }
    }
    return places;
}

} // namespace perfscope
