#include "ui/views/calls/function_actions.h"

#include "core/query/filter.h"
#include "ui/models/calls/call_model.h"
#include "ui/models/qt_text.h"
#include "ui/views/common/menu_command.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QKeyCombination>
#include <Qt>

#include <array>

namespace perfscope {
namespace {

struct TransformEntry {
    StackTransform::Action action;
    Qt::Key key;
    const char* forFunction;
    const char* forBinary;
};

constexpr std::array<TransformEntry, 4> kTransformEntries = {{
    {StackTransform::Action::Focus, Qt::Key_O, "F&ocus on Function", "Focus on Binary"},
    {StackTransform::Action::Exclude, Qt::Key_X, "E&xclude Function", "Exclude Binary"},
    {StackTransform::Action::Fold, Qt::Key_C, "Fold Function’s &Callees", "Fold Binary"},
    {StackTransform::Action::Skip, Qt::Key_K, "S&kip Function’s Frames", "Skip Binary’s Frames"},
}};

const Registration<ShortcutHelp> kFunctionKeys({
    .rank = 40,
    .view = "Flame graph and trees",
    .entries = {{"O", "Focus on the function; with Shift, on its binary"},
                {"X", "Exclude the stacks that hold it; with Shift, its binary"},
                {"C", "Fold its callees into it; with Shift, fold its binary"},
                {"K", "Skip its frames; with Shift, those of its binary"},
                {"L", "List its samples"},
                {"U", "Show its source"},
                {"Ctrl+C", "Copy its name"},
                {"/", "Search"}},
});

} // namespace

FunctionActions::FunctionActions(Session& session, QWidget& view,
                                 std::function<std::optional<ChosenFunction>()> chosen)
    : QObject(&view), view_(view), chosen_(std::move(chosen)) {
    for (const bool keeps : {true, false}) {
        add(keeps ? tr("&Filter to This Group") : tr("Filter &Out This Group"), {}, Needs::Group,
            [this, &session, keeps](const FunctionKey&) {
                const std::string filter = chosen_()->labels->groupFilter(chosen_()->label);
                session.addFilter(keeps ? filter : "!(" + filter + ")");
            });
    }
    add(tr("&List Samples"), Qt::Key_L, Needs::Function, [&session](const FunctionKey& function) {
        session.addFilter("stack == " + quoteForFilter(function.label));
        session.showTab("samples");
    });
    add(tr("Show So&urce"), Qt::Key_U, Needs::Binary,
        [&session](const FunctionKey& function) { session.showSource(function); });
    add(tr("Copy &Name"), QKeySequence::Copy, Needs::Name, [](const FunctionKey& function) {
        QGuiApplication::clipboard()->setText(toQString(function.label));
    });
    for (const TransformEntry& entry : kTransformEntries) {
        add(tr(entry.forFunction), entry.key, Needs::Label,
            [&session, &entry](const FunctionKey& function) {
                session.addTransform(
                    {entry.action, StackTransform::Target::Function, function.label});
            });
    }
    for (const TransformEntry& entry : kTransformEntries) {
        add(tr(entry.forBinary), QKeyCombination(Qt::ShiftModifier, entry.key), Needs::Binary,
            [&session, &entry](const FunctionKey& function) {
                session.addTransform(
                    {entry.action, StackTransform::Target::Binary, function.binary});
            });
    }
}

bool FunctionActions::applies(Needs needs, const std::optional<ChosenFunction>& function) {
    if (!function || needs == Needs::Name) {
        return function.has_value();
    }
    const bool isGroup = function->labels->isGroup(function->label);
    if (isGroup || needs == Needs::Group || needs == Needs::Label) {
        return isGroup == (needs == Needs::Group);
    }
    return needs == Needs::Binary
               ? function->labels->binary(function->label) != nullptr
               : function->label != kNoStackLabel && function->label != kNativeLabel;
}

void FunctionActions::add(const QString& text, const QKeySequence& key, Needs needs,
                          std::function<void(const FunctionKey&)> run) {
    QAction* action = view_.addAction(text, key, this, [this, needs, run = std::move(run)] {
        if (const std::optional<ChosenFunction> function = chosen_(); applies(needs, function)) {
            run(functionKey(*function->labels, function->label));
        }
    });
    action->setShortcutContext(Qt::WidgetShortcut);
    action->setShortcutVisibleInContextMenu(true);
    entries_.push_back({action, needs});
}

void FunctionActions::addTo(QMenu& menu) const {
    const std::optional<ChosenFunction> function = chosen_();
    const std::size_t firstTransform = entries_.size() - 2 * kTransformEntries.size();
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        if (index == 0 || index == firstTransform ||
            index == firstTransform + kTransformEntries.size()) {
            menu.addSeparator();
        }
        if (applies(entries_[index].needs, function)) {
            menu.addAction(entries_[index].action);
        }
    }
}

void chooseFunction(Session& session, const std::optional<ChosenFunction>& function) {
    session.setCurrentFunction(function && function->labels->function(function->label) != nullptr
                                   ? std::optional(functionKey(*function->labels, function->label))
                                   : std::nullopt);
}

} // namespace perfscope
