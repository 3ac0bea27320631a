#include "ui/views/record/record_form.h"

#include "core/base/text.h"
#include "core/symbols/layout.h"
#include "ui/views/common/widgets.h"

#include <QAbstractItemView>
#include <QFileDialog>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QItemSelectionModel>
#include <QPushButton>
#include <QRadioButton>

namespace perfscope {
namespace {

/// A widget that holds `parts` without a margin.
template <typename Layout>
QWidget* packed(std::initializer_list<QWidget*> parts) {
    auto* holder = new QWidget;
    auto* layout = new Layout(holder);
    layout->setContentsMargins({});
    for (QWidget* part : parts) {
        layout->addWidget(part);
    }
    return holder;
}

QPushButton* sideButton(const QString& text, const QString& purpose) {
    auto* button = new QPushButton(text);
    button->setAccessibleName(purpose);
    button->setAutoDefault(false);
    return button;
}

} // namespace

RecordForm::RecordForm(RecordSetup& setup, const RecordChoices& choices, QWidget* parent)
    : QWidget(parent), setup_(setup), rows_(new QFormLayout(this)) {
    rows_->setContentsMargins({});
    addTargetRows(choices);
    addPresetRows(choices);
    addFileRows(choices);
    showTarget();
    markPresets();
    setFocusProxy(command_);
    connect(&setup_, &RecordSetup::machineChanged, this, &RecordForm::markPresets);
}

RecordChoices RecordForm::choices() const {
    const QModelIndexList chosen = processes_->selectionModel()->selectedRows(RecordSetup::Pid);
    return {.preset = static_cast<RecordPreset>(presets_.checkedId()),
            .unwinding = static_cast<Unwinding>(unwinding_->currentIndex()),
            .target = static_cast<RecordTarget>(targets_.checkedId()),
            .command = command_->text(),
            .pid = chosen.isEmpty() ? 0 : chosen.front().data(Qt::UserRole).toInt(),
            .folder = folder_->text(),
            .fileName = fileName_->text(),
            .function = function_->text(),
            .functionFile = functionFile_->text()};
}

void RecordForm::addTargetRows(const RecordChoices& choices) {
    const auto option = [&](RecordTarget target, const QString& text) {
        auto* button = new QRadioButton(text);
        button->setChecked(target == choices.target);
        targets_.addButton(button, static_cast<int>(target));
        return button;
    };
    rows_->addRow(tr("Record:"), packed<QHBoxLayout>(
                                     {option(RecordTarget::Command, tr("A co&mmand")),
                                      option(RecordTarget::Process, tr("A running &process")),
                                      option(RecordTarget::WholeSystem, tr("The &whole system"))}));
    connect(&targets_, &QButtonGroup::idToggled, this, [this](int, bool isChecked) {
        if (isChecked) {
            showTarget();
            Q_EMIT changed();
        }
    });

    command_ = makeLineEdit("recordCommand", choices.command, tr("./program and its arguments"));
    commandRow_ = withBrowseButton(command_, tr("Choose the program"), [this] {
        const QString program = QFileDialog::getOpenFileName(this, tr("Program"), folder_->text());
        if (!program.isEmpty()) {
            command_->setText(toQString(shellQuoted(toPath(program).string())));
        }
    });
    addRow(tr("&Command:"), commandRow_, command_);
    processRow_ = makeProcessList();
    addRow(tr("Proc&ess:"), processRow_, processRow_->findChild<QLineEdit*>());
}

QWidget* RecordForm::makeProcessList() {
    foundProcesses_.setSourceModel(&setup_.processes());
    foundProcesses_.setFilterKeyColumn(-1);
    foundProcesses_.setFilterCaseSensitivity(Qt::CaseInsensitive);
    foundProcesses_.setSortRole(Qt::UserRole);

    QLineEdit* search = makeLineEdit("recordSearch", {}, tr("Search by name, PID or argument"));
    connect(search, &QLineEdit::textChanged, this, [this](const QString& text) {
        foundProcesses_.setFilterFixedString(text);
        // Qt would pass the selection of a row that vanishes on to its neighbour.
        processes_->setCurrentIndex(foundProcesses_.rowCount() == 1 ? foundProcesses_.index(0, 0)
                                                                    : QModelIndex());
    });
    QPushButton* refresh = sideButton(tr("Refresh"), tr("Refresh the processes"));
    connect(refresh, &QPushButton::clicked, &setup_, &RecordSetup::listProcesses);

    processes_ = new QTreeView;
    processes_->setObjectName("recordProcesses");
    processes_->setAccessibleName(tr("Running processes"));
    processes_->setModel(&foundProcesses_);
    // The dialog has to fit a screen of 768 pixels with perf's output below.
    constexpr int kProcessListLines = 9;
    processes_->setFixedHeight(kProcessListLines * fontMetrics().lineSpacing());
    processes_->setRootIsDecorated(false);
    processes_->setUniformRowHeights(true);
    processes_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    processes_->setSortingEnabled(true);
    processes_->sortByColumn(RecordSetup::CpuTime, Qt::DescendingOrder);
    processes_->header()->resizeSection(RecordSetup::Pid,
                                        fontMetrics().horizontalAdvance("00000000000"));
    processes_->header()->resizeSection(RecordSetup::Name,
                                        fontMetrics().horizontalAdvance("sixteen-letters-long"));
    connect(processes_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &RecordForm::changed);
    return packed<QVBoxLayout>({packed<QHBoxLayout>({search, refresh}), processes_});
}

void RecordForm::addPresetRows(const RecordChoices& choices) {
    QWidget* list = packed<QVBoxLayout>({});
    list->layout()->setSpacing(2);
    for (const PresetText& text : recordPresets()) {
        auto* button = new QRadioButton;
        button->setChecked(text.preset == choices.preset);
        presets_.addButton(button, static_cast<int>(text.preset));
        list->layout()->addWidget(button);
    }
    rows_->addRow(tr("Preset:"), list);
    connect(&presets_, &QButtonGroup::idToggled, this, &RecordForm::changed);

    function_ = makeLineEdit("recordFunction", choices.function, tr("Its name"));
    functionFile_ = makeLineEdit("recordFunctionFile", choices.functionFile,
                                 tr("Its library, unless it is in the program"));
    functionFile_->setAccessibleName(tr("The file that holds the function"));
    functionRow_ = packed<QHBoxLayout>({function_, functionFile_});
    addRow(tr("F&unction:"), functionRow_, function_);
    const auto showFunction = [this] {
        rows_->setRowVisible(functionRow_,
                             presets_.checkedId() == static_cast<int>(RecordPreset::Function));
    };
    connect(&presets_, &QButtonGroup::idToggled, this, showFunction);
    showFunction();

    unwinding_ = new QComboBox;
    unwinding_->addItems({tr("Frame pointers: cheap, for code built with -fno-omit-frame-pointer"),
                          tr("DWARF: for any build, but the trace is far larger")});
    unwinding_->setCurrentIndex(static_cast<int>(choices.unwinding));
    rows_->addRow(tr("S&tacks:"), unwinding_);
    connect(unwinding_, &QComboBox::currentIndexChanged, this, &RecordForm::changed);
}

void RecordForm::addFileRows(const RecordChoices& choices) {
    folder_ = makeLineEdit("recordFolder", choices.folder, {});
    folder_->setToolTip(tr("The command runs here, and the trace is saved here"));
    const auto browse = [this] {
        const QString folder =
            QFileDialog::getExistingDirectory(this, tr("Folder"), folder_->text());
        if (!folder.isEmpty()) {
            folder_->setText(folder);
        }
    };
    addRow(tr("&Folder:"), withBrowseButton(folder_, tr("Choose the folder"), browse), folder_);
    fileName_ = makeLineEdit("recordFile", choices.fileName, {});
    rows_->addRow(tr("Save &as:"), fileName_);
}

QLineEdit* RecordForm::makeLineEdit(const QString& name, const QString& text,
                                    const QString& placeholder) const {
    auto* edit = new QLineEdit(text);
    edit->setObjectName(name);
    edit->setPlaceholderText(placeholder);
    connect(edit, &QLineEdit::textChanged, this, &RecordForm::changed);
    return edit;
}

QWidget* RecordForm::withBrowseButton(QLineEdit* edit, const QString& purpose,
                                      const std::function<void()>& browse) {
    QPushButton* button = sideButton(tr("Browse…"), purpose);
    connect(button, &QPushButton::clicked, this, browse);
    return packed<QHBoxLayout>({edit, button});
}

void RecordForm::addRow(const QString& label, QWidget* field, QWidget* buddy) {
    QLabel* caption = plainLabel(label);
    caption->setBuddy(buddy);
    buddy->setAccessibleName(QString(label).remove(u'&').remove(u':'));
    rows_->addRow(caption, field);
}

void RecordForm::showTarget() {
    const auto target = static_cast<RecordTarget>(targets_.checkedId());
    rows_->setRowVisible(commandRow_, target == RecordTarget::Command);
    rows_->setRowVisible(processRow_, target == RecordTarget::Process);
    if (target == RecordTarget::Process) {
        setup_.listProcesses();
    }
}

// An unavailable preset can still be chosen, which shows why, and its line for another machine.
void RecordForm::markPresets() {
    for (const PresetText& text : recordPresets()) {
        presets_.button(static_cast<int>(text.preset))
            ->setText((setup_.isUnavailable(text.preset) ? tr("%1 (not available here): %2")
                                                         : tr("%1: %2"))
                          .arg(toQString(text.title), toQString(text.question)));
    }
}

} // namespace perfscope
