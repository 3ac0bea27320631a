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
    std::optional<std::uint64_t> integer(Bytes payload) const;
    std::optional<std::string_view> text(Bytes payload) const;

    static bool isIntegerSize(std::size_t size) { return std::has_single_bit(size) && size <= 8; }
    /// The value of the field, or of one element, whose size must pass that test.
    std::uint64_t integerFrom(Bytes stored) const;
};

struct TracepointFormat {
    /// "sched:sched_switch"
    std::string name;
    std::vector<TracepointField> fields;
    /// The text after "print fmt:", which names flags such as the task states.
    std::string printFormat;

    const TracepointField* field(std::string_view fieldName) const;
};

/// Present from when its decoder is made.
struct TracepointFormats {
    std::map<EventId, TracepointFormat> byEvent;
};

} // namespace perfscope
