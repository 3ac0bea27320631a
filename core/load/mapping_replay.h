// Turns MMAP and KSYMBOL records into binaries and mappings.
#pragma once

#include "core/decoders/decoder.h"

#include <map>
#include <string>

namespace perfscope {

class MappingReplay {
public:
    explicit MappingReplay(DecodeContext& context);

    /// These throw Truncated.
    void map(const SideBandRecord& record);
    void mapKernelSymbol(const SideBandRecord& record);

    void finish();

private:
    struct Mapped;
    Mapped parse(const SideBandRecord& record) const;
    void mapKernelImage();
    void mapKernelPart(const Mapped& mapped, Nanoseconds time);
    void add(SpaceId space, Nanoseconds time, const Mapping& mapping);

    DecodeContext& context_;
    AddressSpaces& spaces_;
    /// From the header. Empty where it lists several for one path.
    std::map<std::string, BuildId, std::less<>> buildIds_;
    BuildId kernelBuildId_;
    BinaryId kernel_{};
};

} // namespace perfscope
