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

std::optional<std::string_view> TracepointField::text(Bytes payload) const {
    const std::optional<Bytes> stored = bytes(payload);
    return stored ? std::optional(textBeforeNul(*stored)) : std::nullopt;
}

std::vector<std::uint64_t> TracepointField::elements(Bytes payload) const {
    const Bytes stored = bytes(payload).value_or(Bytes());
    const std::size_t claimed = shape == Shape::Integer ? size : elementSize;
    const std::size_t step = isIntegerSize(claimed) ? claimed : 1;
    std::vector<std::uint64_t> values(stored.size() / step);
    for (std::size_t index = 0; index < values.size(); ++index) {
        values[index] = integerFrom(stored.subspan(index * step, step));
    }
    return values;
}

std::optional<std::string> TracepointField::valueAsText(Bytes payload) const {
    if (shape == Shape::Text || !bytes(payload)) {
        return std::optional<std::string>(text(payload));
    }
    std::string numbers;
    for (const std::uint64_t value : elements(payload)) {
        numbers += numbers.empty() ? "" : " ";
        numbers +=
            isSigned ? std::to_string(static_cast<std::int64_t>(value)) : std::to_string(value);
    }
    return numbers;
}

const TracepointField* TracepointFormat::field(std::string_view fieldName) const {
    const auto found = std::ranges::find(fields, fieldName, &TracepointField::name);
    return found == fields.end() ? nullptr : &*found;
}

} // namespace perfscope
