// What the window and `render` share: the way from the command line to a running session.
#pragma once

#include "app/command.h"
#include "ui/models/session.h"

#include <functional>

namespace perfscope {

/// Creates the application and a session for `body`, which may throw Error. Then ends the process
/// at once: freeing a large trace is slow, and a read from a pipe may never return.
[[noreturn]] void runWithSession(const std::function<ExitStatus(Session&)>& body);

/// Starts loading what the arguments name. A selection or view that does not fit the trace is
/// reported as the session's failure, after `onRefusal` was called.
void openFromArguments(Session& session, const Arguments& arguments, OpenRequest request,
                       const std::function<void()>& onRefusal);

/// Says why on standard error, and ends the process at once.
[[noreturn]] void exitWithFailure(const QString& message, ExitStatus status);

} // namespace perfscope
