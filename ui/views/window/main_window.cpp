#include "ui/views/window/main_window.h"

#include "ui/models/settings.h"
#include "ui/views/common/widgets.h"
#include "ui/views/window/banner_area.h"
#include "ui/views/window/selection_bar.h"
#include "ui/views/window/start_page.h"
#include "ui/views/window/status_bar.h"
#include "ui/views/window/tab_area.h"
#include "ui/views/window/trace_page.h"

#include <QMimeData>
#include <QScreen>

namespace perfscope {
namespace {

constexpr auto kGeometryKey = "layout/geometry";
constexpr QSize kFirstWindowSize(1500, 920);
constexpr double kLargestShareOfScreen = 0.92;

QString droppedFile(const QMimeData& data) {
    return data.urls().size() == 1 ? data.urls().front().toLocalFile() : QString();
}

QString shownName(const std::filesystem::path& path) {
    if (path == "-") {
        return MainWindow::tr("standard input");
    }
    std::error_code ignored;
    const std::filesystem::path whole = std::filesystem::absolute(path, ignored).lexically_normal();
    return toQString((whole.parent_path().filename() / whole.filename()).native());
}

} // namespace

MainWindow::MainWindow(Session& session, std::string view)
    : session_(session), view_(std::move(view)), selectionBar_(new SelectionBar(session)) {
    setCentralWidget(new QWidget);
    column_ = new QVBoxLayout(centralWidget());
    column_->setContentsMargins({});
    column_->setSpacing(0);
    column_->addWidget(selectionBar_);
    column_->addWidget(createBannerArea(session));
    setStatusBar(new StatusBar(session));
    setAcceptDrops(true);
    buildMenus();

    connect(&session, &Session::aboutToClose, this, [this] {
        view_ = tracePage_->tabs().currentName();
        replacePage(Page::None, nullptr);
    });
    connect(&session, &Session::loadingChanged, this, &MainWindow::showRightPage);
    connect(&session, &Session::tabRequested, this, &MainWindow::showTab);
    connect(&session, &Session::changed, this, &MainWindow::updateActions);
    session.onChange(Change::Trace, this, [this] { showRightPage(); });
    session.onChange(Change::Trace | Change::Names, this, [this] { rememberOpenTrace(); });
    showRightPage();
}

void MainWindow::showOnDesktop() {
    if (!restoreGeometry(remembered(kGeometryKey).toByteArray())) {
        resize(kFirstWindowSize.boundedTo(screen()->availableSize() * kLargestShareOfScreen));
        setWindowState(size() == kFirstWindowSize ? Qt::WindowNoState : Qt::WindowMaximized);
    }
    show();
}

void MainWindow::openTrace(const std::filesystem::path& path) {
    session_.open({.path = path, .options = {.symbols = rememberedSymbols(path)}});
}

void MainWindow::openDemo(const Demo& demo) {
    session_.open({.path = demo.trace, .options = {.symbols = demo.symbols}});
    view_ = demo.view;
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!droppedFile(*event->mimeData()).isEmpty()) {
        // Never a move, after which the source would delete the trace.
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    const auto open = [this, path = toPath(droppedFile(*event->mimeData()))] { openTrace(path); };
    QMetaObject::invokeMethod(this, open, Qt::QueuedConnection);
}

void MainWindow::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::BackButton) {
        session_.goBack();
    } else if (event->button() == Qt::ForwardButton) {
        session_.goForward();
    }
}

void MainWindow::closeEvent(QCloseEvent* event) {
    remember(kGeometryKey, saveGeometry());
    QMainWindow::closeEvent(event);
}

void MainWindow::showRightPage() {
    const Page wanted = session_.hasTrace()    ? Page::Trace
                        : session_.isLoading() ? Page::Loading
                                               : Page::Start;
    updateActions();
    if (wanted == pageKind_) {
        return;
    }
    selectionBar_->setVisible(wanted == Page::Trace);
    // "[*]" is Qt's mark for a modified document, and stands for itself when doubled.
    setWindowTitle(
        wanted == Page::Start
            ? QStringLiteral("perfscope")
            : tr("%1 — perfscope").arg(shownName(session_.path()).replace("[*]", "[*][*]")));
    if (wanted == Page::Trace) {
        replacePage(wanted, createTracePage());
        tracePage_->timeline().setFocus();
    } else if (wanted == Page::Start) {
        replacePage(wanted, createStartPage());
        page_->setFocus();
    } else {
        QLabel* label = plainLabel(tr("Opening %1…").arg(shownName(session_.path())));
        label->setAlignment(Qt::AlignCenter);
        replacePage(wanted, label);
    }
}

void MainWindow::replacePage(Page kind, QWidget* page) {
    if (pageKind_ == Page::Trace) {
        // Its views read the trace, so they cannot wait for the event loop as the others do.
        delete std::exchange(tracePage_, nullptr);
    } else if (page_ != nullptr) {
        page_->hide();
        page_->deleteLater();
    }
    pageKind_ = kind;
    page_ = page;
    if (page != nullptr) {
        column_->addWidget(page, 1);
        page->setGeometry(centralWidget()->rect());
        page->show();
    }
}

QWidget* MainWindow::createStartPage() {
    auto* page = new StartPage(startActions_, bundledDemos());
    connect(page, &StartPage::traceChosen, this, &MainWindow::openTrace);
    connect(page, &StartPage::demoChosen, this, &MainWindow::openDemo);
    return page;
}

QWidget* MainWindow::createTracePage() {
    tracePage_ = new TracePage(session_, view_, centralWidget());
    showPanes();
    return tracePage_;
}

void MainWindow::showTab(const std::string& name) {
    if (tracePage_ == nullptr) {
        view_ = name;
    } else if (!tracePage_->tabs().showTab(name)) {
        session_.announce(tr("This trace has no data for the %1 view.").arg(toQString(name)));
    }
}

void MainWindow::rememberOpenTrace() {
    if (session_.hasTrace() && session_.canReload()) {
        rememberTrace(session_.path(), session_.source()->options().symbols);
    }
}

} // namespace perfscope
