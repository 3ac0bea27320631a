// The tabs that a trace has data for. Each is built when it is first shown.
#pragma once

#include "ui/views/common/tab_type.h"

#include <QTabWidget>

#include <vector>

namespace perfscope {

/// Throws UsageError for a name that no tab has.
const TabType& findTabType(const std::string& name);

class TabArea : public QTabWidget {
    Q_OBJECT

public:
    /// Starts on the tab `first`, or on the first one if the trace lacks that.
    TabArea(Session& session, const std::string& first, QWidget* parent = nullptr);

    /// Returns whether the trace has it.
    bool showTab(const std::string& name);
    std::string currentName() const;

private:
    void buildCurrent();

    Session& session_;
    std::vector<const TabType*> types_;
};

} // namespace perfscope
