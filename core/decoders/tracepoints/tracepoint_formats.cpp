#include "core/decoders/tracepoints/tracepoint_formats.h"

#include "core/symbols/files/search_places.h"

#include <algorithm>

namespace perfscope {

std::optional<Bytes> TracepointField::bytes(Bytes payload) const {
    const auto part = [&](std::uint64_t start, std::uint64_t length) {
        return start + length <= payload.size() ? std::optional(payload.subspan(start, length))
                                                : std::nullopt;
    };
    const std::optional<Bytes> own = part(offset, size);
    if (!own || place == Place::Fixed) {
        // An array without a size runs to the end of the payload.
        return own && size == 0 ? payload.subspan(offset) : own;
    }
    if (size != sizeof(std::uint32_t)) {
        return std::nullopt;
    }
    const auto location = loadInteger<std::uint32_t>(own->data(), order);
    const std::uint64_t base = place == Place::Relative ? std::uint64_t{offset} + size : 0;
    return part(base + bitField(location, 0, 16), bitField(location, 16, 16));
}

std::uint64_t TracepointField::integerFrom(Bytes stored) const {
    const std::uint64_t value =
        stored.size() == 8   ? loadInteger<std::uint64_t>(stored.data(), order)
        : stored.size() == 4 ? loadInteger<std::uint32_t>(stored.data(), order)
        : stored.size() == 2 ? loadInteger<std::uint16_t>(stored.data(), order)
                             : static_cast<std::uint8_t>(stored.front());
    const std::size_t spareBits = 64 - 8 * stored.size();
    return isSigned ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value << spareBits) >>
                                                 spareBits)
                    : value;
}

std::optional<std::uint64_t> TracepointField::integer(Bytes payload) const {
    const std::optional<Bytes> stored = bytes(payload);
    return stored && isIntegerSize(stored->size()) ? std::optional(integerFrom(*stored))
                                                   : std::nullopt;
}

std::optional<std::string_view> TracepointField::text(Bytes payload) const {
    const std::optional<Bytes> stored = bytes(payload);
    return stored ? std::optional(textBeforeNul(*stored)) : std::nullopt;
}

const TracepointField* TracepointFormat::field(std::string_view fieldName) const {
    const auto found = std::ranges::find(fields, fieldName, &TracepointField::name);
    return found == fields.end() ? nullptr : &*found;
}

} // namespace perfscope
