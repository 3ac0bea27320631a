// The half of MainWindow that builds its menus.
#include "core/base/errors.h"
#include "core/query/condition.h"
#include "ui/models/qt_text.h"
#include "ui/models/settings.h"
#include "ui/models/window/command_line.h"
#include "ui/views/common/saving.h"
#include "ui/views/window/appearance.h"
#include "ui/views/window/main_window.h"
#include "ui/views/window/selection_bar.h"
#include "ui/views/window/shortcut_sheet.h"
#include "ui/views/window/tab_area.h"
#include "ui/views/window/trace_page.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QInputDialog>
#include <QLineEdit>
#include <QMenuBar>
#include <QMessageBox>
#include <QShortcut>

#include <limits>

namespace perfscope {
namespace {

constexpr int kRanksPerGroup = 100;
constexpr int kLastRank = std::numeric_limits<int>::max();
constexpr int kNumberedTabs = 9;

void askForTimeRange(Session& session, QWidget* window) {
    bool accepted = false;
    const QString text = QInputDialog::getText(
        window, MainWindow::tr("Select a Time Range"),
        MainWindow::tr("FROM,TO as perf prints times, 200ms,1.5s as on the ruler, or 10%-20%:"),
        QLineEdit::Normal,
        toQString(formatTimeRange(session.selection().range.value_or(session.trace().span))),
        &accepted);
    try {
        if (accepted) {
            const TimeRange range = parseTimeBounds(text.toStdString()).in(session.trace());
            if (const std::string reason = explainMissedRange(session.trace(), range);
                !reason.empty()) {
                throw UsageError(reason);
            }
            session.setRange(range);
            session.reveal({range});
        }
    } catch (const UsageError& error) {
        session.reportFailure(toQString(error.what()));
    }
}

void addColorSchemeMenu(QMenu& parent) {
    QMenu* menu = parent.addMenu(MainWindow::tr("&Colours"));
    auto* group = new QActionGroup(menu);
    const std::initializer_list<std::pair<QString, QString>> choices = {
        {MainWindow::tr("As the &Desktop"), ""},
        {MainWindow::tr("&Light"), "light"},
        {MainWindow::tr("Dar&k"), "dark"}};
    for (const auto& choice : choices) {
        QAction* action = menu->addAction(choice.first, menu, [scheme = choice.second] {
            remember(kColorSchemeKey, scheme);
            applyColorScheme(scheme);
        });
        action->setCheckable(true);
        action->setChecked(remembered(kColorSchemeKey).toString() == choice.second);
        group->addAction(action);
    }
}

} // namespace

void MainWindow::buildMenus() {
    buildFileMenu(*menuBar()->addMenu(tr("&File")));
    buildEditMenu(*menuBar()->addMenu(tr("&Edit")));
    buildViewMenu(*menuBar()->addMenu(tr("&View")));
    buildHelpMenu(*menuBar()->addMenu(tr("&Help")));
    for (int index = 0; index < kNumberedTabs; ++index) {
        new QShortcut(QKeySequence(QStringLiteral("Ctrl+%1").arg(index + 1)), this, [this, index] {
            if (tracePage_ != nullptr) {
                tracePage_->tabs().setCurrentIndex(index);
            }
        });
    }
}

void MainWindow::buildFileMenu(QMenu& menu) {
    const auto open = [this](const std::filesystem::path& path) { openTrace(path); };
    startActions_ << menu.addAction(tr("&Open…"), QKeySequence::Open, this,
                                    [this, open] { askForTrace(tr("Open a Trace"), false, open); });
    menu.addAction(tr("Open &Directory Trace…"), this, [this, open] {
        askForTrace(tr("Open a Trace of perf record --threads"), true, open);
    });
    QMenu* recent = menu.addMenu(tr("Open Recen&t"));
    connect(recent, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const QString& path : recentTraces()) {
            recent->addAction(plainMenuText(path), this, [this, path] { openTrace(toPath(path)); });
        }
        recent->addSeparator();
        recent->addAction(tr("&Clear the List"), &forgetRecentTraces)
            ->setDisabled(recentTraces().empty());
    });
    QMenu* demos = menu.addMenu(tr("Open De&mo"));
    connect(demos, &QMenu::aboutToShow, this, [this, demos] {
        demos->clear();
        for (const Demo& demo : bundledDemos()) {
            demos->addAction(plainMenuText(demo.title), this, [this, demo] { openDemo(demo); });
        }
    });
    addRegistered(menu, Menu::File, 0, kRanksPerGroup);
    menu.addSeparator();
    addTraceAction(
        menu, tr("Re&load"), Qt::Key_F5, [this] { session_.reload(session_.source()->options()); },
        [this] { return session_.canReload(); });
    addTraceAction(menu, tr("Compare with a &Baseline…"), tr("Ctrl+B"), [this] {
        askForTrace(tr("Choose the Baseline"), false,
                    [this](const std::filesystem::path& path) { session_.openBaseline(path); });
    });
    addRegistered(menu, Menu::File, kRanksPerGroup, kLastRank);
    menu.addSeparator();
    buildExportMenu(*menu.addMenu(tr("&Export")));
    menu.addSeparator();
    conditions_.emplace_back(menu.addAction(tr("&Close"), tr("Ctrl+W"), &session_, &Session::close),
                             [this] { return session_.source() != nullptr; });
    menu.addAction(tr("&Quit"), tr("Ctrl+Q"), this, &QWidget::close);
}

void MainWindow::buildExportMenu(QMenu& menu) {
    addRegistered(menu, Menu::Export, 0, kLastRank);
    menu.addSeparator();
    addTraceAction(menu, tr("This T&ab as PNG…"), tr("Ctrl+Shift+S"), [this] {
        savePicture(*tracePage_->tabs().currentWidget(), tracePage_->tabs().currentName());
    });
    addTraceAction(menu, tr("T&imeline as PNG…"), {},
                   [this] { savePicture(tracePage_->timeline(), "timeline"); });
    addTraceAction(menu, tr("&Window as PNG…"), {}, [this] { savePicture(*this, "perfscope"); });
}

void MainWindow::buildEditMenu(QMenu& menu) {
    const auto hasRange = [this] { return session_.selection().range.has_value(); };
    addTraceAction(menu, tr("Copy as Co&mmand"), tr("Ctrl+Shift+C"), [this] {
        copyCommand(session_, windowCommand(session_, tracePage_->tabs().currentName()));
    });
    menu.addSeparator();
    addTraceAction(menu, tr("&Filter"), tr("Ctrl+L"), [this] { selectionBar_->focusFilter(); });
    addTraceAction(
        menu, tr("Select a &Time Range…"), tr("Ctrl+G"),
        [this] { askForTimeRange(session_, this); }, [this] { return session_.trace().hasTime; });
    addTraceAction(
        menu, tr("Select the &Whole Trace"), tr("Ctrl+Shift+A"),
        [this] { session_.setRange(std::nullopt); }, hasRange);
    menu.addSeparator();
    addTraceAction(
        menu, tr("Use the Range as &Baseline"), tr("Ctrl+Shift+B"),
        [this] {
            session_.setBaselineRange(*session_.selection().range);
            session_.announce(tr("Now select the range to compare with this one."));
        },
        hasRange);
    addTraceAction(
        menu, tr("&Clear the Baseline"), {}, [this] { session_.clearBaseline(); },
        [this] { return session_.baseline().has_value(); });
    menu.addSeparator();
    addRegistered(menu, Menu::Edit, 0, kLastRank);
}

void MainWindow::buildViewMenu(QMenu& menu) {
    addTraceAction(
        menu, tr("&Back"), tr("Alt+Left"), [this] { session_.goBack(); },
        [this] { return session_.canGoBack(); });
    addTraceAction(
        menu, tr("&Forward"), tr("Alt+Right"), [this] { session_.goForward(); },
        [this] { return session_.canGoForward(); });
    menu.addSeparator();
    addRegistered(menu, Menu::View, 0, kLastRank);
    menu.addSeparator();
    showsTimeline_ = addPaneToggle(menu, tr("&Timeline"), tr("Ctrl+T"), "layout/hidesTimeline");
    showsInspector_ = addPaneToggle(menu, tr("&Inspector"), tr("Ctrl+I"), "layout/hidesInspector");
    addTraceAction(menu, tr("&Next Pane"), Qt::Key_F6, [this] { tracePage_->focusNextPane(); });
    addTraceAction(menu, tr("&Reset the Layout"), {}, [this] {
        showsTimeline_->setChecked(true);
        showsInspector_->setChecked(true);
        tracePage_->resetLayout();
    });
    menu.addSeparator();
    addColorSchemeMenu(menu);
    menu.addAction(tr("F&ull Screen"), Qt::Key_F11, this,
                   [this] { setWindowState(windowState() ^ Qt::WindowFullScreen); });
}

void MainWindow::buildHelpMenu(QMenu& menu) {
    menu.addAction(tr("&Keyboard and Mouse"), Qt::Key_F1, this,
                   [this] { showShortcutSheet(session_, *this); });
    addRegistered(menu, Menu::Help, 0, kLastRank);
    menu.addAction(tr("&About perfscope"), this, [this] {
        QMessageBox::about(this, tr("About perfscope"),
                           tr("perfscope %1\n\nA viewer for Linux perf.data.\n"
                              "Free software under the GNU GPL, version 3 or later.")
                               .arg(QApplication::applicationVersion()));
    });
}

QAction* MainWindow::addTraceAction(QMenu& menu, const QString& text, const QKeySequence& keys,
                                    const std::function<void()>& run, Condition also) {
    QAction* action = menu.addAction(text, keys, this, run);
    conditions_.emplace_back(action, [this, also = std::move(also)] {
        return session_.hasTrace() && (!also || also());
    });
    return action;
}

void MainWindow::addRegistered(QMenu& menu, Menu which, int fromRank, int toRank) {
    std::optional<int> group;
    for (const MenuCommand& command : Registration<MenuCommand>::all()) {
        if (command.menu != which || command.rank < fromRank || command.rank >= toRank) {
            continue;
        }
        if (group && group != command.rank / kRanksPerGroup) {
            menu.addSeparator();
        }
        group = command.rank / kRanksPerGroup;
        const auto run = [this, &command] { command.run(session_, this); };
        const QString text = toQString(command.text);
        const QKeySequence keys(toQString(command.shortcut));
        QAction* action = command.needsTrace ? addTraceAction(menu, text, keys, run)
                                             : menu.addAction(text, keys, this, run);
        if (command.onStartPage) {
            startActions_ << action;
        }
    }
}

QAction* MainWindow::addPaneToggle(QMenu& menu, const QString& text, const QKeySequence& keys,
                                   const QString& settingsKey) {
    QAction* action = addTraceAction(menu, text, keys, [] {});
    action->setCheckable(true);
    action->setChecked(!remembered(settingsKey).toBool());
    connect(action, &QAction::toggled, this, [this, settingsKey](bool shows) {
        remember(settingsKey, !shows);
        showPanes();
    });
    return action;
}

void MainWindow::showPanes() {
    tracePage_->timeline().setVisible(showsTimeline_->isChecked());
    tracePage_->inspector().setVisible(showsInspector_->isChecked());
}

void MainWindow::updateActions() {
    for (const auto& [action, isPossible] : conditions_) {
        action->setEnabled(isPossible());
    }
}

void MainWindow::askForTrace(const QString& title, bool isDirectory,
                             const std::function<void(const std::filesystem::path&)>& use) {
    const QString folder = fromPath(session_.path().parent_path());
    const QString chosen =
        isDirectory
            ? QFileDialog::getExistingDirectory(this, title, folder)
            : QFileDialog::getOpenFileName(
                  this, title, folder, tr("perf traces (*.data *.data.* perf*);;All files (*)"));
    if (!chosen.isEmpty()) {
        use(toPath(chosen));
    }
}

void MainWindow::savePicture(QWidget& widget, const std::string& name) {
    const QByteArray picture = asPng(widget.grab());
    if (const auto target =
            askWhereToSave(this, toQString(name + ".png"), tr("PNG images (*.png)"))) {
        saveBytes(session_, *target, picture.toStdString());
    }
}

} // namespace perfscope
