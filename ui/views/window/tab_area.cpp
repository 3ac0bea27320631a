#include "ui/views/window/tab_area.h"

#include "core/base/errors.h"
#include "ui/models/qt_text.h"

#include <QTabBar>
#include <QVBoxLayout>

#include <fmt/ranges.h>

#include <algorithm>

namespace perfscope {

const TabType& findTabType(const std::string& name) {
    std::vector<std::string> names;
    for (const TabType& type : Registration<TabType>::all()) {
        if (type.name == name) {
            return type;
        }
        names.push_back(type.name);
    }
    throw UsageError(
        fmt::format("There is no view \"{}\". The views are {}.", name, fmt::join(names, ", ")));
}

TabArea::TabArea(Session& session, const std::string& first, QWidget* parent)
    : QTabWidget(parent), session_(session) {
    setDocumentMode(true);
    tabBar()->setAccessibleName(tr("Views"));
    for (const TabType& type : Registration<TabType>::all()) {
        if (type.appliesTo(session.trace())) {
            types_.push_back(&type);
            auto* page = new QWidget;
            (new QVBoxLayout(page))->setContentsMargins({});
            setTabToolTip(addTab(page, toQString(type.title)), tr("Ctrl+%1").arg(types_.size()));
        }
    }
    const auto preferred = std::ranges::find_if(types_, [&](const TabType* type) {
        return type->opensFirst && type->opensFirst(session.trace());
    });
    if (!showTab(first) && preferred != types_.end()) {
        showTab((*preferred)->name);
    }
    buildCurrent();
    connect(this, &QTabWidget::currentChanged, this, &TabArea::buildCurrent);
}

bool TabArea::showTab(const std::string& name) {
    const auto found = std::ranges::find(types_, name, &TabType::name);
    if (found == types_.end()) {
        return false;
    }
    setCurrentIndex(static_cast<int>(found - types_.begin()));
    return true;
}

std::string TabArea::currentName() const {
    return currentIndex() < 0 ? std::string() : types_[currentIndex()]->name;
}

void TabArea::buildCurrent() {
    QWidget* page = currentWidget();
    if (page == nullptr || page->layout()->count() > 0) {
        return;
    }
    const TabType& type = *types_[currentIndex()];
    QWidget* tab = type.create(session_, page);
    tab->setObjectName(toQString(type.name));
    page->layout()->addWidget(tab);
    page->setFocusProxy(tab);
    tab->show();
}

} // namespace perfscope
