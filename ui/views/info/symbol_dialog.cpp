#include "ui/views/info/symbol_dialog.h"

#include "ui/models/settings.h"
#include "ui/views/common/menu_command.h"
#include "ui/views/common/widgets.h"

#include <QCheckBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

#include <array>

namespace perfscope {
namespace {

struct SymbolPath {
    const char* option;
    const char* label;
    const char* explanation;
    bool isFolder;
    std::filesystem::path SymbolOptions::* member;
};

constexpr std::array<SymbolPath, 4> kSymbolPaths = {{
    {"symfs", "&Root folder", "A copy of the recorded machine's files", true,
     &SymbolOptions::symfs},
    {"buildid-dir", "&Build id cache", "In place of ~/.debug", true,
     &SymbolOptions::buildIdDirectory},
    {"kallsyms", "&kallsyms", "A copy of /proc/kallsyms from the same boot", false,
     &SymbolOptions::kallsyms},
    {"vmlinux", "&vmlinux", "The recorded kernel's image", false, &SymbolOptions::vmlinux},
}};

class SymbolDialog : public QDialog {
public:
    SymbolDialog(Session& session, QWidget* parent)
        : QDialog(parent),
          session_(session),
          symbols_(session.hasTrace() ? session.source()->options().symbols : defaultSymbols()),
          form_(new QFormLayout(this)),
          keepLocated_(new QCheckBox(
              tr("Keep the binaries &located in Info (%1)").arg(symbols_.located.size()))),
          asDefault_(new QCheckBox(tr("Use the two folders for &every trace"))),
          problem_(plainLabel()) {
        setWindowTitle(tr("Symbol Settings"));
        QLabel* introduction =
            plainLabel(tr("These files are taken on your word, unless a build id differs from the "
                          "recorded one."));
        introduction->setWordWrap(true);
        form_->addRow(introduction);
        for (const SymbolPath& path : kSymbolPaths) {
            addPathRow(path);
        }
        keepLocated_->setChecked(true);
        asDefault_->setChecked(!session.hasTrace());
        asDefault_->setEnabled(session.hasTrace());
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
        for (QWidget* row :
             std::initializer_list<QWidget*>{keepLocated_, asDefault_, problem_, buttons}) {
            form_->addRow(row);
        }
        form_->setRowVisible(keepLocated_, !symbols_.located.empty());
        connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    }

    void accept() override {
        for (const SymbolPath& path : kSymbolPaths) {
            const QFileInfo file(fromPath(symbols_.*path.member));
            if (!file.filePath().isEmpty() &&
                (!file.isReadable() || file.isDir() != path.isFolder)) {
                problem_->setText(
                    tr("⚠ %1 is not a %2 that can be read.")
                        .arg(file.filePath(), path.isFolder ? tr("folder") : tr("file")));
                return;
            }
        }
        if (!keepLocated_->isChecked()) {
            symbols_.located.clear();
        }
        if (asDefault_->isChecked()) {
            rememberDefaultSymbols(symbols_);
        }
        if (session_.hasTrace()) {
            session_.setSymbolOptions(symbols_);
        }
        QDialog::accept();
    }

private:
    void addPathRow(const SymbolPath& path) {
        constexpr int kPathCharacters = 62;
        auto* edit = new QLineEdit(fromPath(symbols_.*path.member));
        edit->setObjectName(path.option);
        edit->setPlaceholderText(tr("%1 (--%2)").arg(tr(path.explanation), path.option));
        edit->setClearButtonEnabled(true);
        edit->setMinimumWidth(fontMetrics().averageCharWidth() * kPathCharacters);
        auto* browse = new QPushButton(tr("Browse…"));
        browse->setAutoDefault(false);
        browse->setAccessibleName(tr("Browse for %1").arg(path.option));
        auto* row = new QWidget;
        auto* layout = new QHBoxLayout(row);
        layout->setContentsMargins({});
        layout->addWidget(edit, 1);
        layout->addWidget(browse);
        row->setFocusProxy(edit);
        row->setEnabled(path.isFolder || session_.hasTrace());
        form_->addRow(tr(path.label), row);
        edit->setAccessibleName(tr(path.label).remove(u'&'));

        connect(edit, &QLineEdit::textChanged, this,
                [this, &path](const QString& text) { symbols_.*path.member = toPath(text); });
        connect(browse, &QPushButton::clicked, this, [this, edit, &path] {
            const QString chosen = path.isFolder
                                       ? QFileDialog::getExistingDirectory(this, {}, edit->text())
                                       : QFileDialog::getOpenFileName(this, {}, edit->text());
            if (!chosen.isEmpty()) {
                edit->setText(chosen);
            }
        });
    }

    Session& session_;
    SymbolOptions symbols_;
    QFormLayout* form_;
    QCheckBox* keepLocated_;
    QCheckBox* asDefault_;
    QLabel* problem_;
};

const Registration<MenuCommand> kSymbolSettingsCommand({
    .rank = 800,
    .menu = Menu::Edit,
    .text = "&Symbol Settings…",
    .shortcut = "Ctrl+,",
    .needsTrace = false,
    .run = editSymbolSettings,
});

} // namespace

void editSymbolSettings(Session& session, QWidget* parent) {
    auto* dialog = new SymbolDialog(session, parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

} // namespace perfscope
