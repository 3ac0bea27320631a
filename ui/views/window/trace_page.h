// The timeline, tabs and inspector of one trace.
#pragma once

#include "ui/models/session.h"

#include <QSplitter>

namespace perfscope {

class TabArea;

class TracePage : public QSplitter {
    Q_OBJECT

public:
    TracePage(Session& session, const std::string& firstTab, QWidget* parent = nullptr);

    QWidget& timeline() const { return *timeline_; }
    TabArea& tabs() const { return *tabs_; }
    QWidget& inspector() const { return *inspector_; }

    /// Forgets where the user dragged the dividers.
    void resetLayout();
    /// Moves the keyboard from one of the three panes to the next.
    void focusNextPane();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void divide();

    QSplitter* column_;
    QWidget* timeline_;
    TabArea* tabs_;
    QWidget* inspector_;
    bool isDivided_ = false;
};

} // namespace perfscope
