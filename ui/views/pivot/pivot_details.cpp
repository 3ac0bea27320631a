#include "ui/views/pivot/pivot_details.h"

#include "core/base/text.h"
#include "ui/models/navigation.h"
#include "ui/views/calls/call_controls.h"
#include "ui/views/common/field_menu.h"

#include <QComboBox>
#include <QSignalBlocker>
#include <QStackedWidget>
#include <QTabBar>

#include <fmt/ranges.h>

namespace perfscope {
namespace {

constexpr std::size_t kMostListedRows = 1000;
enum Page { HistogramPage, RowsPage };

} // namespace

PivotDetails::PivotDetails(Session& session)
    : session_(session),
      distribution_(session, {}, {}),
      rows_(session, {}, {}),
      pageBar_(new QTabBar),
      pages_(new QStackedWidget),
      field_(new QComboBox),
      caption_(new ElidedLabel),
      list_(new ResultView(session, tr("Rows of the group"))) {
    pageBar_->setObjectName("pivotPages");
    pageBar_->setAccessibleName(tr("Details of the group"));
    pageBar_->setDrawBase(false);
    pageBar_->addTab(tr("Histogram"));
    pageBar_->addTab(tr("Rows"));
    field_->setObjectName("pivotField");
    field_->setAccessibleName(tr("The field of the histogram"));
    field_->setToolTip(tr("The field of the histogram, by which the rows are listed too"));
    field_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    caption_->setObjectName("pivotCaption");
    pages_->addWidget(new QWidget);
    pages_->addWidget(list_);
    tightColumn(pages_->widget(HistogramPage));

    QHBoxLayout* top = controlRow();
    top->addWidget(pageBar_);
    top->addWidget(field_);
    top->addWidget(caption_, 1);
    QVBoxLayout* column = tightColumn(this);
    column->addLayout(top);
    column->addWidget(pages_, 1);

    connect(pageBar_, &QTabBar::currentChanged, pages_, &QStackedWidget::setCurrentIndex);
    connect(field_, &QComboBox::currentIndexChanged, this, [this] {
        values_.reset();
        request();
    });
    connect(&distribution_, &SessionModel::updated, this, &PivotDetails::showDistribution);
    connect(&rows_, &SessionModel::updated, this, [this] {
        list_->setTable(rows_.result(), rows_.errorOr(tr("The group has no rows.")));
        caption_->setText(toQString(joinSentences(
            group_.label + (values_ ? ", in the chosen bars." : "."), rows_.result().remark)));
    });
    connect(list_, &ResultView::rowChosen, this,
            [this](std::size_t row) { revealPlace(session_, list_->linkOf(row)); });
    list_->setCommand([this] {
        TableCommand command = TableCommand::plain({table_->holdsSamples() ? "samples" : "spans"});
        command.selection = session_.scope().narrowed(conditionOfRows(), group_.event).selection;
        command.add("--table", table_->holdsSamples() || table_->name() == kSpansTable
                                   ? ""
                                   : std::string(table_->name()));
        return command.add("--fields", fmt::to_string(fmt::join(listedFields(), ",")))
            .add("--order", field_->currentText().toStdString())
            .add("--limit", std::to_string(kMostListedRows));
    });
}

void PivotDetails::showGroup(const Table& table, const PivotGroup& group) {
    const bool isFirst = table_ == nullptr;
    table_ = &table;
    group_ = group;
    values_.reset();
    listFields();
    request();
    if (isFirst) {
        activateWhileShown(distribution_, *pages_->widget(HistogramPage));
        activateWhileShown(rows_, *list_);
    }
}

void PivotDetails::showRows() {
    pageBar_->setCurrentIndex(RowsPage);
    list_->setFocus();
}

/// Keeps the choice where it still applies.
void PivotDetails::listFields() {
    const QSignalBlocker quiet(field_);
    const QString chosen = field_->currentText();
    field_->clear();
    for (const Field* field : offeredFields(*table_, group_.event)) {
        if (!field->isText() && field->type != FieldType::Hex && field->unit != Unit::Timestamp) {
            field_->addItem(toQString(field->name));
        }
    }
    const std::string weight = findWeighting(session_.trace(), session_.selection().weight).field;
    for (const QString& name : {QString("period"), QString("mem.latency"), QString("dtl.steal_ns"),
                                toQString(weight == "period" ? "" : weight), QString("duration"),
                                chosen == "period" ? QString() : chosen}) {
        field_->setCurrentText(name);
    }
}

std::vector<std::string> PivotDetails::listedFields() const {
    std::vector<std::string> names{field_->currentText().toStdString()};
    for (const char* name : {"name", "thread", "sym", "time", "cpu"}) {
        const Field* field = table_->fields().find(name);
        if (field != nullptr && field->exists() && name != names.front() &&
            (table_->holdsSamples() || field->isOfSpans)) {
            names.emplace_back(name);
        }
    }
    return names;
}

std::string PivotDetails::conditionOfRows() const {
    return bothFilters(group_.condition,
                       values_ ? rangeFilter(field_->currentText().toStdString(), *values_) : "");
}

void PivotDetails::request() {
    const std::vector<std::string> names = listedFields();
    distribution_.setWork([&table = *table_, group = group_, name = names.front()](
                              const Scope& whole, const std::stop_token& stop) {
        const Scope scope = whole.narrowed(group.condition, group.event);
        return distributionOf(sourceOf(scope, table, scope.selection, {}, stop),
                              withoutOpenSpans(table, table.fields().require(name)), 1, stop);
    });
    rows_.setWork([&table = *table_, condition = conditionOfRows(), event = group_.event, names](
                      const Scope& scope, const std::stop_token& stop) {
        std::vector<Field> fields(names.size());
        std::ranges::transform(names, fields.begin(), [&](const std::string& name) {
            return table.fields().require(name);
        });
        return forShowing(listSelection(scope.narrowed(condition, event), table, fields, stop),
                          {.orderedBy = names.front(), .mostRows = kMostListedRows});
    });
}

void PivotDetails::showDistribution() {
    const Field field = table_->fields().require(field_->currentText().toStdString());
    const bool isPeriod = field.name == "period" && group_.event;
    const Unit unit = isPeriod ? session_.trace().events[*group_.event].periodUnit : field.unit;
    delete histogram_;
    histogram_ = new HistogramChart(toQString(field.name), unit == Unit::None ? Unit::Count : unit,
                                    table_->holdsSamples() ? tr("Samples") : tr("Spans"));
    pages_->widget(HistogramPage)->layout()->addWidget(histogram_);
    histogram_->setObjectName("pivotHistogram");
    histogram_->setEmptyText(distribution_.errorOr(tr("No row of the group has this field.")));
    const Distribution& found = distribution_.result();
    histogram_->setData(found.histogram, found.summary);

    connect(histogram_, &HistogramChart::rangeSelected, this, [this](ValueRange values) {
        values_ = values;
        request();
        showRows();
    });
    caption_->setText(toQString(joinSentences(
        group_.label,
        found.negativeCount == 0
            ? ""
            : "(without " + formatCount(found.negativeCount, "negative value") + ")")));
}

} // namespace perfscope
