#include "ui/views/window/appearance.h"

#include "ui/views/common/theme.h"

#include <QApplication>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QPainter>
#include <QPalette>
#include <QProxyStyle>
#include <QStyleOption>

namespace perfscope {
namespace {

constexpr auto kPortalService = "org.freedesktop.portal.Desktop";
constexpr auto kPortalPath = "/org/freedesktop/portal/desktop";
constexpr auto kPortalInterface = "org.freedesktop.portal.Settings";
constexpr auto kAppearanceGroup = "org.freedesktop.appearance";
constexpr auto kSchemeKey = "color-scheme";
constexpr unsigned kPortalPrefersDark = 1;

struct SchemeChoices {
    QString user;
    bool desktopIsDark = false;
};

SchemeChoices& schemeChoices() {
    static SchemeChoices choices;
    return choices;
}

/// Fusion outlines a check box in a darker shade of the window, which a dark window hides.
class DarkFriendlyStyle : public QProxyStyle {
public:
    DarkFriendlyStyle() : QProxyStyle("fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (element == PE_IndicatorCheckBox && theme().isDark &&
            !option->state.testFlag(State_HasFocus)) {
            painter->save();
            painter->setPen(theme().mutedText);
            painter->setBrush(Qt::NoBrush);
            painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
            painter->restore();
        }
    }
};

QPalette ownPalette(bool dark) {
    const QColor window(dark ? 0x2b2d31 : 0xefefef);
    const QColor base(dark ? 0x1e1f22 : 0xffffff);
    const QColor text(dark ? 0xe3e5e8 : 0x141414);
    QPalette palette(dark ? QColor(0x383a40) : window, window);
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::AlternateBase, mixColors(base, text, 0.04));
    palette.setColor(QPalette::ToolTipBase, base);
    palette.setColor(QPalette::PlaceholderText, mixColors(base, text, 0.55));
    palette.setColor(QPalette::Highlight, QColor(0x2f74c0));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, QColor(dark ? 0x6cb6ff : 0x0b62c4));
    for (const auto role :
         {QPalette::Text, QPalette::WindowText, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, mixColors(window, text, 0.4));
    }
    return palette;
}

} // namespace

void applyColorScheme(const QString& scheme) {
    schemeChoices().user = scheme;
    // An empty palette restores the desktop's own.
    QApplication::setPalette(QPalette());
    const bool dark = scheme == "dark" ||
                      (scheme != "light" && (schemeChoices().desktopIsDark || theme().isDark));
    if (dark != theme().isDark) {
        if (dynamic_cast<DarkFriendlyStyle*>(QApplication::style()) == nullptr) {
            QApplication::setStyle(new DarkFriendlyStyle);
        }
        QApplication::setPalette(ownPalette(dark));
    }
}

DesktopColorScheme::DesktopColorScheme() {
    qRegisterMetaType<QDBusVariant>();
    QDBusConnection bus = QDBusConnection::sessionBus();
    QDBusMessage read =
        QDBusMessage::createMethodCall(kPortalService, kPortalPath, kPortalInterface, "Read");
    read << kAppearanceGroup << kSchemeKey;
    bus.callWithCallback(read, this, SLOT(takeAnswer(QDBusVariant)));
    bus.connect(kPortalService, kPortalPath, kPortalInterface, "SettingChanged", this,
                SLOT(takeChange(QString, QString, QDBusVariant)));
}

void DesktopColorScheme::takeAnswer(const QDBusVariant& value) {
    // Read wraps its answer twice.
    takeChange(kAppearanceGroup, kSchemeKey, value.variant().value<QDBusVariant>());
}

void DesktopColorScheme::takeChange(const QString& group, const QString& key,
                                    const QDBusVariant& value) {
    if (group == kAppearanceGroup && key == kSchemeKey) {
        schemeChoices().desktopIsDark = value.variant().toUInt() == kPortalPrefersDark;
        applyColorScheme(schemeChoices().user);
    }
}

} // namespace perfscope
