// The colours of every view, for light and dark. A thing keeps its colour wherever it appears.
#pragma once

#include "core/query/colors/tint.h"
#include "core/store/trace.h"

#include <QColor>

#include <array>
#include <string_view>

namespace perfscope {

struct Theme {
    static constexpr std::size_t kCategoryCount = 10;

    bool isDark = false;
    /// Behind tracks, charts and tables; and behind every other row, and headers.
    QColor background;
    QColor alternateBackground;
    QColor text;
    QColor mutedText;
    QColor grid;
    /// The current thing's outline; and the translucent wash over a selected range.
    QColor accent;
    QColor selection;
    /// What a search found.
    QColor match;
    /// For what is unknown, idle or beside the point.
    QColor neutral;
    /// Blue-green, amber and vermilion, which colour-blind readers can tell apart.
    QColor good;
    QColor warning;
    QColor bad;
    std::array<QColor, kCategoryCount> categories;

    /// The first seven are the most distinct. Wraps around.
    QColor category(std::size_t index) const { return categories[index % kCategoryCount]; }
    QColor of(Tint tint) const;
    QColor ofEvent(EventId event) const { return category(indexOf(event)); }
    QColor ofThread(ThreadId thread) const { return category(indexOf(thread)); }
    /// Kernel code is orange, and no other binary is. `neutral` without a binary.
    QColor ofBinary(const Trace& trace, std::optional<BinaryId> binary) const;
    /// A shade of its binary's colour.
    QColor ofFunction(const Trace& trace, const Function& function) const;

    /// From near the background at 0 to the strongest at 1.
    QColor sequential(double amount) const;
    /// Blue at -1 (less), grey at 0, red at 1 (more).
    QColor diverging(double amount) const;
};

/// Follows the application's palette. Ask when painting; Qt repaints when the palette changes.
const Theme& theme();

/// Black or white, whichever reads better on `fill`.
QColor textColorOn(const QColor& fill);
/// `from` at 0, `to` at 1.
QColor mixColors(const QColor& from, const QColor& to, double amount);

} // namespace perfscope
