// `perfscope render`: a picture of the real window, without a display.
#include "app/window_setup.h"
#include "core/base/output_file.h"
#include "ui/views/common/saving.h"
#include "ui/views/window/appearance.h"
#include "ui/views/window/main_window.h"
#include "ui/views/window/tab_area.h"

#include <QLoggingCategory>
#include <Qt>

#include <algorithm>

namespace perfscope {
namespace {

constexpr std::pair kDefaultPictureSize(1366, 768);

/// Painting can start a query, for a track that it finds to be visible.
QPixmap settledPicture(Session& session, QWidget& window) {
    QPixmap picture;
    do {
        waitUntilSettled(session);
        picture = window.grab();
    } while (!session.isSettled());
    return picture;
}

ExitStatus renderWindow(Session& session, const Arguments& arguments, NameDepth depth) {
    ExitStatus failure = ExitStatus::Failed;
    QObject::connect(&session, &Session::failed,
                     [&failure](const QString& message) { exitWithFailure(message, failure); });
    // Nobody waits for a first picture, so the trace is named once, at the final depth.
    openFromArguments(session, arguments, {.options = arguments.load, .depths = {depth}},
                      [&failure] { failure = ExitStatus::WrongUsage; });

    applyColorScheme(QString::fromStdString(arguments.theme));
    // Never destroyed, which would take time.
    auto* window = new MainWindow(session, arguments.view);
    const auto [width, height] = arguments.size.value_or(kDefaultPictureSize);
    window->setFixedSize(width, height);
    window->setAttribute(Qt::WA_DontShowOnScreen);
    window->show();
    const QByteArray png = asPng(settledPicture(session, *window));

    OutputFile file(arguments.output, arguments.file);
    file.write({png.data(), static_cast<std::size_t>(png.size())});
    file.commit();
    return finishWithNotices(session.scope());
}

ExitStatus runRender(const Arguments& arguments) {
    const NameDepth viewNeeds =
        arguments.view.empty() ? NameDepth::Lines : findTabType(arguments.view).needs;
    const NameDepth depth =
        (arguments.filter + arguments.furtherFilter + arguments.within + arguments.baselineWithin)
                .empty()
            ? viewNeeds
            : NameDepth::Lines;
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qunsetenv("QT_QPA_PLATFORMTHEME");
    qputenv("QT_NO_GLIB", "1");
    // Such as that XDG_RUNTIME_DIR is unset, which matters to no picture.
    QLoggingCategory::setFilterRules("default.warning=false");
    runWithSession([&](Session& session) { return renderWindow(session, arguments, depth); });
}

const Registration<Command> kRenderCommand({
    .rank = 50,
    .name = "render",
    .description = "Save the window as a PNG, without a display",
    .options = {Option::View, Option::Output, Option::Baseline, Option::Transforms, Option::Group,
                Option::Weight, Option::Size, Option::Theme},
    .run = runRender,
});

} // namespace
} // namespace perfscope
