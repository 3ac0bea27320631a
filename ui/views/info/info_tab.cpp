#include "ui/views/info/info_tab.h"

#include "core/base/text.h"
#include "core/query/describe.h"
#include "core/symbols/files/distribution.h"
#include "ui/views/common/details_view.h"
#include "ui/views/common/result_view.h"
#include "ui/views/common/tab_type.h"
#include "ui/views/common/table_tools.h"
#include "ui/views/common/theme.h"
#include "ui/views/common/widgets.h"
#include "ui/views/info/symbol_dialog.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QFileDialog>
#include <QFrame>
#include <QHBoxLayout>
#include <QListWidgetItem>
#include <QSizePolicy>

#include <array>

namespace perfscope {
namespace {

const Registration<TabType> kInfoTab({
    .rank = 80,
    .name = "info",
    .title = "Info",
    .create = createTab<InfoTab>,
});

/// By Severity.
constexpr std::array kSeverityWords = {"Note: ", "Warning: ", "Damage: "};

DetailSection absentViews(const Trace& trace) {
    DetailSection section{"Views that need another recording"};
    for (const TabType& type : Registration<TabType>::all()) {
        if (!type.appliesTo(trace)) {
            section.rows.push_back({type.title, type.recordHint});
        }
    }
    return section;
}

BinaryId binaryAt(const ResultTable& binaries, std::size_t row) {
    return static_cast<BinaryId>(*binaries.linkAt(row).keys.front());
}

TraceInfo queryInfo(const Scope& now, const std::stop_token& stop) {
    TraceInfo info{now.profile, describeTrace(now.profile), allNotices(now.profile),
                   describeBinaries(now.profile, stop)};
    info.explanations = info.binaries.columns.back();
    info.binaries.columns.pop_back();
    return info;
}

QWidget* paneWithFooter(QWidget* body, QLabel* note, const QList<QWidget*>& controls) {
    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(6, 3, 6, 3);
    footer->setSpacing(6);
    for (QWidget* control : controls) {
        control->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
        control->setMinimumHeight(QPushButton("M").sizeHint().height());
        footer->addWidget(control);
    }
    footer->addStretch(1);
    auto* pane = new QWidget;
    QVBoxLayout* layout = tightColumn(pane);
    layout->addWidget(body, 1);
    layout->addWidget(note);
    layout->addLayout(footer);
    return pane;
}

} // namespace

InfoTab::InfoTab(Session& session, QWidget* parent)
    : QSplitter(parent),
      session_(session),
      model_(session, {}, queryInfo),
      facts_(new DetailsView(session, tr("Facts"))),
      failure_(new EmptyState(facts_)),
      notices_(new QListWidget),
      binaries_(new ResultView(session, tr("Binaries"))),
      chosenBinary_(plainLabel()),
      locate_(new QPushButton(tr("Locate…"))),
      download_(new QPushButton(tr("Download Symbols"))) {
    addWidget(createFactsPane());
    addWidget(createBinariesPane());
    setSizes({width(), width()});
    setFocusProxy(facts_);
    // Not through the model, which would keep the facts waiting for the names.
    session.onChange(Change::Names, this, [this] { model_.setWork(queryInfo); });
    addCommandAction(*facts_, session,
                     [] { return TableCommand{{"info"}, false, false, false, Selection()}; });
    binaries_->setCommand([] {
        return TableCommand{
            {"report", "--show", "binaries", "--fields", "Binary,Self,In stack,Symbols,Named"},
            false,
            false,
            false,
            Selection()};
    });
    connect(&model_, &SessionModel::updated, this, &InfoTab::showInfo);
    activateWhileShown(model_, *this);
}

QWidget* InfoTab::createFactsPane() {
    auto* recordedHere = new QCheckBox(tr("Recorded on this machine"));
    recordedHere->setObjectName("recordedHere");
    recordedHere->setToolTip(
        tr("Where the trace lacks its cpuid or PMU names, assume this machine's.\n"
           "The trace is read again, which a pipe cannot be."));
    recordedHere->setChecked(session_.source()->options().recordedHere);
    recordedHere->setEnabled(session_.canReload());
    // Reloading destroys this tab, so it must not happen inside the box's own signal.
    const auto reload = [&session = session_](bool isChecked) {
        if (session.hasTrace()) {
            session.reload({session.source()->options().symbols, isChecked});
        }
    };
    connect(recordedHere, &QCheckBox::toggled, &session_, reload, Qt::QueuedConnection);
    return paneWithFooter(facts_, facts_->createRowLabel(), {recordedHere});
}

QWidget* InfoTab::createBinariesPane() {
    notices_->setObjectName(tr("Notices"));
    notices_->setAccessibleName(tr("Notices"));
    notices_->setFrameShape(QFrame::NoFrame);
    notices_->setWordWrap(true);
    notices_->setSpacing(2);
    notices_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    notices_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* column = new QSplitter(Qt::Vertical);
    column->addWidget(notices_);
    chosenBinary_->setWordWrap(true);
    chosenBinary_->setMargin(6);
    chosenBinary_->setMinimumWidth(1);
    chosenBinary_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    column->addWidget(binaries_);
    column->setSizes({height(), 2 * height()});

    locate_->setObjectName("locate");
    locate_->setToolTip(tr("Point out the file that the chosen binary was"));
    locate_->setEnabled(false);
    auto* settings = new QPushButton(tr("Symbol Settings…"));
    connect(settings, &QPushButton::clicked, this,
            [this] { editSymbolSettings(session_, window()); });
    connect(locate_, &QPushButton::clicked, this, &InfoTab::locateBinary);
    connect(binaries_, &ResultView::rowActivated, this, &InfoTab::locateBinary);
    connect(binaries_, &ResultView::rowChosen, this, &InfoTab::showChosenBinary);
    const std::string servers = distributionDebuginfod();
    download_->setObjectName("download");
    download_->setToolTip(plainToolTip(tr("Ask %1 for the debug files that are missing.\nThe "
                                          "server learns the build ids of those binaries.")
                                           .arg(toQString(servers))));
    download_->setProperty("servers", toQString(servers));
    connect(download_, &QPushButton::clicked, this, [this] {
        SymbolOptions symbols = session_.source()->options().symbols;
        symbols.debuginfodUrls = download_->property("servers").toString().toStdString();
        session_.setSymbolOptions(symbols);
        download_->setEnabled(false);
    });
    QWidget* pane = paneWithFooter(column, chosenBinary_, {locate_, download_, settings});
    download_->hide();
    return pane;
}

void InfoTab::showInfo() {
    failure_->setMessage(model_.error());
    if (!model_.error().isEmpty()) {
        return;
    }
    std::vector<DetailSection> sections = model_.result().sections;
    sections.insert(sections.begin() + (sections.empty() ? 0 : 1), absentViews(session_.trace()));
    facts_->setSections(std::move(sections));
    showNotices();
    showBinaries();
}

void InfoTab::showNotices() {
    notices_->clear();
    for (const Notice& notice : model_.result().notices) {
        auto* item = new QListWidgetItem(
            toQString(kSeverityWords[perfscope::indexOf(notice.severity)] + notice.describe()),
            notices_);
        if (notice.severity == Severity::Damage) {
            item->setForeground(theme().bad);
        }
    }
    notices_->setVisible(notices_->count() > 0);
}

void InfoTab::showBinaries() {
    const std::optional<std::size_t> chosen = binaries_->currentRow();
    binaries_->setTable(model_.result().binaries, tr("No sample lies in a known binary."));
    binaries_->setCurrentRow(chosen.value_or(0));
    const bool lacksNames = std::ranges::any_of(
        model_.result().profile.names->binaries, [](const BinaryReport& report) {
            return report.isStripped || report.status == SymbolStatus::Missing ||
                   report.status == SymbolStatus::Mismatched;
        });
    download_->setVisible(lacksNames && !download_->property("servers").toString().isEmpty());
    download_->setEnabled(true);
    showChosenBinary();
}

void InfoTab::showChosenBinary() {
    const std::optional<std::size_t> row = binaries_->currentRow();
    locate_->setEnabled(locatableBinary() != nullptr);
    chosenBinary_->setVisible(row.has_value());
    if (row) {
        const BinaryId id = binaryAt(binaries_->table(), *row);
        const Binary& binary = session_.trace().spaces.binaries[id];
        const std::string buildId = binary.buildId.empty() ? "unknown" : binary.buildId;
        chosenBinary_->setText(tr("%1, build id %2\n%3")
                                   .arg(toQString(binary.path), toQString(buildId),
                                        toQString(model_.result().explanations.displayAt(
                                            binaries_->table().rowAt(*row)))));
    }
}

const Binary* InfoTab::locatableBinary() const {
    const std::optional<std::size_t> row = binaries_->currentRow();
    if (!row) {
        return nullptr;
    }
    const Binary& binary = session_.trace().spaces.binaries[binaryAt(binaries_->table(), *row)];
    const bool hasFile =
        binary.kind != BinaryKind::Foreign && binary.kind != BinaryKind::KernelSymbol;
    return hasFile ? &binary : nullptr;
}

void InfoTab::locateBinary() {
    const Binary* binary = locatableBinary();
    if (binary == nullptr) {
        return;
    }
    if (binary->kind == BinaryKind::Kernel) {
        editSymbolSettings(session_, window());
        return;
    }
    auto* dialog = new QFileDialog(this, tr("Locate %1").arg(toQString(binary->path)));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, [this, binary](const QString& file) {
        SymbolOptions symbols = session_.source()->options().symbols;
        symbols.located[binary->path] = toPath(file);
        session_.setSymbolOptions(symbols);
    });
    dialog->open();
}

} // namespace perfscope
