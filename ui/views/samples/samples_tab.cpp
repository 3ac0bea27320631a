#include "ui/views/samples/samples_tab.h"

#include "ui/views/common/field_menu.h"
#include "ui/views/common/menu_command.h"
#include "ui/views/common/saving.h"
#include "ui/views/common/tab_type.h"
#include "ui/views/common/table_tools.h"
#include "ui/views/common/widgets.h"
#include "ui/views/samples/sample_table_view.h"

#include <QClipboard>
#include <QGridLayout>
#include <QGuiApplication>
#include <QHBoxLayout>
#include <QHeaderView>

#include <algorithm>
#include <map>

namespace perfscope {
namespace {

const Registration<TabType> kSamplesTab({
    .rank = 40,
    .name = "samples",
    .title = "Samples",
    .needs = NameDepth::Symbols,
    .create = createTab<SamplesTab>,
});

const Registration<ShortcutHelp> kSamplesKeys({
    .rank = 40,
    .view = "Samples",
    .entries = {{"Click, arrows, Home, End", "Inspect a sample, and mark it on the timeline"},
                {"Shift, drag, Ctrl+A", "Select several rows"},
                {"Double click, Enter", "Show its function in Source"},
                {"Ctrl+C", "Copy the selected rows"},
                {"Right click", "Filter by a value; on the header, choose columns"}},
});

} // namespace

SamplesTab::SamplesTab(Session& session, QWidget* parent)
    : QWidget(parent),
      session_(session),
      list_(session),
      summary_(new ElidedLabel),
      columns_(new QMenu(this)),
      save_(new QToolButton) {
    auto* scrollBar = new QScrollBar(Qt::Vertical);
    scrollBar->setAccessibleName(tr("Rows"));
    table_ = new SampleTableView(list_, *scrollBar);
    empty_ = new EmptyState(table_);
    setFocusProxy(table_);

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(createControls(), 0, 0, 1, 2);
    layout->addWidget(table_, 1, 0);
    layout->addWidget(scrollBar, 1, 1);

    addTableActions();
    connect(table_, &SampleTableView::sampleActivated, this, &SamplesTab::showSourceOf);
    connect(&list_, &SampleList::copied, this,
            [](const QString& text) { QGuiApplication::clipboard()->setText(text); });
    for (const auto signal : {&SampleList::currentRowFound, &SampleList::savingChanged}) {
        connect(&list_, signal, this, &SamplesTab::showState);
    }
    connect(&list_, &SessionModel::updated, this, &SamplesTab::showState);
    activateWhileShown(list_, *this);
    showState();
}

QLayout* SamplesTab::createControls() {
    auto* columns = new QToolButton;
    columns->setObjectName("columns");
    columns->setText(tr("Columns "));
    columns->setPopupMode(QToolButton::InstantPopup);
    columns->setMenu(columns_);

    connect(columns_, &QMenu::aboutToShow, this, &SamplesTab::listColumns);
    connect(save_, &QToolButton::clicked, this, &SamplesTab::saveOrCancel);

    auto* row = new QHBoxLayout;
    row->setContentsMargins(8, 3, 6, 3);
    row->setSpacing(6);
    row->addWidget(summary_, 1);
    row->addWidget(columns);
    row->addWidget(save_);
    return row;
}

void SamplesTab::addTableActions() {
    const auto onSelectedRows = [this](void (SampleList::*run)(std::size_t, std::size_t)) {
        return [this, run] {
            if (const auto [begin, end] = table_->selectedRange(); begin < end) {
                (list_.*run)(begin, end);
            }
        };
    };
    table_->addAction(tr("&Copy"), QKeySequence::Copy, this, onSelectedRows(&SampleList::copyRows))
        ->setShortcutContext(Qt::WidgetShortcut);
    table_->addAction(tr("Select the &Time of These Rows"), this,
                      onSelectedRows(&SampleList::selectTimeOfRows));
    addCommandAction(*table_, session_, [this] { return list_.command(); });
    table_->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(table_, &QWidget::customContextMenuRequested, this, &SamplesTab::showContextMenu);

    QHeaderView* header = table_->horizontalHeader();
    header->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(header, &QWidget::customContextMenuRequested, this,
            [this, header](const QPoint& point) { columns_->popup(header->mapToGlobal(point)); });
}

void SamplesTab::listColumns() {
    emptyMenu(*columns_);
    columns_->addAction(tr("&Usual Columns"), &list_, &SampleList::resetColumns);
    columns_->addSeparator();
    const std::vector<Field> shown = list_.columns();
    addFieldActions(*columns_,
                    offeredFields(session_.trace().sampleRows(), session_.selection().event),
                    [&](const Field& field, QAction& action) {
                        action.setCheckable(true);
                        action.setChecked(std::ranges::contains(shown, field.name, &Field::name));
                        connect(&action, &QAction::triggered, this, [this, &field](bool isChecked) {
                            list_.setColumnShown(field.name, isChecked);
                        });
                    });
}

void SamplesTab::showContextMenu(const QPoint& point) {
    constexpr int kWidestCondition = 360;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const QModelIndex cell = table_->indexAt(point);
    const std::string filter = cell.isValid() ? table_->page().filterFor(cell) : "";
    if (!filter.empty()) {
        const QString shown = plainMenuText(
            fontMetrics().elidedText(toQString(filter), Qt::ElideMiddle, kWidestCondition));
        menu->addAction(tr("Keep &Only  %1").arg(shown), this,
                        [this, filter] { session_.addFilter(filter); });
        menu->addAction(tr("&Leave Out  %1").arg(shown), this,
                        [this, filter] { session_.addFilter("!(" + filter + ")"); });
        menu->addSeparator();
    }
    menu->addActions(table_->actions());
    menu->popup(table_->viewport()->mapToGlobal(point));
}

void SamplesTab::showState() {
    const SampleRows& rows = list_.rows();
    save_->setText(list_.isSaving() ? tr("Cancel Saving") : tr("Save as CSV…"));
    save_->setEnabled(rows.source != nullptr);
    if (!list_.error().isEmpty()) {
        empty_->setMessage(list_.error());
    } else if (!rows.source) {
        empty_->setMessage(tr("Waiting for names…"));
    } else {
        empty_->setMessage(rows.size() == 0 ? tr("The selection holds no samples.") : QString());
    }
    QString text = toQString(formatCount(rows.size(), "sample"));
    if (list_.currentRow()) {
        text = tr("Row %1 of %2").arg(toQString(formatCount(*list_.currentRow() + 1)), text);
    } else if (session_.currentSample()) {
        text += tr("; the one in the inspector is not among them");
    }
    summary_->setText(rows.source ? text : QString());
}

void SamplesTab::showSourceOf(SampleIndex sample) {
    const Profile& profile = session_.profile();
    if (const std::optional<FrameId> leaf = profile.trace->leafFrame(sample)) {
        session_.showSource(functionKey(profile, profile.names->functionOf[*leaf]));
    }
}

void SamplesTab::saveOrCancel() {
    if (list_.isSaving()) {
        list_.cancelSaving();
    } else if (const auto target =
                   askWhereToSave(window(), "samples.csv", tr("CSV files (*.csv)"))) {
        list_.saveAsCsv(*target);
    }
}

} // namespace perfscope
