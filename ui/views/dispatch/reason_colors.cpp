#include "ui/views/dispatch/reason_colors.h"

#include "ui/views/common/theme.h"

#include <array>

namespace perfscope {

QColor reasonColor(ReasonKind kind, ReasonCode reason) {
    // The theme's categories by code. Green is left to running, and the common reasons of each
    // kind get the colours that differ most.
    constexpr std::array<std::size_t, 10> kOfPreempt{8, 4, 0, 1, 5, 3, 7, 6, 9, 8};
    constexpr std::array<std::size_t, 11> kOfDispatch{4, 8, 3, 0, 9, 8, 1, 5, 7, 9, 6};
    const Theme& colors = theme();
    if (reasonName(kind, reason) == "time_slice") {
        return colors.bad;
    }
    const std::span<const std::size_t> categories =
        kind == ReasonKind::Preempt ? std::span<const std::size_t>(kOfPreempt) : kOfDispatch;
    return reason < categories.size() ? colors.category(categories[reason]) : colors.mutedText;
}

} // namespace perfscope
