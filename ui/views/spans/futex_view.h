// The waits by futex, which both the Spans tab and the Off-CPU tab show.
#pragma once

#include "ui/models/navigation.h"
#include "ui/views/common/named_view.h"

namespace perfscope {

/// A click on a row shows its longest wait.
inline NamedView* makeFutexView(Session& session) {
    auto* view = new NamedView(session, "Waits by futex", "waits-by-futex",
                               "No thread waited on a futex in the selection.",
                               Change::Range | Change::Filter | Change::Names);
    QObject::connect(view, &ResultView::rowChosen, view, [&session, view](std::size_t row) {
        revealPlace(session, view->linkOf(row));
    });
    return view;
}

} // namespace perfscope
