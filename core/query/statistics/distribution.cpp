#include "core/query/statistics/distribution.h"

#include <fmt/format.h>

#include <atomic>
#include <cmath>

namespace perfscope {

Distribution distributionOf(const RowSource& source, const Field& field, std::size_t seriesCount,
                            const std::stop_token& stop) {
    Reading reading = source.reading(stop);
    reading.isMeasured = true;
    Column<std::uint64_t> all(source.rows.size());
    std::atomic<std::size_t> used = 0;
    const auto add = [&](Distribution& part, RowSet::Block block) {
        std::vector<FieldValue> values(block.size());
        std::vector<FieldValue> series(block.size());
        field.read(reading, block, values);
        if (!source.by.empty()) {
            source.by.front().read(reading, block, series);
        }
        std::array<std::uint64_t, RowSet::kBlockSize> found;
        std::size_t count = 0;
        const bool hasSign = field.type == FieldType::Signed || field.type == FieldType::Real;
        for (std::size_t index = 0; index < block.size(); ++index) {
            if (const FieldValue& value = values[index];
                value && hasSign && (*value & kSignBit) != 0) {
                ++part.negativeCount;
            } else if (value) {
                found[count] = field.type == FieldType::Real
                                   ? std::llround(numberOf(field.type, *value))
                                   : *value;
                part.histogram.add(found[count++], series[index].value_or(0));
            }
        }
        std::copy_n(found.begin(), count, all.data() + used.fetch_add(count));
    };
    Distribution whole = source.rows.reduce(stop, Distribution{Histogram(seriesCount)}, add,
                                            [](Distribution& sum, const Distribution& part) {
                                                sum.histogram.merge(part.histogram);
                                                sum.negativeCount += part.negativeCount;
                                            });
    whole.summary = summarize(std::span(all).first(used));
    return whole;
}

Field withoutOpenSpans(const Table& table, const Field& field) {
    const Field* open = table.fields().find("open");
    if (open == nullptr) {
        return field;
    }
    Field closed = field;
    closed.name += " of closed spans";
    closed.read = [open, read = field.read](const Reading& reading, RowSet::Block rows,
                                            std::span<FieldValue> values) {
        std::vector<FieldValue> isOpen(rows.size());
        open->read(reading, rows, isOpen);
        read(reading, rows, values);
        for (std::size_t index = 0; index < rows.size(); ++index) {
            if (isOpen[index] == 1) {
                values[index].reset();
            }
        }
    };
    return closed;
}

std::string rangeFilter(std::string_view field, ValueRange values) {
    return values.low == values.high
               ? fmt::format("{} == {}", field, values.low)
               : fmt::format("{0} >= {1} && {0} <= {2}", field, values.low, values.high);
}

} // namespace perfscope
