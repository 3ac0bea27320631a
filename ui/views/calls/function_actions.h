// What can be done with the function that a flame graph or a tree points at, by menu and by key.
#pragma once

#include "core/query/calls/call_labels.h"
#include "ui/models/session.h"

#include <QAction>
#include <QMenu>
#include <QWidget>

#include <functional>
#include <optional>
#include <vector>

namespace perfscope {

struct ChosenFunction {
    const CallLabels* labels = nullptr;
    Label label{};
};

class FunctionActions : public QObject {
    Q_OBJECT

public:
    /// The keys work while `view` has the focus. `chosen` is asked whenever one is pressed.
    FunctionActions(Session& session, QWidget& view,
                    std::function<std::optional<ChosenFunction>()> chosen);

    /// Adds those that apply to the chosen function.
    void addTo(QMenu& menu) const;

private:
    enum class Needs { Name, Group, Label, Function, Binary };
    struct Entry {
        QAction* action;
        Needs needs;
    };

    static bool applies(Needs needs, const std::optional<ChosenFunction>& function);
    void add(const QString& text, const QKeySequence& key, Needs needs,
             std::function<void(const FunctionKey&)> run);

    QWidget& view_;
    std::function<std::optional<ChosenFunction>()> chosen_;
    std::vector<Entry> entries_;
};

/// Makes it the session's current function; a marker, or nothing, clears that.
void chooseFunction(Session& session, const std::optional<ChosenFunction>& function);

} // namespace perfscope
