#include "tests/ui/support/window_fixture.h"

#include "ui/views/window/main_window.h"
#include "ui/views/window/tab_area.h"

#include <QAction>
#include <QTest>

namespace perfscope::test {

WindowFixture::WindowFixture() : window_(std::make_unique<MainWindow>(session_)) {
    window_->resize(1366, 768);
    window_->show();
    window_->activateWindow();
    REQUIRE(QTest::qWaitForWindowActive(window_.get()));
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

void WindowFixture::showTab(const std::string& name) {
    REQUIRE(find<TabArea>().showTab(name));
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
