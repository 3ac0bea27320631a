// The Tree tab: the tree with its controls, and beside a flat list the callers and callees.
#include "core/query/calls/function_tables.h"
#include "ui/views/calls/call_controls.h"
#include "ui/views/common/result_view.h"
#include "ui/views/common/tab_type.h"
#include "ui/views/common/widgets.h"
#include "ui/views/tree/call_tree_view.h"

#include <QComboBox>
#include <QSplitter>

namespace perfscope {
namespace {

/// A combo box whose items are the values of an enum, in their order.
template <typename Choice>
QComboBox* choiceBox(const char* objectName, const QString& name, const QStringList& items,
                     TreeModel* model, void (TreeModel::*choose)(Choice)) {
    auto* box = new QComboBox;
    box->setObjectName(objectName);
    box->setAccessibleName(name);
    box->addItems(items);
    QObject::connect(box, &QComboBox::currentIndexChanged, model,
                     [model, choose](int index) { (model->*choose)(static_cast<Choice>(index)); });
    return box;
}

template <typename React>
void addCheckedAction(QMenu& menu, const QString& text, bool checked, const React& react) {
    QAction* action = menu.addAction(plainMenuText(text), &menu, react);
    action->setCheckable(true);
    action->setChecked(checked);
}

class TreeTab : public QWidget {
public:
    TreeTab(Session& session, QWidget* parent)
        : QWidget(parent),
          model_(new TreeModel(session, this)),
          view_(new CallTreeView(*model_)),
          empty_(new EmptyState(view_)),
          callers_(new ResultView(session, tr("Callers"))),
          callees_(new ResultView(session, tr("Callees"))) {
        neighbours_->addWidget(callers_);
        neighbours_->addWidget(callees_);
        neighbours_->setChildrenCollapsible(false);
        neighbours_->hide();
        QSplitter* splitter = splitBetween(Qt::Horizontal, {{view_, 64}, {neighbours_, 36}});
        splitter->setChildrenCollapsible(false);

        status_->setObjectName(QStringLiteral("treeStatus"));
        QHBoxLayout* footer = controlRow();
        footer->addWidget(status_);
        QVBoxLayout* column = tightColumn(this);
        column->addLayout(makeControls());
        column->addWidget(new ShapeBar(session, this));
        column->addWidget(splitter, 1);
        column->addLayout(footer);
        setFocusProxy(view_);

        empty_->setMessage(tr("Naming functions…"));
        connect(model_, &TreeModel::updated, this, [this] { showResult(); });
        connect(view_, &CallTreeView::currentRowChanged, this, [this] { findNeighbours(); });
        connect(model_, &TreeModel::neighboursFound, this,
                [this](const TreeModel::Neighbours& found) {
                    showNeighbours(found, tr("Nothing calls it."), tr("It calls nothing."));
                });
        connect(callers_, &ResultView::rowActivated, this,
                [this](std::size_t row) { goTo(labelAt(shown_.callers, row)); });
        connect(callees_, &ResultView::rowActivated, this,
                [this](std::size_t row) { goTo(labelAt(shown_.callees, row)); });
        for (const auto& [view, name] : {std::pair{callers_, "callers"}, {callees_, "callees"}}) {
            view->setCommand([this, name] {
                return TableCommand{.words = {"report", "--show", name}, .takesBaseline = false}
                    .add("--of", shown_.function);
            });
        }
        activateWhileShown(*model_, *this);
    }

private:
    QHBoxLayout* makeControls() {
        QLineEdit* search = functionSearchField(*view_);
        connect(search, &QLineEdit::textChanged, model_, &TreeModel::setSearch);

        auto* hottest = new QToolButton;
        hottest->setText(tr("Hottest Path"));
        hottest->setToolTip(tr("Expand the costliest calls below the selected row (H)"));
        connect(hottest, &QToolButton::clicked, view_->hottestPathAction(), &QAction::trigger);
        auto* save = new QToolButton;
        save->setText(tr("CSV…"));
        save->setToolTip(tr("Save the expanded rows as CSV"));
        connect(save, &QToolButton::clicked, view_->saveAction(), &QAction::trigger);

        QToolButton* columns =
            menuButton(tr("Columns"), tr("Show other events, and the ratio of any two"));
        columns->setObjectName(QStringLiteral("columns"));
        connect(columns->menu(), &QMenu::aboutToShow, this,
                [this, columns] { fillColumnsMenu(*columns->menu()); });

        QHBoxLayout* row = controlRow();
        row->addWidget(choiceBox("treeShape", tr("Kind of tree"),
                                 {tr("Top-down"), tr("Bottom-up"), tr("Flat list")}, model_,
                                 &TreeModel::setShape));
        QComboBox* grouping = choiceBox("treeGrouping", tr("Grouping"),
                                        {tr("Not grouped"), tr("By command"), tr("By process"),
                                         tr("By thread"), tr("By binary")},
                                        model_, &TreeModel::setGrouping);
        grouping->setCurrentIndex(static_cast<int>(treeGroupingOf(model_->session().askedGroup())));
        row->addWidget(grouping);
        row->addWidget(search, 2);
        row->addStretch(1);
        row->addWidget(onlyScriptsBox(model_->session(), this));
        row->addWidget(hottest);
        row->addWidget(columns);
        row->addWidget(stacksButton(model_->session()));
        row->addWidget(save);
        return row;
    }

    void fillColumnsMenu(QMenu& menu) {
        menu.clear();
        if (model_->tree() == nullptr) {
            return;
        }
        const Trace& trace = model_->session().trace();
        const CallCosts& costs = model_->tree()->costs();
        for (const EventId event : sampledEvents(trace)) {
            const bool isMain = eventArgument(trace, event) == costs.current().title;
            addCheckedAction(menu, toQString(eventArgument(trace, event)),
                             isMain || model_->events().contains(event),
                             [this, event](bool checked) { model_->showEvent(event, checked); });
            menu.actions().back()->setEnabled(!isMain);
        }
        menu.addSection(tr("Ratio"));
        for (const CostSeries& numerator : costs.series) {
            for (const CostSeries& denominator : costs.series) {
                const SeriesRatio ratio{numerator.title, denominator.title};
                if (numerator.side == Side::Current && denominator.side == Side::Current &&
                    ratio.numerator != ratio.denominator) {
                    addCheckedAction(
                        menu, toQString(*ratioTitle(costs, ratio)), model_->ratio() == ratio,
                        [this, ratio](bool checked) {
                            model_->setRatio(checked ? std::optional(ratio) : std::nullopt);
                        });
                }
            }
        }
        if (menu.actions().back()->isSeparator()) {
            menu.addAction(tr("A ratio needs two events"))->setEnabled(false);
        }
    }

    void showResult() {
        const bool hasFailed = !model_->error().isEmpty();
        view_->setEnabled(!hasFailed);
        if (hasFailed) {
            empty_->setMessage(model_->error());
            status_->clear();
            neighbours_->hide();
            return;
        }
        const CallTree& tree = *model_->tree();
        QString reason;
        if (model_->items().rowCount() == 0) {
            reason = explainNoCosts(tree.costs().current());
            reason =
                reason.isEmpty() ? tr("No function of the selection matches the search.") : reason;
        }
        empty_->setMessage(reason);
        const bool omitsBaseline =
            model_->session().baseline() && tree.costs().baseline() == nullptr;
        status_->setText(
            summarizeCosts(tree.costs(), model_->compareBy()) +
            (omitsBaseline ? tr("  Groups cannot be compared with another trace.") : QString()));
        neighbours_->setVisible(tree.options().shape == TreeShape::Flat && reason.isEmpty());
    }

    void findNeighbours() {
        const std::optional<ChosenFunction> function = view_->chosenFunction();
        if (function && model_->tree()->options().shape == TreeShape::Flat) {
            model_->findNeighbours(function->label);
        } else {
            showNeighbours({}, tr("Select a function to see its callers…"),
                           tr("…and its callees."));
        }
    }

    void showNeighbours(const TreeModel::Neighbours& found, const QString& noCallers,
                        const QString& noCallees) {
        shown_ = found;
        callers_->setTable(found.callers, noCallers);
        callees_->setTable(found.callees, noCallees);
    }

    void goTo(Label function) {
        if (!view_->selectSibling(function)) {
            model_->session().announce(tr("The search or the grouping hides that function."));
        }
    }

    TreeModel* model_;
    CallTreeView* view_;
    EmptyState* empty_;
    ResultView* callers_;
    ResultView* callees_;
    QSplitter* neighbours_ = new QSplitter(Qt::Vertical);
    ElidedLabel* status_ = new ElidedLabel;
    TreeModel::Neighbours shown_;
};

const Registration<TabType> kTreeTab({
    .rank = 20,
    .name = "tree",
    .title = "Tree",
    .create = createTab<TreeTab>,
});

} // namespace
} // namespace perfscope
