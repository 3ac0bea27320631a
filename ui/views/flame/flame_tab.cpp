// The Flame tab: the graph with its controls, and beside it the functions that changed.
#include "core/query/calls/function_tables.h"
#include "ui/views/calls/call_controls.h"
#include "ui/views/common/result_view.h"
#include "ui/views/common/tab_type.h"
#include "ui/views/common/widgets.h"
#include "ui/views/flame/flame_view.h"

#include <QCheckBox>
#include <QComboBox>
#include <QEvent>
#include <QSplitter>

namespace perfscope {
namespace {

class FlameTab : public QWidget {
public:
    FlameTab(Session& session, QWidget* parent)
        : QWidget(parent),
          model_(new FlameModel(session, this)),
          view_(new FlameView(*model_)),
          empty_(new EmptyState(view_)),
          changes_(new ResultView(session, tr("Changed functions"))) {
        QSplitter* splitter = splitBetween(Qt::Horizontal, {{view_, 46}, {changes_, 54}});
        splitter->setChildrenCollapsible(false);
        changes_->hide();
        changes_->setCommand([] { return TableCommand{{"report", "--show", "changes"}}; });

        QVBoxLayout* column = tightColumn(this);
        column->addLayout(makeControls());
        column->addWidget(makeShapeBar());
        column->addWidget(splitter, 1);
        column->addLayout(makeFooter());
        setFocusProxy(view_);

        empty_->setMessage(tr("Naming functions…"));
        connect(model_, &FlameModel::updated, this, [this] { showResult(); });
        connect(changes_, &ResultView::rowChosen, this, [this](std::size_t row) {
            const Label label = labelAt(*shownChanges_, row);
            view_->selectWidest(label);
            chooseFunction(model_->session(), ChosenFunction{&model_->graph()->labels(), label});
        });
        connect(changes_, &ResultView::rowActivated, this, [this, &session](std::size_t row) {
            session.showSource(
                functionKey(model_->graph()->labels(), labelAt(*shownChanges_, row)));
        });
        activateWhileShown(*model_, *this);
    }

protected:
    void changeEvent(QEvent* event) override {
        if (event->type() == QEvent::PaletteChange && model_->graph() != nullptr) {
            showColorKey();
        }
    }

private:
    QHBoxLayout* makeControls() {
        QLineEdit* search = functionSearchField(*view_);
        connect(search, &QLineEdit::textChanged, model_, &FlameModel::setSearch);
        matched_->setObjectName(QStringLiteral("matched"));

        resetZoom_->setText(tr("Reset Zoom"));
        resetZoom_->setObjectName(QStringLiteral("resetZoom"));
        resetZoom_->setToolTip(tr("Double-click a box to zoom to it. Escape shows everything."));
        resetZoom_->setEnabled(false);
        connect(resetZoom_, &QToolButton::clicked, this, [this] { model_->zoomTo({}); });

        auto* inverted = new QCheckBox(tr("Inverted"));
        inverted->setObjectName(QStringLiteral("inverted"));
        inverted->setToolTip(
            tr("Start from the functions that were running, with their callers below"));
        connect(inverted, &QCheckBox::toggled, model_, &FlameModel::setInverted);

        QHBoxLayout* row = controlRow();
        row->addWidget(rootGroupBox(model_->session()));
        row->addWidget(search, 1);
        row->addWidget(matched_, 1);
        row->addWidget(onlyScriptsBox(model_->session(), this));
        row->addWidget(inverted);
        row->addWidget(resetZoom_);
        row->addWidget(stacksButton(model_->session()));
        return row;
    }

    QWidget* makeShapeBar() {
        auto* widths = new QComboBox;
        widths->setObjectName(QStringLiteral("widths"));
        widths->setAccessibleName(tr("Widths"));
        widths->setToolTip(tr("The baseline’s widths show the functions that vanished"));
        widths->addItems({tr("Widths as now"), tr("Widths as in baseline")});
        connect(widths, &QComboBox::currentIndexChanged, this, [this](int index) {
            widths_ = static_cast<Side>(index);
            model_->setWidths(widths_);
        });
        auto* bar = new ShapeBar(model_->session(), this);
        bar->addComparisonControl(widths);
        return bar;
    }

    QHBoxLayout* makeFooter() {
        status_->setObjectName(QStringLiteral("flameStatus"));
        colorKey_->setTextFormat(Qt::RichText);
        connect(view_, &FlameView::described, this, [this](const QString& text) {
            const bool isAboutAll = text.isEmpty() && model_->graph() != nullptr;
            status_->setText(
                isAboutAll ? summarizeCosts(model_->graph()->costs(), model_->compareBy()) : text);
        });
        QHBoxLayout* row = controlRow();
        row->addWidget(status_, 1);
        row->addWidget(colorKey_);
        return row;
    }

    void showResult() {
        const bool hasFailed = !model_->error().isEmpty();
        view_->setEnabled(!hasFailed);
        if (hasFailed) {
            empty_->setMessage(model_->error());
            status_->clear();
            matched_->clear();
            changes_->hide();
            return;
        }
        const FlameGraph& graph = *model_->graph();
        const CostSeries* baseline = graph.costs().baseline();
        empty_->setMessage(explainNoCosts(baseline != nullptr && widths_ == Side::Baseline
                                              ? *baseline
                                              : graph.costs().current()));
        resetZoom_->setEnabled(!graph.zoomed().isRoot());
        showMatches();
        showColorKey();
        if (model_->changes() != shownChanges_) {
            shownChanges_ = model_->changes();
            changes_->setTable(shownChanges_ ? *shownChanges_ : ResultTable(),
                               tr("Neither side has any cost."));
        }
        changes_->setVisible(shownChanges_ != nullptr);
    }

    void showMatches() {
        const FlameModel::Matches* matches = model_->matches();
        if (matches == nullptr || matches->cost == 0) {
            matched_->setText(matches == nullptr ? QString() : tr("No match"));
            return;
        }
        const CostSeries& series = model_->graph()->costs().current();
        matched_->setText(
            tr("Matched: %1").arg(toQString(formatCostAndShare(series, matches->cost))));
    }

    void showColorKey() {
        QStringList entries;
        for (const ColorKeyEntry& entry : flameColorKey(*model_->graph())) {
            entries += QStringLiteral("<font color='%1'>■</font> %2")
                           .arg(entry.color.name(), entry.meaning);
        }
        colorKey_->setText(entries.join(QStringLiteral(" &nbsp;")));
        colorKey_->setVisible(!entries.isEmpty());
    }

    FlameModel* model_;
    FlameView* view_;
    EmptyState* empty_;
    ResultView* changes_;
    ElidedLabel* matched_ = new ElidedLabel;
    ElidedLabel* status_ = new ElidedLabel;
    QLabel* colorKey_ = new QLabel;
    QToolButton* resetZoom_ = new QToolButton;
    Side widths_ = Side::Current;
    std::shared_ptr<const ResultTable> shownChanges_;
};

const Registration<TabType> kFlameTab({
    .rank = 10,
    .name = "flame",
    .title = "Flame",
    .create = createTab<FlameTab>,
});

} // namespace
} // namespace perfscope
