// The Memory tab: what stands out, in words, above the charts and tables that show it.
#include "core/query/memory/memory_selection.h"
#include "ui/views/common/menu_command.h"
#include "ui/views/common/tab_type.h"
#include "ui/views/common/widgets.h"
#include "ui/views/memory/memory_charts.h"
#include "ui/views/memory/memory_pages.h"

#include <QHBoxLayout>
#include <QSplitter>
#include <QTabWidget>
#include <QToolButton>
#include <QVBoxLayout>

namespace perfscope {
namespace {

/// A sentence, and a button that filters to its samples. Hidden while there is none.
class FindingLine : public QWidget {
public:
    FindingLine(Session& session, const QString& name, bool acrossEvents,
                const std::function<void()>& reveal)
        : text_(new ElidedLabel) {
        auto* button = new QToolButton;
        button->setObjectName(name + "Button");
        button->setText(tr("Filter"));
        button->setAccessibleName(tr("Filter to the samples of this finding"));
        button->setToolTip(button->accessibleName());
        button->setFixedHeight(fontMetrics().height() + kPadding);
        text_->setObjectName(name);
        auto* row = new QHBoxLayout(this);
        row->setContentsMargins(kPadding, 1, kPadding, 1);
        row->addWidget(button);
        row->addWidget(text_, 1);
        connect(button, &QToolButton::clicked, this, [this, &session, acrossEvents, reveal] {
            narrowToAccesses(session, filter_, acrossEvents);
            reveal();
        });
        hide();
    }

    void setFinding(const std::optional<Finding>& finding) {
        setVisible(finding.has_value());
        if (finding) {
            text_->setText(toQString(finding->text));
            filter_ = finding->filter;
        }
    }

private:
    static constexpr int kPadding = 4;

    ElidedLabel* text_;
    std::string filter_;
};

ContentionResult queryContention(const Scope& scope, const std::stop_token& stop) {
    ContentionResult result{scope.profile, findContention(scope.profile, scope.selection, stop)};
    result.finding = contentionFinding(scope.profile, result.contention);
    return result;
}

class MemoryTab : public QWidget {
public:
    MemoryTab(Session& session, QWidget* parent)
        : QWidget(parent),
          contention_(session, Change::Range | Change::Filter | Change::Names, queryContention),
          remoteMemory_(session, kSampleChanges | Change::Names, remoteMemoryFinding),
          pages_(new QTabWidget) {
        const MemoryFacts& facts = memoryTableOf(session.trace()).facts;
        pages_->setObjectName("memoryPages");
        pages_->setAccessibleName(tr("Memory tables"));
        pages_->setDocumentMode(true);
        if (facts.has(AccessTrait::kAccess)) {
            pages_->addTab(makeBreakdownPage(session), tr("Breakdown"));
        }
        if (facts.hasSnoop && facts.hasAddress) {
            contentionPage_ =
                pages_->addTab(makeContentionPage(contention_), tr("Contended lines"));
        }
        if (facts.has(AccessTrait::kAbort)) {
            pages_->addTab(makeAbortPage(session), tr("Transaction aborts"));
        }

        auto* charts = new MemoryCharts(session);
        QSplitter* splitter = splitBetween(Qt::Horizontal, {{charts, 1}, {pages_, 1}});
        charts->setHidden(charts->isEmpty());

        QVBoxLayout* column = tightColumn(this);
        addFindings(session, *column);
        column->addWidget(splitter, 1);
    }

private:
    void addFindings(Session& session, QVBoxLayout& column) {
        auto* sharing = new FindingLine(session, "sharingFinding", true,
                                        [this] { pages_->setCurrentIndex(contentionPage_); });
        auto* remote = new FindingLine(session, "remoteFinding", false,
                                       [this] { pages_->setCurrentIndex(0); });
        column.addWidget(sharing);
        column.addWidget(remote);
        connect(&contention_, &SessionModel::updated, this,
                [this, sharing] { sharing->setFinding(contention_.result().finding); });
        connect(&remoteMemory_, &SessionModel::updated, this,
                [this, remote] { remote->setFinding(remoteMemory_.result()); });
        activateWhileShown(contention_, *this);
        activateWhileShown(remoteMemory_, *this);
    }

    ContentionModel contention_;
    QueryModel<std::optional<Finding>> remoteMemory_;
    QTabWidget* pages_;
    int contentionPage_ = 0;
};

const Registration<TabType> kMemoryTab(
    {.rank = 60,
     .name = "memory",
     .title = "Memory",
     .isAvailable = [](const Trace& trace) { return trace.decoded.memory != nullptr; },
     .recordHint = "perf mem record, perf c2c record, or perf record -e page-faults -c 1 -d",
     .needs = NameDepth::Symbols,
     .create = createTab<MemoryTab>});

const Registration<ShortcutHelp> kChartShortcuts(
    {.rank = 60,
     .view = "Charts",
     .entries = {
         {"Arrow keys, Enter", "Move over the bars or cells, and click one"},
         {"Drag, or Shift+arrows and Enter", "Select values of a histogram, or zoom a heat map"},
         {"Ctrl+wheel", "Zoom a heat map at the pointer; with Shift only vertically"},
         {"W, S", "Zoom a heat map in time; with Shift vertically"},
         {"A, D, wheel", "Pan a zoomed heat map"},
         {"F, right click", "Show the whole heat map"}}});

} // namespace
} // namespace perfscope
