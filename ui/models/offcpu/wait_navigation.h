// The current wait, which is the session's moment, and the ways to move to another.
#pragma once

#include "core/query/waits/wait.h"
#include "ui/models/session.h"

namespace perfscope {

inline constexpr const char* kFollowWakerShortcut = "Ctrl+U";

/// Absent when the session's moment is something else, or there is none.
std::optional<Wait> currentWait(const Session& session);

/// Makes it the current wait, and shows it in the inspector.
void chooseWait(Session& session, const Wait& wait);
/// The same, and the timeline moves there.
void revealWait(Session& session, const Wait& wait);

/// Moves to what the current wait's waker had last waited for, or says why it cannot.
void followWaker(Session& session);

} // namespace perfscope
