#include "ui/views/common/field_menu.h"

#include "ui/models/qt_text.h"

#include <Qt>

namespace perfscope {

std::vector<const Field*> offeredFields(const Table& table, std::optional<EventId> event) {
    std::vector<const Field*> fields;
    for (const Field& field : table.fields().all()) {
        if (event && table.holdsSamples() ? field.appliesTo(*event) : field.exists()) {
            fields.push_back(&field);
        }
    }
    return fields;
}

void addFieldActions(QMenu& menu, const std::vector<const Field*>& fields,
                     const std::function<void(const Field&, QAction&)>& prepare) {
    std::map<std::string, QMenu*> families = {{"", &menu}};
    for (const Field* field : fields) {
        const std::string family = field->name.substr(0, field->name.find('.') + 1);
        if (!families.contains(family)) {
            families[family] = menu.addMenu(plainMenuText(toQString(family + "*")));
        }
        families[family]->setToolTipsVisible(true);
        QAction* action = families[family]->addAction(plainMenuText(toQString(field->name)));
        action->setToolTip(plainToolTip(toQString(field->description)));
        prepare(*field, *action);
    }
}

void emptyMenu(QMenu& menu) {
    qDeleteAll(menu.findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
    menu.clear();
}

} // namespace perfscope
