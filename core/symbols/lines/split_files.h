// Finds the half of a unit that -gsplit-dwarf left in a .dwo file, or that dwp put into a package.
#pragma once

#include "core/symbols/binary_image.h"

namespace perfscope {

/// One unit's share of each section.
struct SplitSections {
    std::shared_ptr<ElfFile> file;
    Bytes entries;
    Bytes abbreviations;
    Bytes textOffsets;
    Bytes texts;
    Bytes rangeLists;
};

/// Safe from any thread.
class SplitFiles {
public:
    /// The image has a debug file, and must outlive this.
    explicit SplitFiles(const BinaryImage& image) : image_(image) {}

    std::optional<SplitSections> inPackage(std::uint64_t unitId) const;
    /// Where the .dwo file may lie, by the name and the folder that the compiler noted.
    std::vector<std::filesystem::path> placesOf(const std::filesystem::path& folder,
                                                const std::filesystem::path& name) const;
    static std::optional<SplitSections> inFile(const std::filesystem::path& path);

private:
    using Package = absl::flat_hash_map<std::uint64_t, SplitSections>;
    std::vector<std::filesystem::path> pathsOfBinary() const;

    const BinaryImage& image_;
    Lazy<Package> package_;
};

} // namespace perfscope
