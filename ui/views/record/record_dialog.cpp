#include "ui/views/record/record_dialog.h"

#include "ui/models/settings.h"
#include "ui/views/common/menu_command.h"
#include "ui/views/common/theme.h"
#include "ui/views/common/widgets.h"

#include <QClipboard>
#include <QDialogButtonBox>
#include <QEvent>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QScrollBar>

namespace perfscope {
namespace {

const Registration<MenuCommand> kRecordCommand({
    .rank = 50,
    .menu = Menu::File,
    .text = "&Record…",
    .shortcut = "Ctrl+N",
    .needsTrace = false,
    .onStartPage = true,
    .run =
        [](Session& session, QWidget* window) {
            auto* dialog = new RecordDialog(session, window);
            dialog->setAttribute(Qt::WA_DeleteOnClose);
            dialog->open();
        },
});

QPlainTextEdit* textPane(const QString& objectName, const QString& accessibleName, int lines) {
    auto* pane = new QPlainTextEdit;
    pane->setObjectName(objectName);
    pane->setAccessibleName(accessibleName);
    pane->setReadOnly(true);
    pane->setTabChangesFocus(true);
    pane->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    pane->setFixedHeight((lines + 1) * pane->fontMetrics().lineSpacing());
    return pane;
}

} // namespace

RecordDialog::RecordDialog(Session& session, QWidget* parent)
    : QDialog(parent),
      session_(session),
      setup_(session.activity()),
      form_(setup_, rememberedRecordChoices()),
      line_(textPane("recordLine", tr("The command that will run"), 7)),
      message_(plainLabel()),
      output_(textPane("recordOutput", tr("What perf and the command print"), 5)),
      copy_(new QPushButton(tr("Copy &Line"))),
      run_(new QPushButton),
      close_(new QPushButton(tr("Close"))) {
    setWindowTitle(tr("Record"));
    layOut();
    connect(&form_, &RecordForm::changed, this, [this] {
        problem_.clear();
        showPreview();
    });
    connect(&setup_, &RecordSetup::machineChanged, this, &RecordDialog::showPreview);
    connect(&recorder_, &Recorder::progressed, this, &RecordDialog::showProgress);
    connect(&recorder_, &Recorder::finished, this, &RecordDialog::takeOutcome);
    connect(run_, &QPushButton::clicked, this, &RecordDialog::startOrStop);
    connect(close_, &QPushButton::clicked, this, &RecordDialog::reject);
    connect(copy_, &QPushButton::clicked, this,
            [this] { QGuiApplication::clipboard()->setText(line_->toPlainText()); });
    setup_.inspectMachine();
    showPreview();
    form_.setFocus();
}

void RecordDialog::layOut() {
    constexpr int kWidthInLetters = 116;
    constexpr int kMessageLines = 3;
    message_->setObjectName("recordMessage");
    message_->setWordWrap(true);
    message_->setAlignment(Qt::AlignTop);
    message_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    message_->setMinimumHeight(kMessageLines * fontMetrics().lineSpacing());
    output_->setLineWrapMode(QPlainTextEdit::NoWrap);
    output_->hide();

    auto* buttons = new QDialogButtonBox;
    buttons->addButton(copy_, QDialogButtonBox::ResetRole);
    buttons->addButton(run_, QDialogButtonBox::AcceptRole);
    buttons->addButton(close_, QDialogButtonBox::RejectRole);
    run_->setObjectName("recordRun");
    run_->setDefault(true);
    copy_->setAutoDefault(false);
    close_->setAutoDefault(false);

    auto* layout = new QVBoxLayout(this);
    for (QWidget* part :
         std::initializer_list<QWidget*>{&form_, line_, message_, output_, buttons}) {
        layout->addWidget(part);
    }
    resize(kWidthInLetters * fontMetrics().averageCharWidth(), sizeHint().height());
}

void RecordDialog::reject() {
    if (!recorder_.isRunning()) {
        QDialog::reject();
    } else if (!recorder_.isStopping()) {
        startOrStop();
    }
}

// The user may have left to install perf or to change perf_event_paranoid.
void RecordDialog::changeEvent(QEvent* event) {
    if (event->type() == QEvent::ActivationChange && isActiveWindow() && !recorder_.isRunning()) {
        setup_.inspectMachine();
    }
    QDialog::changeEvent(event);
}

void RecordDialog::showPreview() {
    if (recorder_.isRunning()) {
        return;
    }
    const RecordPreview preview = setup_.preview(form_.choices());
    form_.suggestFileName(fromPath(preview.job.output.filename()));
    line_->setPlainText(preview.line);
    run_->setText(tr("&Record"));
    run_->setEnabled(preview.obstacle.isEmpty());
    if (!problem_.isEmpty() || (!preview.obstacle.isEmpty() && !preview.isIncomplete)) {
        showMessage(problem_.isEmpty() ? preview.obstacle : problem_, Tone::Problem);
        return;
    }
    QStringList sentences{preview.obstacle};
    for (const std::string& remark : preview.job.plan.remarks) {
        sentences << toQString(remark);
    }
    showMessage(sentences.join(u' ').trimmed(), Tone::Plain);
}

void RecordDialog::showProgress() {
    run_->setText(recorder_.isStopping() ? tr("&Kill") : tr("&Stop"));
    showOutput();
    showMessage(recorder_.isStopping() ? tr("Waiting for perf and the command to finish…")
                                       : tr("Recording: %1").arg(recorder_.progress()),
                Tone::Plain);
}

void RecordDialog::showOutput() {
    const QString text = recorder_.output();
    output_->setVisible(!text.isEmpty());
    if (text != output_->toPlainText()) {
        output_->setPlainText(text);
        output_->verticalScrollBar()->triggerAction(QScrollBar::SliderToMaximum);
    }
}

void RecordDialog::showMessage(const QString& text, Tone tone) {
    QPalette colors = palette();
    if (tone == Tone::Problem) {
        colors.setColor(QPalette::WindowText, theme().bad);
    }
    message_->setPalette(colors);
    message_->setText(text);
    // Qt does not grow a window for text that wraps.
    layout()->activate();
    if (const int lacking = heightForWidth(width()) - height(); lacking > 0 && isVisible()) {
        setGeometry(geometry().adjusted(0, -lacking / 2, 0, lacking - lacking / 2));
    }
}

void RecordDialog::startOrStop() {
    // The second half of a double click must not kill what the first asked to finish.
    constexpr int kPauseBeforeKillMilliseconds = 2000;
    if (recorder_.isRunning()) {
        recorder_.stop();
        run_->setEnabled(false);
        QTimer::singleShot(kPauseBeforeKillMilliseconds, this, [this] {
            if (recorder_.isRunning()) {
                run_->setEnabled(true);
            }
        });
        showProgress();
        return;
    }
    problem_.clear();
    showPreview();
    if (!run_->isEnabled()) {
        return;
    }
    rememberRecordChoices(form_.choices());
    recorder_.start(setup_.preview(form_.choices()).job);
    if (recorder_.isRunning()) {
        run_->setFocus();
        form_.setEnabled(false);
        close_->setEnabled(false);
        showProgress();
    }
}

void RecordDialog::takeOutcome(const RecordOutcome& outcome) {
    if (!outcome.trace.empty()) {
        session_.open({.path = outcome.trace,
                       .options = {.symbols = defaultSymbols(), .recordedHere = true}});
    }
    if (outcome.problem.isEmpty()) {
        accept();
        return;
    }
    problem_ = outcome.problem;
    form_.setEnabled(true);
    close_->setEnabled(true);
    showOutput();
    showPreview();
}

} // namespace perfscope
