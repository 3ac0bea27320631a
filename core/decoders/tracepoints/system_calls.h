// The names of system calls and of their errors, on the recorded architecture.
#pragma once

#include "core/store/trace.h"

namespace perfscope {

class SystemCalls {
public:
    /// The trace's address spaces are sealed.
    explicit SystemCalls(const Trace& trace);

    /// Whether any program of a 64-bit machine had 32 bits, and so other numbers.
    bool hasNarrowTasks() const { return !lowVdsos_.empty(); }
    bool isOfNarrowTask(SampleIndex sample) const;

    /// Empty when it is not known.
    std::string nameOf(std::int64_t number, bool isNarrow) const;
    std::optional<std::int64_t> numberOf(const char* name) const;

    /// "EAGAIN" for 11; empty when it is not known.
    std::string errorName(std::uint64_t error) const;

private:
    const Trace& trace_;
    /// As libseccomp numbers architectures; 0 for one that it does not know.
    std::uint32_t native_ = 0;
    std::uint32_t narrow_ = 0;
    /// Only a 32-bit program has its vDSO below 4 GiB.
    std::vector<Address> lowVdsos_;
};

/// The errno in a return value, or 0.
constexpr std::uint16_t errorOfResult(std::int64_t result) {
    constexpr std::int64_t kMostErrors = 4095;
    return result < 0 && result >= -kMostErrors ? static_cast<std::uint16_t>(-result) : 0;
}

/// These ask the kernel to make the call again, and the program does not see them.
constexpr bool isRestartCode(std::uint64_t error) {
    return error >= 512 && error <= 516;
}

} // namespace perfscope
