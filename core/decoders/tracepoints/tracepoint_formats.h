// The layouts of tracepoint payloads, as the trace itself stores them.
#pragma once

#include "core/base/ids.h"
#include "core/perfdata/byte_cursor.h"

#include <bit>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfscope {

/// perf 6.1 refuses /period=1/ on a tracepoint.
inline constexpr const char* kAdviceOnSampledTracepoints =
    "Record without -F or -c, and give the clock its rate with /freq=N/.";

struct TracepointField {
    enum class Shape { Integer, Text, Array };
    /// Dynamic fields hold the offset and length of their data, from the start or from their end.
    enum class Place { Fixed, Dynamic, Relative };

    std::string name;
    /// Its C type.
    std::string type;
    Shape shape = Shape::Integer;
    Place place = Place::Fixed;
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
    std::uint32_t elementSize = 0;
    bool isSigned = false;
    ByteOrder order = ByteOrder::native;

    /// All are absent when the payload is too short. A signed integer is sign-extended.
    std::optional<Bytes> bytes(Bytes payload) const;
    std::optional<std::uint64_t> integer(Bytes payload) const {
        if (place != Place::Fixed || !isIntegerSize(size) ||
            std::uint64_t{offset} + size > payload.size()) {
            return std::nullopt;
        }
        return integerFrom(payload.subspan(offset, size));
    }
    std::optional<std::string_view> text(Bytes payload) const;
    /// Any field as text; an array is its numbers, with spaces between.
    std::optional<std::string> valueAsText(Bytes payload) const;
    std::vector<std::uint64_t> elements(Bytes payload) const;

    static bool isIntegerSize(std::size_t size) {
        return size == 8 || size == 4 || size == 2 || size == 1;
    }
    /// The value of the field, or of one element, whose size must pass that test.
    std::uint64_t integerFrom(Bytes stored) const {
        const std::uint64_t value =
            stored.size() == 8   ? loadInteger<std::uint64_t>(stored.data(), order)
            : stored.size() == 4 ? loadInteger<std::uint32_t>(stored.data(), order)
            : stored.size() == 2 ? loadInteger<std::uint16_t>(stored.data(), order)
                                 : static_cast<std::uint8_t>(stored.front());
        const std::size_t spareBits = 64 - 8 * stored.size();
        return isSigned ? static_cast<std::uint64_t>(
                              static_cast<std::int64_t>(value << spareBits) >> spareBits)
                        : value;
    }
};

struct TracepointFormat {
    /// "sched:sched_switch"
    std::string name;
    std::vector<TracepointField> fields;
    /// The text after "print fmt:", which names flags such as the task states.
    std::string printFormat;
    /// All the text before that.
    std::string layoutText;

    const TracepointField* field(std::string_view fieldName) const;
};

/// Present from when its decoder is made.
struct TracepointFormats {
    std::map<EventId, TracepointFormat> byEvent;
    ByteOrder order = ByteOrder::native;
    int longSize = sizeof(std::uint64_t);
    /// The kernel's constant strings by their addresses, as in tracefs's printk_formats.
    std::string kernelStrings;
};

} // namespace perfscope
