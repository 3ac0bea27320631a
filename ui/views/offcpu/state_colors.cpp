#include "ui/views/offcpu/state_colors.h"

#include "ui/views/common/theme.h"

namespace perfscope {

QColor colorOfState(ThreadState state) {
    constexpr double kPale = 0.45;
    constexpr double kFaint = 0.64;
    const Theme& colors = theme();
    switch (state) {
    case ThreadState::Running:
        return colors.good;
    case ThreadState::Preempted:
        return colors.warning;
    case ThreadState::Queued:
        return mixColors(colors.warning, colors.background, kPale);
    case ThreadState::Sleeping:
    case ThreadState::Blocked:
        return mixColors(colors.accent, colors.background, kFaint);
    case ThreadState::Uninterruptible:
        return colors.bad;
    case ThreadState::Stopped:
        return colors.mutedText;
    case ThreadState::Unknown:
        break;
    }
    return mixColors(colors.neutral, colors.background, kFaint);
}

} // namespace perfscope
