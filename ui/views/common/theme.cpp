#include "ui/views/common/theme.h"

#include "core/query/colors/palette.h"

#include <QGuiApplication>
#include <QPalette>
#include <Qt>

#include <algorithm>
#include <cmath>
#include <span>

namespace perfscope {
namespace {

static_assert(kCategoryColors.size() == Theme::kCategoryCount);

constexpr std::array<QRgb, 5> kLightRamp = {0xfff7dc, 0xfed98e, 0xfe9929, 0xcc4c02, 0x662506};
constexpr std::array<QRgb, 5> kDarkRamp = {0x2c2a3a, 0x6a2c6e, 0xbc3754, 0xf98e09, 0xfcf6a4};
constexpr std::array<QRgb, 3> kDarkDiverging = {0x4a9bdf, 0x55585e, 0xe8604c};

QColor colorAlong(std::span<const QRgb> stops, double amount) {
    const double place =
        (std::isnan(amount) ? 0 : std::clamp(amount, 0.0, 1.0)) * (stops.size() - 1);
    const std::size_t first = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    return mixColors(stops[first], stops[first + 1], place - first);
}

Theme themeFor(const QPalette& palette) {
    Theme made;
    made.background = palette.color(QPalette::Active, QPalette::Base);
    made.text = palette.color(QPalette::Active, QPalette::Text);
    made.isDark = made.background.lightness() < made.text.lightness();
    made.alternateBackground = mixColors(made.background, made.text, 0.04);
    made.mutedText = mixColors(made.background, made.text, 0.64);
    made.grid = mixColors(made.background, made.text, 0.14);
    made.neutral = mixColors(made.background, made.text, 0.28);
    made.accent = made.isDark ? QColor(0x6cb6ff) : QColor(0x0b62c4);
    made.selection = made.accent;
    made.selection.setAlphaF(0.18F);
    made.match = QColor(0xe049d6);
    made.good = made.isDark ? QColor(0x2fb58f) : QColor(0x009e73);
    made.warning = QColor(0xe69f00);
    made.bad = made.isDark ? QColor(0xf0733c) : QColor(0xc8480a);
    for (std::size_t index = 0; index < kCategoryColors.size(); ++index) {
        made.categories[index] =
            mixColors(kCategoryColors[index], made.background, made.isDark ? 0.12 : 0);
    }
    return made;
}

} // namespace

QColor Theme::of(Tint tint) const {
    const std::array<const QColor*, Tint::Background + 1> ofRole{
        &categories[tint.category % kCategoryCount],
        &good,
        &warning,
        &bad,
        &accent,
        &neutral,
        &mutedText,
        &grid,
        &background};
    return tint.paleness == 0 ? *ofRole[tint.role]
                              : mixColors(*ofRole[tint.role], tint.paleness < 0 ? text : background,
                                          std::abs(tint.paleness));
}

QColor Theme::ofBinary(const Trace& trace, std::optional<BinaryId> binary) const {
    return binary ? category(categoryOfBinary(trace.spaces.binaries[*binary])) : neutral;
}

QColor Theme::ofFunction(const Trace& trace, const Function& function) const {
    const double shade = shadeOfFunction(function.name);
    return mixColors(ofBinary(trace, function.binary), Qt::white, isDark ? shade / 2 : shade + 0.1);
}

QColor Theme::sequential(double amount) const {
    return colorAlong(isDark ? kDarkRamp : kLightRamp, amount);
}

QColor Theme::diverging(double amount) const {
    return colorAlong(isDark ? kDarkDiverging : kLightDiverging, (amount + 1) / 2);
}

const Theme& theme() {
    static Theme current;
    static qint64 paletteKey = -1;
    const QPalette palette = QGuiApplication::palette();
    if (palette.cacheKey() != paletteKey) {
        paletteKey = palette.cacheKey();
        current = themeFor(palette);
    }
    return current;
}

QColor textColorOn(const QColor& fill) {
    constexpr int kDarkestFillForBlack = 118;
    return qGray(fill.rgb()) >= kDarkestFillForBlack ? QColor(0x14, 0x14, 0x14) : QColor(Qt::white);
}

QColor mixColors(const QColor& from, const QColor& to, double amount) {
    const auto between = [amount](int first, int second) {
        return static_cast<int>(std::lround(std::lerp(first, second, amount)));
    };
    return {between(from.red(), to.red()), between(from.green(), to.green()),
            between(from.blue(), to.blue())};
}

} // namespace perfscope
