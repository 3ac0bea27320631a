// The controls that the flame graph and the trees both have.
#pragma once

#include "ui/models/calls/call_model.h"

#include <QCheckBox>
#include <QComboBox>
#include <QHBoxLayout>
#include <QLineEdit>
#include <QMenu>
#include <QToolButton>
#include <QWidget>

namespace perfscope {

/// A row with the margins of a tool bar.
QHBoxLayout* controlRow(QWidget* owner = nullptr);

/// The key "/" in `results` leads to it; Enter and Escape lead back.
QLineEdit* functionSearchField(QWidget& results);

/// A button that opens `menu()`, which is empty at first.
QToolButton* menuButton(const QString& text, const QString& toolTip);
/// A button that stands for a choice, and takes it back. `row` is in a widget, and holds only
/// these.
void addChip(QHBoxLayout& row, const QString& text, const QString& whole,
             std::function<void()> remove);
void clearChips(QHBoxLayout& row);

/// Chooses what goes under each stack.
QComboBox* rootGroupBox(Session& session);
/// It hides itself where no function is a script's.
QCheckBox* onlyScriptsBox(Session& session, QWidget* parent);

/// Folds inlined functions and recursion, hides the idle task, removes transforms, and sets the
/// baseline's range.
QToolButton* stacksButton(Session& session);

/// Shows how a baseline is compared, and the transforms in force, each with a way to remove it. It
/// hides itself when there is neither.
class ShapeBar : public QWidget {
    Q_OBJECT

public:
    explicit ShapeBar(Session& session, QWidget* parent = nullptr);

    /// Shown only with a baseline.
    void addComparisonControl(QWidget* control);

private:
    void showShape();

    Session& session_;
    QHBoxLayout* chips_;
    QWidget* comparison_;
};

} // namespace perfscope
