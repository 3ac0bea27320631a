// The callchains as recorded. Most are their sample's stack, or that and a few stray words, so
// only the words are kept.
#pragma once

#include "core/store/stacks.h"

namespace perfscope {

/// A StackId, or kHasRest and a number among Trace::callchainRests.
enum class CallchainId : std::uint32_t {};
inline constexpr std::uint32_t kHasRest = 1U << 31;

/// The frames of a stack without its mark of being cut short, and then a rest.
struct Callchain {
    StackId stack{};
    /// The empty stack for none. Its words are the halves of addresses, the lower first.
    StackId rest{};

    /// `own` is the sample's stack.
    static Callchain of(CallchainId id, StackId own) {
        const auto number = static_cast<std::uint32_t>(id);
        return (number & kHasRest) == 0 ? Callchain{StackId{number}}
                                        : Callchain{own, StackId{number - kHasRest}};
    }
    /// The stack is in the lower half.
    std::uint64_t code() const { return indexOf(rest) << 32 | indexOf(stack); }
    static Callchain ofCode(std::uint64_t code) {
        return {static_cast<StackId>(code), static_cast<StackId>(code >> 32)};
    }
};

} // namespace perfscope
