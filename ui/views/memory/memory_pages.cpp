#include "ui/views/memory/memory_pages.h"

#include "core/query/memory/memory_selection.h"
#include "ui/views/common/widgets.h"
#include "ui/views/memory/memory_charts.h"

#include <QComboBox>
#include <QEvent>
#include <QVBoxLayout>

namespace perfscope {
namespace {

constexpr int kPageSpacing = 2;

QVBoxLayout* tightColumn(QWidget* page) {
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins({});
    column->setSpacing(kPageSpacing);
    return column;
}

} // namespace

BreakdownPage::BreakdownPage(Session& session)
    : model_(session, kSampleChanges | Change::Names, {}),
      grouping_(new QComboBox),
      remark_(new ElidedLabel),
      view_(new LinkedView(session, tr("Memory breakdown"))) {
    using enum AccessGrouping;
    for (const auto& [grouping, title] : {std::pair{Level, tr("Level")},
                                          {Function, tr("Function")},
                                          {Variable, tr("Data symbol")},
                                          {Page, tr("Page")},
                                          {MemoryNode, tr("NUMA node of the memory")},
                                          {CpuNode, tr("NUMA node of the CPU")}}) {
        if (canGroupBy(session.trace(), grouping)) {
            grouping_->addItem(title, static_cast<int>(grouping));
        }
    }
    grouping_->setObjectName("memoryGrouping");
    auto* label = new QLabel(tr("Group &by"));
    label->setBuddy(grouping_);
    auto* header = new QHBoxLayout;
    header->setContentsMargins(2 * kPageSpacing, kPageSpacing, 0, 0);
    header->setSpacing(3 * kPageSpacing);
    header->addWidget(label);
    header->addWidget(grouping_);
    header->addWidget(remark_, 1);
    QVBoxLayout* column = tightColumn(this);
    column->addLayout(header);
    column->addWidget(view_);

    connect(grouping_, &QComboBox::currentIndexChanged, this, &BreakdownPage::request);
    connect(&model_, &SessionModel::updated, this, &BreakdownPage::showTable);
    request();
    activateWhileShown(model_, *this);
}

void BreakdownPage::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange && !model_.isPending()) {
        showTable();
    }
    QWidget::changeEvent(event);
}

void BreakdownPage::request() {
    model_.setWork([grouping = static_cast<AccessGrouping>(grouping_->currentData().toInt()),
                    title = grouping_->currentText()](const Snapshot& snapshot,
                                                      const std::stop_token& stop) {
        return breakdownTable(
            groupAccesses(snapshot.profile, *memorySamples(snapshot, stop), grouping, stop), title);
    });
}

void BreakdownPage::showTable() {
    LinkedTable linked = model_.result();
    if (static_cast<AccessGrouping>(grouping_->currentData().toInt()) == AccessGrouping::Level) {
        const MemoryTable& memory = memoryTableOf(model_.session().trace());
        for (std::size_t row = 0; row < linked.links.size(); ++row) {
            linked.table.rows[row].front().swatch =
                colorOfLevel(memory.level[linked.links[row].example]);
        }
    }
    remark_->setText(linked.remark);
    view_->setLinkedTable(std::move(linked),
                          model_.errorOr(tr("The selection has no memory accesses.")));
}

ContentionPage::ContentionPage(ContentionModel& model)
    : model_(model),
      lines_(new LinkedView(model.session(), tr("Contended cache lines"), true)),
      caption_(new ElidedLabel),
      accesses_(new LinkedView(model.session(), tr("Accesses to the cache line"), true)) {
    QVBoxLayout* column = tightColumn(this);
    column->addWidget(lines_, 1);
    column->addWidget(caption_);
    column->addWidget(accesses_, 1);
    connect(&model_, &SessionModel::updated, this, &ContentionPage::showLines);
    connect(lines_, &ResultView::rowChosen, this, &ContentionPage::showAccesses);
}

void ContentionPage::showLines() {
    const ContentionTables& tables = model_.result();
    lines_->setLinkedTable(
        tables.lines,
        model_.errorOr(tr("No selected load found its line in another core's cache.")));
    caption_->setVisible(!tables.accesses.empty());
    accesses_->setVisible(!tables.accesses.empty());
    if (!tables.accesses.empty()) {
        lines_->setCurrentRow(0);
        showAccesses(0);
    }
}

void ContentionPage::showAccesses(std::size_t line) {
    const ContentionTables& tables = model_.result();
    const QString address = toQString(tables.lines.table.rows[line].back().text);
    const QString remark =
        tables.lines.remark.isEmpty() ? QString() : tr("%1 lines. ").arg(tables.lines.remark);
    caption_->setText(remark + tr("Who touches the line at %1:").arg(address));
    accesses_->setLinkedTable(tables.accesses[line], {});
}

AbortPage::AbortPage(Session& session)
    : LinkedView(session, tr("Transaction aborts")),
      model_(session, kSampleChanges | Change::Names,
             [](const Snapshot& snapshot, const std::stop_token& stop) {
                 return abortTable(
                     groupAborts(snapshot.profile, *memorySamples(snapshot, stop), stop));
             }) {
    connect(&model_, &SessionModel::updated, this, [this] {
        setLinkedTable(model_.result(),
                       model_.errorOr(tr("No selected sample has an aborted transaction.")));
    });
    activateWhileShown(model_, *this);
}

} // namespace perfscope
