// The kernel's transaction word: why a hardware transaction aborted.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace perfscope {

struct Transaction {
    enum Flag : std::uint8_t {
        kElision = 1,
        kRestricted = 2,
        kSynchronous = 4,
        kAsynchronous = 8,
        kRetry = 16,
        kConflict = 32,
        kWriteCapacity = 64,
        kReadCapacity = 128,
    };
    static constexpr unsigned kCodeShift = 32;

    std::uint64_t word = 0;

    bool isAbort() const { return word != 0; }
    bool has(Flag flag) const { return (word & flag) != 0; }
    /// The program's own argument to XABORT. The word cannot tell a code of 0 from none.
    std::optional<std::uint32_t> abortCode() const;

    /// "RTM, asynchronous, retry possible, conflict"
    std::string flagsText() const;
    /// The most telling of the flags: "conflict".
    std::string causeText() const;
};

} // namespace perfscope
