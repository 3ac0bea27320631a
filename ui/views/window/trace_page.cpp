#include "ui/views/window/trace_page.h"

#include "ui/models/settings.h"
#include "ui/views/inspector/inspector.h"
#include "ui/views/timeline/timeline_view.h"
#include "ui/views/window/tab_area.h"

#include <QApplication>

#include <algorithm>

namespace perfscope {
namespace {

constexpr auto kTimelineShareKey = "layout/timelineShare";
constexpr auto kInspectorShareKey = "layout/inspectorShare";
constexpr double kLargestDefaultTimelineShare = 0.42;
constexpr int kDefaultInspectorCharacters = 47;
constexpr QSize kSmallestPane(200, 80);

void rememberShareOnDrag(QSplitter& splitter, int pane, const char* key) {
    QObject::connect(&splitter, &QSplitter::splitterMoved, &splitter, [&splitter, pane, key] {
        const QList<int> sizes = splitter.sizes();
        remember(key, static_cast<double>(sizes[pane]) / (sizes[0] + sizes[1]));
    });
}

int paneSize(const char* key, int total, int byDefault) {
    const double share = remembered(key).toDouble();
    return share > 0 && share < 1 ? static_cast<int>(share * total) : byDefault;
}

} // namespace

TracePage::TracePage(Session& session, const std::string& firstTab, QWidget* parent)
    : QSplitter(Qt::Horizontal, parent), column_(new QSplitter(Qt::Vertical, this)) {
    timeline_ = new TimelineView(session, column_);
    tabs_ = new TabArea(session, firstTab, column_);
    inspector_ = new Inspector(session, this);
    // Without these, the widest row of controls in any tab would widen the window.
    for (QWidget* pane : std::initializer_list<QWidget*>{timeline_, tabs_, inspector_}) {
        pane->setMinimumSize(kSmallestPane);
    }
    setChildrenCollapsible(false);
    column_->setChildrenCollapsible(false);
    setStretchFactor(0, 1);
    rememberShareOnDrag(*this, 1, kInspectorShareKey);
    rememberShareOnDrag(*column_, 0, kTimelineShareKey);
}

void TracePage::resetLayout() {
    remember(kTimelineShareKey, 0);
    remember(kInspectorShareKey, 0);
    divide();
}

void TracePage::focusNextPane() {
    const QList<QWidget*> panes = {timeline_, tabs_->currentWidget(), inspector_};
    const auto holder = std::ranges::find_if(panes, [](const QWidget* pane) {
        return pane != nullptr && pane->isAncestorOf(QApplication::focusWidget());
    });
    const qsizetype first = holder == panes.end() ? 0 : holder - panes.begin() + 1;
    for (qsizetype step = 0; step < panes.size(); ++step) {
        QWidget* pane = panes[(first + step) % panes.size()];
        if (pane != nullptr && pane->isVisible()) {
            pane->setFocus(Qt::TabFocusReason);
            return;
        }
    }
}

void TracePage::showEvent(QShowEvent* event) {
    QSplitter::showEvent(event);
    if (!std::exchange(isDivided_, true)) {
        divide();
    }
}

void TracePage::divide() {
    const int inspector = paneSize(kInspectorShareKey, width(),
                                   fontMetrics().averageCharWidth() * kDefaultInspectorCharacters);
    setSizes({width() - inspector, inspector});
    const int timeline =
        paneSize(kTimelineShareKey, height(),
                 std::min(timeline_->sizeHint().height(),
                          static_cast<int>(height() * kLargestDefaultTimelineShare)));
    column_->setSizes({timeline, height() - timeline});
}

} // namespace perfscope
