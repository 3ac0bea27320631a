// A tab below the timeline. To add one, define a Registration<TabType> beside its widget.
#pragma once

#include "core/base/registry.h"
#include "ui/models/session.h"

#include <QWidget>

#include <functional>
#include <string>

namespace perfscope {

struct TabType {
    int rank = 0;
    /// As --view takes it. It also becomes the widget's object name.
    std::string name;
    std::string title;
    /// Must be quick. If empty, the tab is there for every trace.
    std::function<bool(const Trace&)> isAvailable;
    /// What Info says of an absent tab: "perf record --off-cpu -g".
    std::string recordHint;
    /// The deepest naming that changes its picture, which is what `render` waits for.
    NameDepth needs = NameDepth::Lines;
    /// Whether it is shown in place of the first tab when no view was asked for. May be empty.
    std::function<bool(const Trace&)> opensFirst;
    /// Called when the tab is first shown. The widget is destroyed before its trace is closed.
    std::function<QWidget*(Session&, QWidget* parent)> create;

    bool appliesTo(const Trace& trace) const { return !isAvailable || isAvailable(trace); }
};

/// For TabType::create.
template <typename Widget>
QWidget* createTab(Session& session, QWidget* parent) {
    return new Widget(session, parent);
}

} // namespace perfscope
