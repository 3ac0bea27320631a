#include "core/decoders/memory/transaction.h"

#include "core/decoders/memory/bit_names.h"

namespace perfscope {

std::optional<std::uint32_t> Transaction::abortCode() const {
    const auto code = static_cast<std::uint32_t>(word >> kCodeShift);
    return code == 0 ? std::nullopt : std::optional(code);
}

std::string Transaction::flagsText() const {
    return namesOfBits(word, kElision,
                       {"elision", "RTM", "synchronous", "asynchronous", "retry possible",
                        "conflict", "write capacity", "read capacity"},
                       ", ");
}

std::string Transaction::causeText() const {
    if (abortCode()) {
        return "explicit";
    }
    std::string cause =
        namesOfBits(word, kConflict, {"conflict", "write capacity", "read capacity"}, " and ");
    if (cause.empty()) {
        cause = namesOfBits(word, kSynchronous, {"instruction", "outside event"}, " or ");
    }
    return cause.empty() ? "unknown" : cause;
}

} // namespace perfscope
