// The names of the bits that are set in a word.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

namespace perfscope {

/// `names` are those of consecutive bits, beginning with the one whose value is `first`.
inline std::string namesOfBits(std::uint64_t bits, std::uint64_t first,
                               std::initializer_list<const char*> names, const char* separator) {
    std::string text;
    for (const char* name : names) {
        if ((bits & first) != 0) {
            text.append(text.empty() ? "" : separator).append(name);
        }
        first <<= 1U;
    }
    return text;
}

} // namespace perfscope
