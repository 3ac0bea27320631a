#include "core/query/memory/address_axis.h"

#include "core/query/memory/memory_selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>

namespace perfscope {

AddressAxis::AddressAxis(const Profile& profile, const RowSet& samples, const std::stop_token& stop)
    : trace_(profile.trace), table_(memoryTableOf(*trace_)) {
    std::vector<std::uint8_t> isTouched(table_.pages.size());
    samples.forEachBlock(stop, [&](std::size_t, std::span<const SampleIndex> block) {
        for (const SampleIndex sample : block) {
            if (const PageId page = table_.page[sample]; page != kNoPage) {
                const std::atomic_ref flag(isTouched[indexOf(page)]);
                if (flag.load(std::memory_order_relaxed) == 0) {
                    flag.store(1, std::memory_order_relaxed);
                }
            }
        }
    });
    for (const PageId page : table_.pages.ids()) {
        if (isTouched[indexOf(page)] == 0) {
            continue;
        }
        if (bands_.empty() || !table_.pages[page].isInRegionOf(table_.pages[bands_.back().last])) {
            bands_.push_back({.first = page});
        }
        bands_.back().last = page;
        ++bands_.back().pageCount;
    }
    placeBands(isTouched);
}

void AddressAxis::placeBands(const std::vector<std::uint8_t>& isTouched) {
    const auto weightOf = [](const Band& band) { return 2 + std::log2(band.pageCount); };
    double total = 0;
    for (const Band& band : bands_) {
        total += weightOf(band);
    }
    starts_.reserve(table_.pages.size() + 1);
    double placed = 0;
    for (Band& band : bands_) {
        band.low = placed / total;
        placed += weightOf(band);
        band.high = placed / total;
        starts_.resize(indexOf(band.first), band.low);
        const double pageHeight = (band.high - band.low) / static_cast<double>(band.pageCount);
        std::size_t below = 0;
        for (std::size_t page = indexOf(band.first); page <= indexOf(band.last); ++page) {
            starts_.push_back(band.low + pageHeight * static_cast<double>(below));
            below += isTouched[page];
        }
    }
    starts_.resize(table_.pages.size() + 1, 1);
}

std::string AddressAxis::label(const Band& band) const {
    return placeLabel(*trace_, table_.pages[band.first]) + ", " +
           formatCount(band.pageCount, "page");
}

Address AddressAxis::addressAt(double position) const {
    position = std::clamp(position, 0.0, std::nextafter(1.0, 0.0));
    const auto next = std::ranges::upper_bound(starts_, position);
    const auto page = static_cast<PageId>(next - starts_.begin() - 1);
    const double share = (position - next[-1]) / (next[0] - next[-1]);
    const auto offset =
        static_cast<std::uint64_t>(std::max(0.0, std::ceil(share * kPageBytes - 0.5)));
    return table_.pages[page].address + offset;
}

double AddressAxis::smallestStep() const {
    double step = 1;
    for (const Band& band : bands_) {
        step = std::min(step, (band.high - band.low) / static_cast<double>(band.pageCount));
    }
    return step * table_.lineBytes / kPageBytes;
}

std::span<const AddressAxis::Band> AddressAxis::bandsIn(double low, double high) const {
    const auto first = std::ranges::upper_bound(bands_, low, {}, &Band::high);
    return {first, std::ranges::lower_bound(first, bands_.end(), high, {}, &Band::low)};
}

std::pair<Address, Address> AddressAxis::addressesIn(const Band& band, double low,
                                                     double high) const {
    const Address end =
        high < band.high ? addressAt(high) : table_.pages[band.last].address + kPageBytes;
    const Address first = addressAt(std::max(low, band.low));
    return {first, std::max(first, end - 1)};
}

std::string AddressAxis::describe(double low, double high) const {
    const std::span<const Band> bands = bandsIn(low, high);
    if (bands.size() != 1) {
        return formatCount(bands.size(), "region");
    }
    const auto [first, last] = addressesIn(bands.front(), low, high);
    return fmt::format("{:#x} to {:#x} in {}", first, last,
                       placeLabel(*trace_, table_.pages[bands.front().first]));
}

std::string AddressAxis::filter(double low, double high) const {
    constexpr std::size_t kMostRegions = 8;
    const std::span<const Band> bands = bandsIn(low, high);
    std::string filter;
    for (const Band& band : bands.first(bands.size() > kMostRegions ? 0 : bands.size())) {
        const auto [first, last] = addressesIn(band, low, high);
        filter += (filter.empty() ? "" : " || ") +
                  addressFilter(*trace_, table_.pages[band.first], {first, last});
    }
    return filter;
}

} // namespace perfscope
