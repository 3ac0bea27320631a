#include "ui/views/source/source_tab.h"

#include "core/base/text.h"
#include "ui/views/common/menu_command.h"
#include "ui/views/common/tab_type.h"
#include "ui/views/common/table_tools.h"
#include "ui/views/common/widgets.h"
#include "ui/views/source/listing_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QCompleter>
#include <QFileDialog>
#include <QFocusEvent>
#include <QHBoxLayout>
#include <QLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QSizePolicy>
#include <QSplitter>
#include <QTimer>

#include <algorithm>

namespace perfscope {
namespace {

const Registration<TabType> kSourceTab({
    .rank = 30,
    .name = "source",
    .title = "Source",
    .isAvailable = [](const Trace& trace) { return !trace.stacks.frames.empty(); },
    .recordHint = "perf record, of a program that was built with -g",
    .needs = NameDepth::Symbols,
    .create = createTab<SourceTab>,
});

const Registration<ShortcutHelp> kSourceKeys({
    .rank = 30,
    .view = "Source",
    .entries = {{"H, Shift+H", "Go to the next, or the previous, hottest line or instruction"},
                {"Enter, double click", "Follow a jump or a call"}},
});

QComboBox* shrinkingComboBox(const QString& name, QWidget* parent) {
    constexpr int kFewestCharacters = 12;
    auto* box = new QComboBox(parent);
    box->setObjectName(name);
    box->setAccessibleName(name);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(kFewestCharacters);
    return box;
}

} // namespace

SourceTab::SourceTab(Session& session, QWidget* parent)
    : QWidget(parent),
      model_(session),
      functions_(shrinkingComboBox("Function", this)),
      files_(shrinkingComboBox("Source file", this)),
      note_(plainLabel({}, this)),
      locate_(new QPushButton("&Locate Source Folder…", this)),
      panes_(new QSplitter(this)),
      sourceView_(new ListingView(session, lines_, "Source lines", panes_)),
      codeView_(new ListingView(session, instructions_, "Disassembly", panes_)) {
    constexpr int kGap = 4;
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(kGap, kGap, kGap, 0);
    layout->setSpacing(kGap);
    layout->addLayout(makeToolRow());
    layout->addLayout(makeNoteRow());
    layout->addWidget(panes_, 1);
    panes_->setChildrenCollapsible(false);
    // The splitter scales these to its width.
    constexpr int kSourceWidth = 5500;
    constexpr int kCodeWidth = 4500;
    panes_->setSizes({kSourceWidth, kCodeWidth});
    empty_ = new EmptyState(this);
    empty_->setMessage("Reading the hottest function…");

    connect(&model_, &SessionModel::updated, this, &SourceTab::showResult);
    connect(sourceView_, &ListingView::rowChosen, this, &SourceTab::followLine);
    connect(codeView_, &ListingView::rowChosen, this, &SourceTab::followInstruction);
    connect(codeView_, &ListingView::activated, this,
            [this](const QModelIndex& index) { followBranch(index.row()); });
    for (const auto& [view, name] :
         {std::pair{sourceView_, "source"}, {codeView_, "disassembly"}}) {
        addCommandAction(*view, session, [this, name] {
            const SourceResult& result = model_.result();
            return TableCommand{{"report", "--show", name}, true, false, false}.add(
                "--of", result.entries.empty() ? "" : result.entries[result.shownEntry].key.label);
        });
    }
    activateWhileShown(model_, *this);
}

QLayout* SourceTab::makeToolRow() {
    functions_->setEditable(true);
    functions_->setInsertPolicy(QComboBox::NoInsert);
    // Typing replaces the name that is shown, and leaving without a choice brings it back.
    functions_->installEventFilter(this);
    functions_->setToolTip("Functions by their own share of the selection. Type to search.");
    functions_->completer()->setFilterMode(Qt::MatchContains);
    functions_->completer()->setCompletionMode(QCompleter::PopupCompletion);
    connect(functions_, &QComboBox::activated, this, [this](int entry) {
        model_.session().setCurrentFunction(model_.result().entries[entry].key);
        codeView_->setFocus();
    });
    connect(files_, &QComboBox::activated, this, [this](int entry) {
        showFile(files_->itemData(entry).toUInt());
        sourceView_->chooseByCost(1);
    });

    auto* scale = new QComboBox(this);
    scale->setObjectName("Cost scale");
    scale->setAccessibleName(scale->objectName());
    scale->addItems({"% of function", "% of selection", "Amounts"});
    connect(scale, &QComboBox::currentIndexChanged, this, [this](int entry) {
        lines_.setScale(static_cast<CostScale>(entry));
        instructions_.setScale(static_cast<CostScale>(entry));
        sourceView_->fitColumns();
        codeView_->fitColumns();
    });
    auto* next = new QPushButton("Next Hottest", this);
    next->setToolTip("Go to the next hottest line (H)");
    connect(next, &QPushButton::clicked, this,
            [this] { (sourceView_->isVisible() ? sourceView_ : codeView_)->chooseByCost(1); });

    auto* row = new QHBoxLayout;
    row->addWidget(functions_, 2);
    row->addWidget(files_, 1);
    row->addWidget(scale);
    row->addWidget(next);
    return row;
}

QLayout* SourceTab::makeNoteRow() {
    note_->setObjectName("Source note");
    locate_->setObjectName("Locate sources");
    note_->setWordWrap(true);
    note_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    connect(locate_, &QPushButton::clicked, this, &SourceTab::locateSources);
    auto* row = new QHBoxLayout;
    row->addWidget(note_, 1);
    row->addWidget(locate_);
    return row;
}

bool SourceTab::eventFilter(QObject* watched, QEvent* event) {
    const bool isFocusChange =
        event->type() == QEvent::FocusIn || event->type() == QEvent::FocusOut;
    if (isFocusChange && static_cast<QFocusEvent*>(event)->reason() != Qt::PopupFocusReason) {
        if (event->type() == QEvent::FocusIn) {
            // After the click that brought the focus has placed the cursor.
            QTimer::singleShot(0, functions_->lineEdit(), &QLineEdit::selectAll);
        } else {
            functions_->setEditText(functions_->itemText(functions_->currentIndex()));
            functions_->lineEdit()->setCursorPosition(0);
        }
    }
    return QWidget::eventFilter(watched, event);
}

void SourceTab::showResult() {
    const SourceResult& result = model_.result();
    const SourceLine keptLine = sourceView_->currentIndex().isValid()
                                    ? lineAt(sourceView_->currentIndex().row())
                                    : SourceLine();
    const int keptInstruction = codeView_->currentIndex().row();
    const auto before =
        std::exchange(shown_, model_.error().isEmpty() ? result.annotation : nullptr);
    instructions_.show(shown_, shown_ ? listInstructions(*shown_) : Listing{true});
    if (!shown_) {
        lines_.show(nullptr, {});
        functions_->clear();
        empty_->setMessage(model_.error().isEmpty() ? toQString(result.remark) : model_.error());
        return;
    }
    empty_->setMessage({});
    fillChoices();

    const auto subject =
        std::pair(model_.session().currentFunction(), result.entries[result.shownEntry].key);
    const bool keepsPlace = std::exchange(subject_, subject) == subject && before &&
                            before->files.size() == shown_->files.size() &&
                            before->instructions.size() == shown_->instructions.size();
    const SourceLine line = keepsPlace ? keptLine : shown_->hottestLine;
    showFile(line.file);
    if (line.line != 0) {
        sourceView_->pointAt(lines_.rowOf(line.line));
        instructions_.setLinkedRows(instructionsOf(line));
    }
    codeView_->pointAt(keepsPlace ? keptInstruction : static_cast<int>(shown_->hottestInstruction));
}

void SourceTab::fillChoices() {
    const SourceResult& result = model_.result();
    functions_->clear();
    files_->clear();
    QStringList titles;
    for (const FunctionEntry& entry : result.entries) {
        titles.append(entry.title);
    }
    functions_->addItems(titles);
    functions_->setCurrentIndex(result.shownEntry);
    functions_->lineEdit()->setCursorPosition(0);
    for (std::uint32_t index = 0; index < shown_->files.size(); ++index) {
        const AnnotatedFile& file = shown_->files[index];
        const double share = fractionOf(file.cost.total, shown_->cost.total);
        files_->addItem(
            toQString(baseName(file.recordedPath)) + "   " + toQString(formatPercent(share)),
            index);
        files_->setItemData(files_->count() - 1, plainToolTip(toQString(file.recordedPath)),
                            Qt::ToolTipRole);
    }
    files_->setVisible(!shown_->files.empty());
    sourceView_->setVisible(!shown_->files.empty());
}

void SourceTab::showFile(std::uint32_t file) {
    file_ = file;
    lines_.show(shown_, file < shown_->files.size() ? listLines(shown_->files[file]) : Listing());
    files_->setCurrentIndex(files_->findData(file));
    showNote();
}

void SourceTab::showNote() {
    QStringList sentences{toQString(model_.result().remark), toQString(shown_->problem)};
    bool offersFolder = false;
    if (!shown_->files.empty()) {
        const AnnotatedFile& file = shown_->files[file_];
        offersFolder = file.text.path.empty() || file.isNewerThanBinary;
        if (offersFolder) {
            sentences.append(toQString(file.recordedPath) +
                             (file.text.path.empty()
                                  ? " was not found."
                                  : " is newer than the binary, so its lines may have moved."));
        }
        files_->setToolTip(plainToolTip(file.text.path.empty() ? toQString(file.recordedPath)
                                                               : fromPath(file.text.path)));
    }
    sentences.removeAll(QString());
    note_->setText(sentences.join(' '));
    note_->setVisible(!sentences.isEmpty());
    locate_->setVisible(offersFolder);
}

std::set<int> SourceTab::instructionsOf(SourceLine line) const {
    std::set<int> rows;
    for (int row = 0; row < instructions_.rowCount(); ++row) {
        if (std::ranges::any_of(shown_->instructions[row].lines, [&](SourceLine own) {
                return own.file == line.file && own.line == line.line;
            })) {
            rows.insert(rows.end(), row);
        }
    }
    return rows;
}

void SourceTab::followLine(int row) {
    const std::set<int> rows = instructionsOf(lineAt(row));
    const auto hottest = std::ranges::max_element(
        rows, {}, [&](int linked) { return shown_->instructions[linked].cost.total; });
    codeView_->pointAt(hottest == rows.end() ? -1 : *hottest);
    instructions_.setLinkedRows(rows);
}

void SourceTab::followInstruction(int row) {
    // Stay in the file that is shown if the instruction is, or was inlined, there.
    const std::vector<SourceLine>& places = shown_->instructions[row].lines;
    const auto place = std::ranges::max_element(
        places, {}, [&](SourceLine line) { return std::pair(line.line != 0, line.file == file_); });
    if (place->line == 0) {
        sourceView_->pointAt(-1);
        instructions_.setLinkedRows({});
        return;
    }
    if (place->file != file_) {
        showFile(place->file);
    }
    sourceView_->pointAt(lines_.rowOf(place->line));
    instructions_.setLinkedRows(instructionsOf(*place));
}

void SourceTab::followBranch(int row) {
    const AnnotatedInstruction& instruction = shown_->instructions[row];
    if (instruction.jumpsTo) {
        codeView_->pointAt(static_cast<int>(*instruction.jumpsTo));
        followInstruction(static_cast<int>(*instruction.jumpsTo));
    } else if (!instruction.callee.empty()) {
        // A stub stands for a function of any other binary.
        const std::size_t stub = instruction.callee.rfind("@plt");
        const SourceResult& result = model_.result();
        model_.session().setCurrentFunction(FunctionKey{
            instruction.callee.substr(0, stub),
            stub == std::string::npos ? result.entries[result.shownEntry].key.binary : ""});
    }
}

void SourceTab::locateSources() {
    auto* dialog = new QFileDialog(this, "Choose the Folder That Holds the Sources");
    dialog->setFileMode(QFileDialog::Directory);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QFileDialog::fileSelected, this,
            [this](const QString& folder) { model_.addSourceFolder(toPath(folder)); });
    dialog->open();
}

} // namespace perfscope
