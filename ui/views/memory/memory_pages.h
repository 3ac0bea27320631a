// The pages of tables on the right of the Memory tab. Choosing a row shows one of its samples in
// the inspector, and activating it filters.
#pragma once

#include "core/query/memory/findings.h"
#include "ui/models/query_model.h"

#include <QWidget>

namespace perfscope {

struct ContentionResult {
    Profile profile;
    Contention contention;
    std::optional<Finding> finding;
};
using ContentionModel = QueryModel<ContentionResult>;

QWidget* makeBreakdownPage(Session& session);
/// The findings need the model too, so it is not the page's own.
QWidget* makeContentionPage(ContentionModel& model);
QWidget* makeAbortPage(Session& session);

/// Narrows the session's filter. With `acrossEvents` it also selects every event.
void narrowToAccesses(Session& session, const std::string& filter, bool acrossEvents);

} // namespace perfscope
