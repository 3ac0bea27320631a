// Menus of fields, with a submenu for each family such as `trace.`.
#pragma once

#include "core/store/table.h"

#include <QAction>
#include <QMenu>

namespace perfscope {

/// Those that rows of the table can have with this event selected.
std::vector<const Field*> offeredFields(const Table& table, std::optional<EventId> event);

/// `prepare` connects each field's action.
void addFieldActions(QMenu& menu, const std::vector<const Field*>& fields,
                     const std::function<void(const Field&, QAction&)>& prepare);
/// With its submenus.
void emptyMenu(QMenu& menu);

} // namespace perfscope
