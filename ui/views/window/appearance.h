// Light or dark: as the desktop says, unless the user chooses.
#pragma once

#include <QDBusVariant>
#include <QObject>
#include <QString>

namespace perfscope {

/// Where the settings keep the user's choice.
inline constexpr auto kColorSchemeKey = "appearance/scheme";

/// "light" or "dark". Any other name stands for the desktop's choice.
void applyColorScheme(const QString& scheme);

/// Qt 6.4 knows the palette of some desktops only; the others answer through the settings portal.
class DesktopColorScheme : public QObject {
    Q_OBJECT

public:
    DesktopColorScheme();

private Q_SLOTS:
    void takeAnswer(const QDBusVariant& value);
    void takeChange(const QString& group, const QString& key, const QDBusVariant& value);
};

} // namespace perfscope
