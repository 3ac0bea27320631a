// An entry of the window's menus. To add one, define a Registration<MenuCommand>.
#pragma once

#include "core/base/registry.h"
#include "ui/models/session.h"

#include <QWidget>

#include <functional>
#include <string>

namespace perfscope {

enum class Menu { File, Export, Edit, View, Help };

struct MenuCommand {
    /// A separator goes between hundreds. In File, Open is 10, Reload 100 and Quit 900.
    int rank = 0;
    Menu menu = Menu::File;
    /// With its mnemonic: "&Record…".
    std::string text;
    /// "Ctrl+R"; may be empty.
    std::string shortcut;
    bool needsTrace = true;
    /// Also a button of the start page.
    bool onStartPage = false;
    std::function<void(Session&, QWidget* window)> run;
};

/// Lines of the shortcut sheet, for keys and gestures that a view handles itself.
struct ShortcutHelp {
    int rank = 0;
    /// "Timeline"
    std::string view;
    /// The keys, and what they do.
    std::vector<std::pair<std::string, std::string>> entries;
};

} // namespace perfscope
