// A table whose rows lead to samples: choosing one shows an example in the inspector, and
// activating it filters.
#pragma once

#include "ui/models/memory/memory_tables.h"
#include "ui/views/common/result_view.h"

namespace perfscope {

/// Narrows the session's filter. With `acrossEvents` it also selects every event.
void narrowToAccesses(Session& session, const std::string& filter, bool acrossEvents);

class LinkedView : public ResultView {
public:
    /// `acrossEvents` says that the rows count the samples of every event.
    LinkedView(Session& session, const QString& name, bool acrossEvents = false);

    void setLinkedTable(LinkedTable linked, const QString& whenEmpty);

private:
    std::vector<LinkedTable::Link> links_;
};

} // namespace perfscope
