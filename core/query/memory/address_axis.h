// An axis from 0 to 1 for the addresses that some samples touch. Untouched pages are folded away,
// and each region gets a height that grows with the logarithm of its size, so small ones show.
#pragma once

#include "core/decoders/memory/memory_table.h"
#include "core/query/selection.h"

namespace perfscope {

class AddressAxis {
public:
    /// The touched pages of one region of one process.
    struct Band {
        PageId first{};
        PageId last{};
        std::size_t pageCount = 0;
        double low = 0;
        double high = 0;
    };

    AddressAxis(const Profile& profile, const RowSet& samples, const std::stop_token& stop = {});

    const std::vector<Band>& bands() const { return bands_; }
    /// "[heap], 12 pages", with the process where there are several.
    std::string label(const Band& band) const;

    double positionOf(PageId page, std::uint16_t offset) const {
        const double* start = &starts_[indexOf(page)];
        return start[0] + (start[1] - start[0]) * (offset + 0.5) / kPageBytes;
    }
    /// The first address at or after `position`. There must be a band.
    Address addressAt(double position) const;
    /// The height of a cache line where that is least.
    double smallestStep() const;

    /// Words for the positions [low, high).
    std::string describe(double low, double high) const;
    /// Matches the samples at the positions [low, high). Empty if they span too many regions.
    std::string filter(double low, double high) const;

private:
    void placeBands(const std::vector<std::uint8_t>& isTouched);
    std::span<const Band> bandsIn(double low, double high) const;
    std::pair<Address, Address> addressesIn(const Band& band, double low, double high) const;

    std::shared_ptr<const Trace> trace_;
    const MemoryTable& table_;
    /// Page n covers [starts_[n], starts_[n + 1]).
    std::vector<double> starts_;
    std::vector<Band> bands_;
};

} // namespace perfscope
