// The registers and branches of PEBS samples stay in the PT data, and are decoded when asked for.
#pragma once

#include "core/decoders/pt/pt_streams.h"
#include "core/store/trace.h"

namespace perfscope {

struct PebsPlace {
    std::uint64_t position = 0;
    std::uint32_t stream = 0;
    /// 0 for a row that did not come from PT data.
    std::uint32_t size = 0;
};

struct PebsPlaces {
    std::vector<std::vector<PtPiece>> piecesOfStream;
    std::map<EventId, std::vector<PebsPlace>> byRow;

    /// A SampleDescriber.
    void describe(const Profile& profile, SampleIndex sample,
                  std::vector<DetailSection>& sections) const;
};

} // namespace perfscope
