#include "core/decoders/scheduling/task_state_table.h"

#include <array>
#include <cstdlib>
#include <map>
#include <string>

namespace perfscope {
namespace {

struct StateLetter {
    char letter;
    std::optional<ThreadState> state;
};

// Before Linux 4.14 an idle kernel thread is "D|N", so N goes before D.
constexpr std::array<StateLetter, 10> kStateLetters{{
    {'X', std::nullopt},
    {'Z', std::nullopt},
    {'x', std::nullopt},
    {'T', ThreadState::Stopped},
    {'t', ThreadState::Stopped},
    {'N', ThreadState::Sleeping},
    {'I', ThreadState::Sleeping},
    {'P', ThreadState::Sleeping},
    {'S', ThreadState::Sleeping},
    {'D', ThreadState::Uninterruptible},
}};

constexpr std::string_view kModernStates =
    R"({1,"S"},{2,"D"},{4,"T"},{8,"t"},{16,"X"},{32,"Z"},{64,"P"},{128,"I"})";

/// Reads each `{ 0x01, "S" }`.
std::map<char, std::uint64_t> bitsByLetter(std::string_view format) {
    std::map<char, std::uint64_t> found;
    for (std::size_t open = format.find('{'); open != std::string_view::npos;
         open = format.find('{')) {
        format.remove_prefix(open + 1);
        const std::string entry(format.substr(0, format.find_first_of("{}")));
        const std::size_t quote = entry.find('"');
        const std::uint64_t bits = std::strtoull(entry.c_str(), nullptr, 0);
        if (quote != std::string::npos && quote + 1 < entry.size() && bits != 0) {
            found[entry[quote + 1]] |= bits;
        }
    }
    return found;
}

} // namespace

TaskStateTable::TaskStateTable(std::string_view printFormat) {
    std::map<char, std::uint64_t> bits = bitsByLetter(printFormat);
    if (bits.empty()) {
        bits = bitsByLetter(kModernStates);
    }
    for (const auto& [letter, state] : kStateLetters) {
        if (bits.contains(letter)) {
            flags_.push_back({bits[letter], state});
        }
    }
}

std::optional<ThreadState> TaskStateTable::stateOf(std::uint64_t bits) const {
    for (const Flag& flag : flags_) {
        if ((bits & flag.bits) != 0) {
            return flag.state;
        }
    }
    return ThreadState::Preempted;
}

} // namespace perfscope
