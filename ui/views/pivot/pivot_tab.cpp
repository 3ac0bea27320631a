// The Pivot tab: any table by any fields, beside the distribution and the rows of one group.

#include "ui/views/calls/call_controls.h"
#include "ui/views/common/field_menu.h"
#include "ui/views/common/menu_command.h"
#include "ui/views/common/tab_type.h"
#include "ui/views/common/table_tools.h"
#include "ui/views/pivot/pivot_details.h"

#include <QComboBox>
#include <QFrame>
#include <QHeaderView>
#include <QItemSelectionModel>
#include <QSizePolicy>
#include <QTreeView>

namespace perfscope {
namespace {

class PivotTab : public QWidget {
public:
    PivotTab(Session& session, QWidget* parent)
        : QWidget(parent), model_(session), details_(new PivotDetails(session)) {
        view_->setObjectName("Pivot");
        view_->setAccessibleName(tr("Pivot table"));
        view_->setModel(&model_.items());
        view_->setItemDelegate(new BarDelegate(view_));
        view_->setFrameShape(QFrame::NoFrame);
        view_->setUniformRowHeights(true);
        view_->setTextElideMode(Qt::ElideMiddle);
        view_->setAlternatingRowColors(true);
        view_->setAllColumnsShowFocus(true);
        view_->setExpandsOnDoubleClick(false);
        view_->setEditTriggers(QAbstractItemView::NoEditTriggers);
        view_->header()->setStretchLastSection(false);
        view_->header()->setSectionsClickable(true);
        view_->header()->setSortIndicatorShown(true);
        view_->header()->setSortIndicatorClearable(true);
        view_->header()->setSortIndicator(-1, Qt::DescendingOrder);
        view_->installEventFilter(this);
        addTableActions(*view_, session);
        addCommandAction(*view_, session,
                         [this] { return model_.commandAt(view_->currentIndex()); });
        view_->addAction(tr("&List These Rows"), this,
                         [this] { listRowsOf(view_->currentIndex()); });

        status_->setObjectName("pivotStatus");
        QHBoxLayout* footer = controlRow();
        footer->addWidget(status_);
        QVBoxLayout* column = tightColumn(this);
        column->addWidget(makeControls());
        column->addWidget(splitBetween(Qt::Horizontal, {{view_, 2}, {details_, 1}}), 1);
        column->addLayout(footer);
        setFocusProxy(view_);

        connect(view_, &QTreeView::expanded, &model_, &PivotModel::expand);
        connect(view_, &QTreeView::collapsed, &model_, &PivotModel::collapse);
        connect(view_, &QTreeView::activated, this, &PivotTab::listRowsOf);
        connect(view_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
                &PivotTab::showDetails);
        connect(view_->header(), &QHeaderView::sortIndicatorChanged, &model_, &PivotModel::sortBy);
        connect(&model_, &PivotModel::wantsExpanded, view_, &QTreeView::expand);
        connect(&model_, &PivotModel::rowsArrived, this, &PivotTab::fitColumns);
        connect(&model_, &SessionModel::updated, this, &PivotTab::showResult);
        empty_->setMessage(tr("Naming functions…"));
        showOptions();
        activateWhileShown(model_, *this);
    }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::Resize) {
            fitColumns();
        }
        return false;
    }

private:
    using Names = std::vector<std::string>;

    QWidget* makeControls() {
        auto* tables = new QComboBox;
        tables->setObjectName("pivotTable");
        tables->setAccessibleName(tr("Table"));
        for (const auto& table : model_.session().trace().tables) {
            if (!table->rowsAround({}).empty() || table->holdsSamples()) {
                tables->addItem(toQString(table->name()));
            }
        }
        connect(tables, &QComboBox::currentTextChanged, this,
                [this](const QString& name) { setOptions(usualPivot(name.toStdString())); });

        QToolButton* addKey =
            menuButton(tr("Group by"), tr("Add a level. Each row opens into the next."));
        addKey->setObjectName("addGrouping");
        connect(addKey->menu(), &QMenu::aboutToShow, this, [this, menu = addKey->menu()] {
            emptyMenu(*menu);
            offer(*menu, &ReportOptions::by);
        });
        QToolButton* addMeasure =
            menuButton(tr("Measure"),
                       tr("Add the sum of a field, or its minimum, mean, p50, p99 and maximum"));
        addMeasure->setObjectName("addMeasure");
        connect(addMeasure->menu(), &QMenu::aboutToShow, this, [this, menu = addMeasure->menu()] {
            emptyMenu(*menu);
            offer(*menu->addMenu(tr("&Sum of")), &ReportOptions::sums);
            offer(*menu->addMenu(tr("S&tatistics of")), &ReportOptions::stats);
        });

        auto* controls = new QWidget;
        QHBoxLayout* row = controlRow(controls);
        row->addWidget(tables);
        for (const auto& [button, chips] :
             {std::pair{addKey, keyChips_}, {addMeasure, measureChips_}}) {
            row->addWidget(button);
            row->addLayout(chips);
            chips->setSpacing(2);
        }
        row->addStretch(1);
        // However many chips there are, they must not widen the window.
        controls->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        return controls;
    }

    void offer(QMenu& menu, Names ReportOptions::* list) {
        const bool isKey = list == &ReportOptions::by;
        std::vector<const Field*> fields =
            offeredFields(model_.table(), model_.session().selection().event);
        std::erase_if(fields, [&](const Field* field) {
            const bool isUseless = isKey ? field->name == "event" && model_.table().holdsSamples()
                                         : !measuresSomething(*field);
            return isUseless || std::ranges::contains(model_.options().*list, field->name);
        });
        addFieldActions(menu, fields, [this, list](const Field& field, QAction& action) {
            connect(&action, &QAction::triggered, this, [this, list, &field] {
                ReportOptions options = model_.options();
                (options.*list).push_back(field.name);
                setOptions(options);
            });
        });
    }

    void setOptions(const ReportOptions& options) {
        view_->header()->setSortIndicator(-1, Qt::DescendingOrder);
        model_.setOptions(options);
        showOptions();
    }

    void showOptions() {
        clearChips(*keyChips_);
        clearChips(*measureChips_);
        const auto addChips = [this](QHBoxLayout& row, Names ReportOptions::* list,
                                     const QString& pattern) {
            for (const std::string& name : model_.options().*list) {
                addChip(row, pattern.arg(toQString(name)), pattern.arg(toQString(name)),
                        [this, list, name] {
                            ReportOptions options = model_.options();
                            std::erase(options.*list, name);
                            setOptions(options);
                        });
            }
        };
        addChips(*keyChips_, &ReportOptions::by, "%1");
        addChips(*measureChips_, &ReportOptions::sums, tr("sum of %1"));
        addChips(*measureChips_, &ReportOptions::stats, tr("statistics of %1"));
    }

    void showResult() {
        QString reason = model_.options().by.empty()
                             ? tr("Choose a field to group by.")
                             : tr("The selection has no rows in this table.");
        empty_->setMessage(model_.error().isEmpty()
                               ? (model_.items().rowCount() == 0 ? reason : QString())
                               : model_.error());
        status_->setText(toQString(model_.remark()));
        showDetails(view_->currentIndex());
    }

    void showDetails(const QModelIndex& index) {
        details_->showGroup(model_.table(), model_.groupAt(index));
    }

    /// Samples have a tab of their own.
    void listRowsOf(const QModelIndex& index) {
        if (model_.table().holdsSamples()) {
            const PivotGroup group = model_.groupAt(index);
            model_.session().narrow(group.condition, group.event);
            model_.session().showTab("samples");
        } else {
            details_->showRows();
        }
    }

    /// The names take the room that the numbers leave.
    void fitColumns() {
        constexpr int kNarrowestNames = 200;
        constexpr int kPadding = 4;
        int room = view_->viewport()->width();
        for (int column = 1; column < model_.items().columnCount(); ++column) {
            view_->resizeColumnToContents(column);
            view_->setColumnWidth(column, view_->columnWidth(column) + kPadding);
            room -= view_->columnWidth(column);
        }
        view_->setColumnWidth(0, std::max(room, kNarrowestNames));
    }

    PivotModel model_;
    PivotDetails* details_;
    QTreeView* view_ = new QTreeView;
    EmptyState* empty_ = new EmptyState(view_);
    ElidedLabel* status_ = new ElidedLabel;
    QHBoxLayout* keyChips_ = new QHBoxLayout;
    QHBoxLayout* measureChips_ = new QHBoxLayout;
};

const Registration<TabType> kPivotTab(
    {.rank = 75, .name = "pivot", .title = "Pivot", .create = createTab<PivotTab>});

const Registration<ShortcutHelp> kPivotKeys({
    .rank = 75,
    .view = "Pivot",
    .entries = {{"Right, Left", "Open a row into the next field, or close it"},
                {"Enter, double click", "List the row's samples or spans"},
                {"Drag in the histogram", "List the rows with those values"}},
});

} // namespace

} // namespace perfscope
