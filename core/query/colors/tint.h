// A colour by its meaning. The window's theme says what it looks like.
#pragma once

#include "core/base/ids.h"

namespace perfscope {

struct Tint {
    enum Role : std::uint8_t {
        Category,
        Good,
        Warning,
        Bad,
        Accent,
        Neutral,
        Muted,
        Grid,
        Background
    };

    Role role = Neutral;
    /// For Category: which one. They wrap around.
    std::size_t category = 0;
    /// How far it lies towards the background; below 0, towards the colour of text.
    double paleness = 0;

    Tint paled(double amount) const { return {role, category, amount}; }
};

inline Tint tintOfThread(ThreadId thread) {
    return {Tint::Category, indexOf(thread)};
}

} // namespace perfscope
