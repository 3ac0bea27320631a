#include "core/query/results/ordering.h"

#include "core/perfdata/byte_cursor.h"
#include "core/query/timeline/galloping_search.h"

#include <absl/container/flat_hash_map.h>
#include <endian.h>

#include <numeric>

namespace perfscope {
namespace {

struct [[gnu::packed]] KeyedRow {
    std::uint64_t key;
    RowIndex row;
};

/// Stable, and passes over the digits in which no keys differ.
void radixSort(std::span<KeyedRow> entries, const std::stop_token& stop) {
    constexpr unsigned kDigitBits = 11;
    constexpr std::size_t kFewestWorthCounting = 1500;
    const auto isBefore = [](const KeyedRow& first, const KeyedRow& second) {
        return first.key < second.key;
    };
    if (std::ranges::is_sorted(entries, isBefore)) {
        return;
    }
    if (entries.size() < kFewestWorthCounting) {
        std::ranges::stable_sort(entries, isBefore);
        return;
    }
    std::uint64_t differing = 0;
    for (const KeyedRow& entry : entries) {
        differing |= entry.key ^ entries.front().key;
    }
    Column<KeyedRow> spare(entries.size());
    std::span<KeyedRow> from = entries;
    std::span<KeyedRow> to = spare;
    while (differing != 0) {
        throwIfStopped(stop);
        const unsigned shift = std::countr_zero(differing);
        differing &= ~(((std::uint64_t{1} << kDigitBits) - 1) << shift);
        std::vector<std::uint32_t> places(std::size_t{1} << kDigitBits);
        for (const KeyedRow& entry : from) {
            ++places[bitField(entry.key, shift, kDigitBits)];
        }
        std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
        for (const KeyedRow& entry : from) {
            to[places[bitField(entry.key, shift, kDigitBits)]++] = entry;
        }
        std::swap(from, to);
    }
    if (from.data() != entries.data()) {
        std::ranges::copy(from, entries.begin());
    }
}

/// Sorts texts seven bytes at a time, and goes on only among those that are equal so far. So it
/// compares integers, and visits a long common beginning once and not in every comparison.
class TextSorter {
public:
    TextSorter(std::size_t count, const CodeWriter& appendText, const std::stop_token& stop)
        : blocks_(blockCount(count, kTextsPerBlock)),
          texts_(count),
          entries_(count),
          differs_(count, 0),
          stop_(stop) {
        parallelBlocks(count, kTextsPerBlock, [&](std::size_t begin, std::size_t end) {
            throwIfStopped(stop);
            std::string bytes;
            std::vector<std::size_t> starts{0};
            for (std::size_t index = begin; index < end; ++index) {
                appendText(index, bytes);
                starts.push_back(bytes.size());
            }
            const std::string_view kept = blocks_[begin / kTextsPerBlock] = bytes;
            for (std::size_t index = begin; index < end; ++index) {
                const std::size_t start = starts[index - begin];
                texts_[index] = kept.substr(start, starts[index - begin + 1] - start);
                entries_[index].row = static_cast<RowIndex>(index);
            }
        });
    }

    Column<std::uint32_t> ranks() {
        Runs open{entries_};
        for (std::size_t depth = 0; !open.empty(); depth += kBytesAtOnce) {
            open = parallelReduce(
                open.size(), 1, Runs(),
                [&](Runs& next, std::size_t run, std::size_t) { refine(open[run], depth, next); },
                [](Runs& all, const Runs& more) { all.append_range(more); });
        }
        Column<std::uint32_t> found(entries_.size());
        for (std::uint32_t index = 0, rank = 0; index < entries_.size(); ++index) {
            rank += differs_[index];
            found[entries_[index].row] = rank;
        }
        return found;
    }

private:
    using Runs = std::vector<std::span<KeyedRow>>;
    static constexpr std::size_t kTextsPerBlock = 2048;
    static constexpr std::size_t kBytesAtOnce = 7;
    static constexpr std::size_t kLongestComparedRun = 24;

    /// The bytes, and below them how many there are; one more if the text goes on.
    static std::uint64_t keyOf(std::string_view rest) {
        std::uint64_t bytes = 0;
        std::copy_n(rest.begin(), std::min(rest.size(), kBytesAtOnce),
                    reinterpret_cast<char*>(&bytes));
        return be64toh(bytes) | std::min(rest.size(), kBytesAtOnce + 1);
    }

    void refine(std::span<KeyedRow> run, std::size_t depth, Runs& next) {
        constexpr std::size_t kAhead = 16;
        throwIfStopped(stop_);
        for (std::size_t index = 0; index < run.size(); ++index) {
            __builtin_prefetch(&texts_[run[std::min(index + 2 * kAhead, run.size() - 1)].row]);
            __builtin_prefetch(texts_[run[std::min(index + kAhead, run.size() - 1)].row].data() +
                               depth);
            run[index].key = keyOf(texts_[run[index].row].substr(depth));
        }
        radixSort(run, stop_);
        while (!run.empty()) {
            const std::uint64_t key = run.front().key;
            const auto end = std::ranges::find_if(
                run, [key](const KeyedRow& entry) { return entry.key != key; });
            const std::span<KeyedRow> equal(run.begin(), end);
            run = {end, run.end()};
            if (!run.empty()) {
                differs_[run.data() - entries_.data()] = 1;
            }
            const bool goesOn = static_cast<std::uint8_t>(key) > kBytesAtOnce;
            if (goesOn && equal.size() > kLongestComparedRun) {
                next.push_back(equal);
            } else if (goesOn && equal.size() > 1) {
                finish(equal, depth + kBytesAtOnce);
            }
        }
    }

    void finish(std::span<KeyedRow> run, std::size_t depth) {
        const auto restOf = [&](const KeyedRow& entry) { return texts_[entry.row].substr(depth); };
        std::ranges::sort(run, {}, restOf);
        for (std::size_t index = 1; index < run.size(); ++index) {
            differs_[&run[index] - entries_.data()] =
                restOf(run[index]) != restOf(run[index - 1]) ? 1 : 0;
        }
    }

    std::vector<std::string> blocks_;
    Column<std::string_view> texts_;
    Column<KeyedRow> entries_;
    /// For each entry: whether its text differs from the one before.
    Column<std::uint8_t> differs_;
    const std::stop_token& stop_;
};

void replaceCodesByRanks(std::span<KeyedRow> entries, const CodeWriter& appendText,
                         const std::stop_token& stop) {
    absl::flat_hash_map<std::uint64_t, std::uint32_t> numberOfCode;
    std::vector<std::uint64_t> codes;
    for (KeyedRow& entry : entries) {
        const std::uint64_t code = entry.key;
        const auto [place, isNew] = numberOfCode.try_emplace(code, codes.size());
        if (isNew) {
            codes.push_back(code);
        }
        entry.key = place->second;
    }
    const Column<std::uint32_t> ranks = rankTexts(
        codes.size(), [&](std::uint64_t index, std::string& out) { appendText(codes[index], out); },
        stop);
    for (KeyedRow& entry : entries) {
        entry.key = ranks[entry.key];
    }
}

} // namespace

Column<std::uint32_t> rankTexts(std::size_t count, const CodeWriter& appendText,
                                const std::stop_token& stop) {
    return TextSorter(count, appendText, stop).ranks();
}

RowSet sortRows(const RowSet& rows, const ResultColumn& column, SortOrder order,
                const std::stop_token& stop) {
    Column<KeyedRow> entries(rows.size());
    Column<std::uint8_t> isPresent(rows.size());
    rows.forEachBlock(stop, [&](std::size_t position, RowSet::Block block) {
        std::vector<FieldValue> values(block.size());
        column.read(block, values);
        for (std::size_t index = 0; index < block.size(); ++index) {
            entries[position + index] = {orderKeyOf(column.type, values[index].value_or(0)),
                                         block[index]};
            isPresent[position + index] = values[index] ? 1 : 0;
        }
    });

    Column<RowIndex> sorted(rows.size());
    const auto presentCount = static_cast<std::size_t>(std::ranges::count(isPresent, 1));
    for (std::size_t position = 0, present = 0;
         presentCount < entries.size() && position < entries.size(); ++position) {
        if (isPresent[position] != 0) {
            entries[present++] = entries[position];
        } else {
            sorted[presentCount + position - present] = entries[position].row;
        }
    }
    entries.resize(presentCount);
    if (column.isText()) {
        replaceCodesByRanks(entries, column.appendText, stop);
    }
    if (order == SortOrder::Descending) {
        for (KeyedRow& entry : entries) {
            entry.key = ~entry.key;
        }
    }
    radixSort(entries, stop);
    std::ranges::transform(entries, sorted.begin(),
                           [](const KeyedRow& entry) { return entry.row; });
    return RowSet(std::move(sorted));
}

void orderBy(ResultTable& table, const ResultColumn& column, SortOrder order,
             const std::stop_token& stop) {
    RowSet rows = sortRows(table.rows, column, order, stop);
    table.rows = table.hasSeveralSections()
                     ? sortRows(rows, *table.section, SortOrder::Ascending, stop)
                     : std::move(rows);
}

void arrange(ResultTable& table, const Arrangement& arrangement, const std::stop_token& stop) {
    const auto& [orderedBy, order, mostRows, leastShare] = arrangement;
    if (!orderedBy.empty()) {
        orderBy(table, table.column(orderedBy), order, stop);
    }
    if (leastShare && !table.share) {
        throw UsageError("This table has no shares, so --percent-limit cannot apply.");
    }
    if (leastShare) {
        table.rows = table.rows.whereEach(stop, [&](RowIndex row) {
            return table.share->numberAt(row) >= *arrangement.leastShare;
        });
    }
    if (!mostRows || table.size() <= *mostRows) {
        return;
    }
    const auto sectionAt = [&](std::size_t position) {
        return table.section ? table.section->valueAt(table.rowAt(position)) : std::nullopt;
    };
    Column<RowIndex> kept;
    for (std::size_t begin = 0; begin < table.size();) {
        const std::size_t end =
            gallopPast(begin, table.size(), [&, section = sectionAt(begin)](std::size_t position) {
                return sectionAt(position) == section;
            });
        for (std::size_t position = begin; position < end && position - begin < *mostRows;
             ++position) {
            kept.push_back(table.rowAt(position));
        }
        begin = end;
    }
    table.rows = RowSet(std::move(kept));
}

} // namespace perfscope
