// `perfscope [FILE]`: the window.
#include "app/window_setup.h"
#include "ui/models/settings.h"
#include "ui/views/window/appearance.h"
#include "ui/views/window/main_window.h"
#include "ui/views/window/tab_area.h"

#include <QApplication>
#include <QIcon>
#include <QMessageLogContext>

#include <cstdio>

namespace perfscope {
namespace {

/// Enough for an export that was stopped to remove its unfinished file.
constexpr std::chrono::milliseconds kTimeToStop{500};

/// Qt aborts when it cannot reach a display.
void explainMissingDisplay(QtMsgType type, const QMessageLogContext& /*context*/,
                           const QString& text) {
    if (type == QtFatalMsg) {
        exitWithFailure(
            "Cannot open a window: no display could be reached. The subcommands need "
            "none; see perfscope --help.",
            ExitStatus::Failed);
    }
    if (type != QtInfoMsg) {
        std::fputs(qPrintable(text + u'\n'), stderr);
    }
}

ExitStatus showWindow(Session& session, const Arguments& arguments) {
    qInstallMessageHandler(nullptr);
    QApplication::setApplicationVersion(PERFSCOPE_VERSION);
    QApplication::setDesktopFileName("perfscope");
    QApplication::setWindowIcon(QIcon(":/icons/perfscope.svg"));
    attachSettings(userSettingsFile());

    ExitStatus failure = ExitStatus::Failed;
    std::error_code ignored;
    if (arguments.fileWasGiven || std::filesystem::exists(arguments.file, ignored)) {
        LoadOptions options = arguments.load;
        if (options.symbols == SymbolOptions()) {
            options.symbols = rememberedSymbols(arguments.file);
        }
        openFromArguments(session, arguments, {.options = options},
                          [&failure] { failure = ExitStatus::WrongUsage; });
    }
    // A mistake on the command line ends the program. Later failures are the window's to show.
    const QPointer<const TraceSource> first =
        arguments.fileWasGiven && !arguments.keepOpen ? session.source() : nullptr;
    bool hasOpened = false;
    QObject::connect(&session, &Session::loadingChanged, [&] {
        hasOpened =
            hasOpened || session.hasTrace() || (session.source() && session.source() != first);
    });
    QObject::connect(&session, &Session::failed, [&](const QString& message) {
        if (first != nullptr && !hasOpened) {
            exitWithFailure(message, failure);
        }
    });

    const QString theme = QString::fromStdString(arguments.theme);
    applyColorScheme(theme.isEmpty() ? remembered(kColorSchemeKey).toString() : theme);
    const DesktopColorScheme desktop;
    auto window = std::make_unique<MainWindow>(session, arguments.view);
    if (arguments.size) {
        window->resize(arguments.size->first, arguments.size->second);
        window->show();
    } else {
        window->showOnDesktop();
    }
    QApplication::exec();
    attachSettings({});
    session.close();
    window.reset();
    waitForBackgroundJobs(kTimeToStop);
    return ExitStatus::Done;
}

ExitStatus runWindow(const Arguments& arguments) {
    if (!arguments.view.empty()) {
        findTabType(arguments.view);
    }
    qInstallMessageHandler(explainMissingDisplay);
    runWithSession([&](Session& session) { return showWindow(session, arguments); });
}

const Registration<Command> kWindowCommand({
    .description = "Open the window",
    .options = {Option::View, Option::Baseline, Option::Transforms, Option::Group, Option::Weight,
                Option::Size, Option::Theme, Option::KeepOpen},
    .run = runWindow,
});

} // namespace
} // namespace perfscope
