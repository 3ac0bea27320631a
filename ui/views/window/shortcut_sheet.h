// The list of every key and gesture.
#pragma once

#include "ui/models/session.h"

#include <QMainWindow>

namespace perfscope {

/// Those of the window's menus, then each Registration<ShortcutHelp>.
void showShortcutSheet(Session& session, QMainWindow& window);

} // namespace perfscope
