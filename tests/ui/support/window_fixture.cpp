#include "tests/ui/support/window_fixture.h"

#include "ui/views/window/main_window.h"
#include "ui/views/window/tab_area.h"

#include <QAction>
#include <QClipboard>
#include <QCoreApplication>
#include <QGuiApplication>
#include <QTest>

namespace perfscope::test {

WindowFixture::WindowFixture() : window_(std::make_unique<MainWindow>(session_)) {
    window_->resize(1366, 768);
    window_->show();
    window_->activateWindow();
    // The benchmark uses this and showTab outside any test case, where Catch2 cannot assert.
    if (!QTest::qWaitForWindowActive(window_.get())) {
        throw std::runtime_error("the window did not become active");
    }
}

WindowFixture::WindowFixture(const TraceWriter& trace, const LoadOptions& options)
    : WindowFixture() {
    trace.save(folder_ / "perf.data");
    open(folder_ / "perf.data", options);
}

WindowFixture::WindowFixture(const std::filesystem::path& path, const LoadOptions& options)
    : WindowFixture() {
    open(path, options);
}

WindowFixture::~WindowFixture() {
    window_.reset();
    session_.close();
    QCoreApplication::processEvents();
    waitForBackgroundJobs();
}

ProgramResult WindowFixture::runCopiedCommand(const std::string& more) {
    return runProgram({"bash", "-c",
                       R"(perfscope() { env -u COLUMNS "$PERFSCOPE_PROGRAM" "$@"; }; )" +
                           QGuiApplication::clipboard()->text().toStdString() + " " + more});
}

void WindowFixture::showTab(const std::string& name) {
    if (!find<TabArea>().showTab(name)) {
        throw std::logic_error("the trace has no tab called " + name);
    }
    settle();
}

void WindowFixture::trigger(const QString& text, QWidget* owner) {
    const auto actions = (owner != nullptr ? owner : window_.get())->findChildren<QAction*>();
    const auto found = std::ranges::find_if(actions, [&text](const QAction* action) {
        return action->isEnabled() && action->text().remove(u'&') == text;
    });
    INFO("no enabled action is called " << text.toStdString());
    REQUIRE(found != actions.end());
    (*found)->trigger();
    settle();
}

void WindowFixture::open(const std::filesystem::path& path, const LoadOptions& options) {
    QString failure;
    const QObject scope;
    QObject::connect(&session_, &Session::failed, &scope,
                     [&failure](const QString& message) { failure = message; });
    session_.open({.path = path, .options = options});
    settle();
    REQUIRE(failure.toStdString().empty());
}

} // namespace perfscope::test
