#include "core/query/sorting.h"

#include "core/query/value_order.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <numeric>

namespace perfscope {
namespace {

struct [[gnu::packed]] KeyedSample {
    std::uint64_t key;
    SampleIndex sample;
};

/// Stable, and passes over the digits in which no keys differ.
void radixSort(Column<KeyedSample>& entries, const std::stop_token& stop) {
    constexpr unsigned kDigitBits = 11;
    std::uint64_t differing = 0;
    for (const KeyedSample& entry : entries) {
        differing |= entry.key ^ entries.front().key;
    }
    Column<KeyedSample> moved(entries.size());
    for (unsigned shift = 0; shift < 64; shift += kDigitBits) {
        throwIfStopped(stop);
        if (bitField(differing, shift, kDigitBits) == 0) {
            continue;
        }
        std::vector<std::size_t> places(std::size_t{1} << kDigitBits);
        for (const KeyedSample& entry : entries) {
            ++places[bitField(entry.key, shift, kDigitBits)];
        }
        std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
        for (const KeyedSample& entry : entries) {
            moved[places[bitField(entry.key, shift, kDigitBits)]++] = entry;
        }
        entries.swap(moved);
    }
}

std::vector<std::uint64_t> distinctKeys(const Column<KeyedSample>& entries) {
    absl::flat_hash_set<std::uint64_t> keys;
    for (const KeyedSample& entry : entries) {
        keys.insert(std::uint64_t{entry.key});
    }
    return {keys.begin(), keys.end()};
}

} // namespace

Column<SampleIndex> sortSamples(const Profile& profile, const SampleSet& samples,
                                const Field& field, SortOrder order, const std::stop_token& stop) {
    Column<KeyedSample> entries(samples.size());
    Column<std::uint8_t> isPresent(samples.size());
    samples.forEachBlock(stop, [&](std::size_t position, std::span<const SampleIndex> block) {
        std::vector<FieldValue> values(block.size());
        field.read(profile, block, values);
        for (std::size_t index = 0; index < block.size(); ++index) {
            entries[position + index] = {values[index].value_or(0), block[index]};
            isPresent[position + index] = values[index] ? 1 : 0;
        }
    });

    Column<SampleIndex> sorted(samples.size());
    const auto presentCount = static_cast<std::size_t>(std::ranges::count(isPresent, 1));
    for (std::size_t position = 0, present = 0; position < entries.size(); ++position) {
        if (isPresent[position] != 0) {
            entries[present++] = entries[position];
        } else {
            sorted[presentCount + position - present] = entries[position].sample;
        }
    }
    entries.resize(presentCount);

    const ValueOrder valueOrder(
        profile, field, field.isText() ? distinctKeys(entries) : std::vector<std::uint64_t>(),
        stop);
    const std::uint64_t inversion = order == SortOrder::Descending ? ~std::uint64_t{0} : 0;
    for (KeyedSample& entry : entries) {
        entry.key = valueOrder.keyOf(entry.key) ^ inversion;
    }
    radixSort(entries, stop);
    std::ranges::transform(entries, sorted.begin(),
                           [](const KeyedSample& entry) { return entry.sample; });
    return sorted;
}

} // namespace perfscope
