// The one checked way to read numbers and strings from a trace's bytes, in either byte order.
#pragma once

#include "core/base/errors.h"

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace perfscope {

using Bytes = std::span<const std::byte>;
using ByteOrder = std::endian;

/// The bytes end before the structure that they should hold.
class Truncated : public Error {
public:
    Truncated() : Error("it is shorter than its contents need") {}
};

/// Unchecked: the caller knows that the bytes are there.
template <std::unsigned_integral T>
T loadInteger(const std::byte* bytes, ByteOrder order) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    if (order == ByteOrder::native) [[likely]] {
        return value;
    }
    return std::byteswap(value);
}

constexpr std::uint64_t bitField(std::uint64_t word, unsigned lowestBit, unsigned width) {
    return word >> lowestBit & ~std::uint64_t{0} >> (64 - width);
}

inline std::string_view asText(Bytes bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The text before the first NUL, or all of it.
inline std::string_view textBeforeNul(Bytes bytes) {
    const std::string_view text = asText(bytes);
    return text.substr(0, text.find('\0'));
}

/// A view of 64-bit words at any alignment, in the file's byte order.
class Words {
public:
    Words() = default;
    Words(Bytes bytes, ByteOrder order) : bytes_(bytes), order_(order) {}
    explicit Words(std::span<const std::uint64_t> words) : bytes_(std::as_bytes(words)) {}

    std::size_t size() const { return bytes_.size() / sizeof(std::uint64_t); }
    bool empty() const { return size() == 0; }
    std::uint64_t operator[](std::size_t index) const {
        return loadInteger<std::uint64_t>(bytes_.data() + index * sizeof(std::uint64_t), order_);
    }

private:
    Bytes bytes_;
    ByteOrder order_ = ByteOrder::native;
};

/// Every read throws Truncated rather than pass the end.
class ByteCursor {
public:
    ByteCursor(Bytes bytes, ByteOrder order) : rest_(bytes), order_(order) {}

    ByteOrder order() const { return order_; }
    std::size_t remaining() const { return rest_.size(); }
    Bytes rest() const { return rest_; }

    Bytes take(std::uint64_t size) {
        if (size > rest_.size()) [[unlikely]] {
            throw Truncated();
        }
        const Bytes taken = rest_.first(size);
        rest_ = rest_.subspan(size);
        return taken;
    }
    void skip(std::uint64_t size) { take(size); }

    std::uint8_t u8() { return read<std::uint8_t>(); }
    std::uint16_t u16() { return read<std::uint16_t>(); }
    std::uint32_t u32() { return read<std::uint32_t>(); }
    std::int32_t i32() { return static_cast<std::int32_t>(u32()); }
    std::uint64_t u64() { return read<std::uint64_t>(); }

    /// An unsigned LEB128 number.
    std::uint64_t varying() {
        constexpr unsigned kBitsPerByte = 7;
        std::uint64_t value = 0;
        for (unsigned shift = 0;; shift = std::min(shift + kBitsPerByte, 63U)) {
            const std::uint8_t byte = u8();
            value |= bitField(byte, 0, kBitsPerByte) << shift;
            if (byte >> kBitsPerByte == 0) {
                return value;
            }
        }
    }

    /// Returns `count` if that many items of `itemSize` bytes can still follow.
    std::size_t checkedCount(std::uint64_t count, std::size_t itemSize) const {
        if (count > rest_.size() / itemSize) [[unlikely]] {
            throw Truncated();
        }
        return count;
    }

    Words words(std::uint64_t count) {
        return {take(checkedCount(count, sizeof(std::uint64_t)) * sizeof(std::uint64_t)), order_};
    }

    /// Text up to a NUL, which is consumed too.
    std::string_view terminatedText() {
        const std::string_view text = textBeforeNul(rest_);
        skip(text.size() + 1);
        return text;
    }

    /// A 32-bit length, then that many bytes of NUL-padded text.
    std::string_view sizedText() { return textBeforeNul(take(u32())); }

private:
    template <std::unsigned_integral T>
    T read() {
        return loadInteger<T>(take(sizeof(T)).data(), order_);
    }

    Bytes rest_;
    ByteOrder order_;
};

} // namespace perfscope
