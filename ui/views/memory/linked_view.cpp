#include "ui/views/memory/linked_view.h"

#include "core/query/filter.h"
#include "core/query/memory/memory_selection.h"

#include <QAction>

namespace perfscope {

void narrowToAccesses(Session& session, const std::string& filter, bool acrossEvents) {
    Selection selection = memorySelection(session.trace(), session.selection());
    if (acrossEvents) {
        selection.event.reset();
    }
    selection.filter = bothFilters(selection.filter, filter);
    session.setSelection(selection);
}

LinkedView::LinkedView(Session& session, const QString& name, bool acrossEvents)
    : ResultView(session, name) {
    const auto narrow = [this, &session, acrossEvents](std::size_t row) {
        narrowToAccesses(session, links_[row].filter, acrossEvents);
    };
    connect(this, &ResultView::rowChosen, this,
            [this, &session](std::size_t row) { session.setCurrentSample(links_[row].example); });
    connect(this, &ResultView::rowActivated, this, narrow);
    addAction(tr("&Filter to These Samples"), this, [this, narrow] {
        if (const std::optional<std::size_t> row = currentRow()) {
            narrow(*row);
        }
    });
}

void LinkedView::setLinkedTable(LinkedTable linked, const QString& whenEmpty) {
    links_ = std::move(linked.links);
    setTable(std::move(linked.table), whenEmpty);
}

} // namespace perfscope
