// A trace in the real window, for tests that drive it with the mouse and keyboard.
#pragma once

#include "tests/support/catch.h"
#include "tests/support/environment.h"
#include "tests/support/trace_writer.h"
#include "ui/models/session.h"

#include <QMainWindow>
#include <QWidget>

#include <memory>

namespace perfscope::test {

class WindowFixture {
public:
    /// On the start page.
    WindowFixture();
    /// These return once the trace is named and every view has its result.
    explicit WindowFixture(const TraceWriter& trace, const LoadOptions& options = {});
    explicit WindowFixture(const std::filesystem::path& path, const LoadOptions& options = {});
    ~WindowFixture();

    Session& session() { return session_; }
    QMainWindow& window() { return *window_; }
    const TemporaryFolder& folder() const { return folder_; }

    /// Waits until no query runs any more.
    void settle() { waitUntilSettled(session_); }
    /// Brings it to the front and settles.
    void showTab(const std::string& name);
    /// Triggers the action with this text, less its "&", wherever it is in `owner`, and settles.
    void trigger(const QString& text, QWidget* owner = nullptr);

    /// Runs the clipboard's text in a shell, with more options.
    static ProgramResult runCopiedCommand(const std::string& more = {});

    /// The first visible widget of this type, and of this object name if one is given.
    template <typename Widget>
    Widget& find(const QString& name = {}) {
        for (QWidget* widget : window_->findChildren<QWidget*>(name)) {
            if (auto* found = dynamic_cast<Widget*>(widget); found && found->isVisible()) {
                return *found;
            }
        }
        throw std::logic_error("no such widget is visible: " + name.toStdString());
    }

private:
    void open(const std::filesystem::path& path, const LoadOptions& options);

    TemporaryFolder folder_;
    Session session_;
    std::unique_ptr<QMainWindow> window_;
};

} // namespace perfscope::test
