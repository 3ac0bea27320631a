#include "app/window_setup.h"

#include "core/base/errors.h"
#include "core/query/weighting.h"
#include "ui/views/window/tab_area.h"

#include <QApplication>

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace perfscope {
namespace {

Selection firstSelection(const Arguments& arguments, const Trace& trace) {
    if (!arguments.view.empty()) {
        const TabType& view = findTabType(arguments.view);
        if (!view.appliesTo(trace)) {
            throw UsageError(fmt::format("The trace has no data for the {} view, which needs: {}",
                                         view.name, view.recordHint));
        }
    }
    // A window of nothing helps nobody, and it may have no terminal to say why.
    if (const std::string reason = arguments.time && arguments.output.empty()
                                       ? explainMissedRange(trace, arguments.time->in(trace))
                                       : "";
        !reason.empty()) {
        throw UsageError(reason);
    }
    Selection selection = selectionFrom(arguments, trace, FilterReach::AnyTable);
    if (arguments.event != kAllEventsName) {
        selection.event = findWeighting(trace, selection.weight).eventFor(trace, selection.event);
    }
    return selection;
}

[[noreturn]] void exitWithoutTeardown(ExitStatus status) {
    std::fflush(nullptr);
    std::_Exit(static_cast<int>(status));
}

} // namespace

void runWithSession(const std::function<ExitStatus(Session&)>& body) {
    // Qt is not to take options of its own from the real command line.
    std::string name = "perfscope";
    std::array<char*, 2> words = {name.data(), nullptr};
    int count = 1;
    const QApplication application(count, words.data());
    Session session;
    try {
        exitWithoutTeardown(body(session));
    } catch (const Error& error) {
        exitWithFailure(QString::fromUtf8(error.what()), ExitStatus::Failed);
    }
}

void openFromArguments(Session& session, const Arguments& arguments, OpenRequest request,
                       const std::function<void()>& onRefusal) {
    request.path = arguments.file;
    request.shape = arguments.shape;
    request.group = arguments.group;
    request.hidesIdle = arguments.hidesIdle;
    request.select = [&arguments, onRefusal](const Trace& trace) {
        try {
            return firstSelection(arguments, trace);
        } catch (const UsageError&) {
            onRefusal();
            throw;
        }
    };
    session.open(std::move(request));
    session.setBaseline(arguments.baseline, arguments.baselineTime, arguments.baselineWithin);
    session.setCompareBy(arguments.compareBy());
}

void exitWithFailure(const QString& message, ExitStatus status) {
    printMessage(message.toStdString());
    exitWithoutTeardown(status);
}

} // namespace perfscope
