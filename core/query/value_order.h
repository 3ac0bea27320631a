// The order of a field's values: numbers by size, texts by their bytes.
#pragma once

#include "core/store/trace.h"

#include <absl/container/flat_hash_map.h>

#include <stop_token>

namespace perfscope {

class ValueOrder {
public:
    /// For a text field, `codes` holds each code that will be asked about, once.
    ValueOrder(const Profile& profile, const Field& field, std::span<const std::uint64_t> codes,
               const std::stop_token& stop);

    /// Keys compare as unsigned numbers. Codes with the same text have the same key.
    std::uint64_t keyOf(std::uint64_t value) const {
        return isText_ ? ranks_.at(value) : value ^ signBit_;
    }

private:
    bool isText_;
    std::uint64_t signBit_;
    absl::flat_hash_map<std::uint64_t, std::uint64_t> ranks_;
};

} // namespace perfscope
