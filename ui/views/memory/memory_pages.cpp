#include "ui/views/memory/memory_pages.h"

#include "core/base/text.h"
#include "core/query/memory/access_tables.h"
#include "core/query/memory/contention_tables.h"
#include "core/query/memory/memory_selection.h"
#include "ui/models/navigation.h"
#include "ui/views/calls/call_controls.h"
#include "ui/views/common/named_view.h"
#include "ui/views/common/widgets.h"

#include <QComboBox>

namespace perfscope {
namespace {

constexpr Changes kAccessChanges = kSampleChanges | Change::Names;

/// `acrossEvents` says that the rows count the samples of every event.
void linkToSamples(ResultView& view, Session& session, bool acrossEvents) {
    const auto narrow = [&view, &session, acrossEvents] {
        if (const std::optional<std::size_t> row = view.currentRow()) {
            narrowToAccesses(session, view.linkOf(*row).filter, acrossEvents);
        }
    };
    QObject::connect(&view, &ResultView::rowChosen, &view, [&view, &session](std::size_t row) {
        choosePlace(session, view.linkOf(row));
    });
    QObject::connect(&view, &ResultView::rowActivated, &view, narrow);
    view.addAction(QObject::tr("&Filter to These Samples"), &view, narrow);
}

} // namespace

void narrowToAccesses(Session& session, const std::string& filter, bool acrossEvents) {
    session.narrow(filter, acrossEvents
                               ? std::nullopt
                               : memorySelection(session.trace(), session.selection()).event);
}

QWidget* makeBreakdownPage(Session& session) {
    auto* view =
        new NamedView(session, QObject::tr("Memory breakdown"), "accesses",
                      QObject::tr("The selection has no memory accesses."), kAccessChanges);
    linkToSamples(*view, session, false);
    auto* grouping = new QComboBox;
    grouping->setObjectName("memoryGrouping");
    for (const AccessGrouping& each : accessGroupings(session.trace())) {
        grouping->addItem(each.title, toQString(each.name));
    }
    QObject::connect(grouping, &QComboBox::currentIndexChanged, view, [view, grouping] {
        view->setSubject(grouping->currentData().toString().toStdString());
    });
    auto* remark = new ElidedLabel;
    QObject::connect(view, &NamedView::tableShown, remark,
                     [view, remark] { remark->setText(toQString(view->table().remark)); });

    auto* label = new QLabel(QObject::tr("Group &by"));
    label->setBuddy(grouping);
    QHBoxLayout* header = controlRow();
    header->addWidget(label);
    header->addWidget(grouping);
    header->addWidget(remark, 1);
    auto* page = new QWidget;
    QVBoxLayout* column = tightColumn(page);
    column->addLayout(header);
    column->addWidget(view);
    return page;
}

QWidget* makeContentionPage(ContentionModel& model) {
    Session& session = model.session();
    auto* lines = new ResultView(session, QObject::tr("Contended cache lines"));
    auto* caption = new ElidedLabel;
    auto* accesses = new ResultView(session, QObject::tr("Accesses to the cache line"));
    linkToSamples(*lines, session, true);
    linkToSamples(*accesses, session, true);
    lines->setCommand([] { return TableCommand::plain({"report", "--show", "contended-lines"}); });
    accesses->setCommand([lines] {
        return TableCommand::plain({"report", "--show", "line-accesses", "--of",
                                    std::to_string(lines->currentRow().value_or(0) + 1)});
    });

    const auto showAccesses = [&model, lines, caption, accesses](std::size_t line) {
        const ResultTable& table = lines->table();
        caption->setText(toQString(joinSentences(
            table.remark,
            "Who touches the line at " + table.columns.back().displayAt(table.rowAt(line)) + ":")));
        accesses->setTable(
            accessesToLine(model.result().profile, model.result().contention.listed[line]));
    };
    QObject::connect(lines, &ResultView::rowChosen, lines, showAccesses);
    QObject::connect(&model, &SessionModel::updated, lines, [=, &model] {
        const ContentionResult& result = model.result();
        const bool hasLines = !result.contention.listed.empty();
        lines->setTable(
            hasLines ? contendedLines(result.profile, result.contention) : ResultTable(),
            model.errorOr(QObject::tr("No selected load found its line in another core's cache.")));
        caption->setVisible(hasLines);
        accesses->setVisible(hasLines);
        if (hasLines) {
            lines->setCurrentRow(0);
            showAccesses(0);
        }
    });

    auto* page = new QWidget;
    QVBoxLayout* column = tightColumn(page);
    column->setSpacing(2);
    column->addWidget(lines, 1);
    column->addWidget(caption);
    column->addWidget(accesses, 1);
    return page;
}

QWidget* makeAbortPage(Session& session) {
    auto* view = new NamedView(session, QObject::tr("Transaction aborts"), "aborts",
                               QObject::tr("No selected sample has an aborted transaction."),
                               kAccessChanges);
    linkToSamples(*view, session, false);
    return view;
}

} // namespace perfscope
