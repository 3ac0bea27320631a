#include "ui/views/window/shortcut_sheet.h"

#include "ui/views/common/details_view.h"
#include "ui/views/common/menu_command.h"

#include <QAction>
#include <QDialog>
#include <QDialogButtonBox>
#include <QMenu>
#include <QMenuBar>
#include <QVBoxLayout>

namespace perfscope {
namespace {

const Registration<ShortcutHelp> kWindowKeys({
    .rank = 0,
    .view = "Views and filter",
    .entries = {{"Ctrl+1 to Ctrl+9", "Show that tab"},
                {"Enter", "Apply the filter"},
                {"Down", "List what could come next in the filter"},
                {"Tab", "Take the suggestion"},
                {"Esc", "Undo what was typed"}},
});

void addMenuKeys(const QWidget& menu, DetailSection& section) {
    for (const QAction* action : menu.actions()) {
        if (action->menu() != nullptr) {
            addMenuKeys(*action->menu(), section);
        } else if (!action->shortcut().isEmpty()) {
            section.rows.push_back({action->shortcut().toString().toStdString(),
                                    action->iconText().remove(u'…').toStdString()});
        }
    }
}

} // namespace

void showShortcutSheet(Session& session, QMainWindow& window) {
    constexpr QSize kSheetSize(620, 640);
    std::vector<DetailSection> sections = {{"Window"}};
    addMenuKeys(*window.menuBar(), sections.front());
    for (const ShortcutHelp& help : Registration<ShortcutHelp>::all()) {
        sections.push_back({help.view});
        for (const auto& [keys, effect] : help.entries) {
            sections.back().rows.push_back({keys, effect});
        }
    }

    auto* dialog = new QDialog(&window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QDialog::tr("Keyboard and Mouse"));
    auto* view = new DetailsView(session, QDialog::tr("Shortcuts"));
    view->setSections(std::move(sections));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(view);
    layout->addWidget(buttons);
    dialog->resize(kSheetSize);
    dialog->show();
}

} // namespace perfscope
