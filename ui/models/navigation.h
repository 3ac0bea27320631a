// From a row or a span to the timeline and the inspector, and along the chain of wakers.
#pragma once

#include "core/decoders/scheduling/wait.h"
#include "ui/models/session.h"

namespace perfscope {

inline constexpr const char* kFollowWakerShortcut = "Ctrl+U";

/// Absent when the session's moment is something else, or there is none.
std::optional<Wait> currentWait(const Session& session);

/// Marks the place, and shows its operation, wait or sample in the inspector; without any,
/// `details`.
void choosePlace(Session& session, const RowPlace& place,
                 const std::vector<DetailSection>& details = {});
/// The same, and the timeline moves there.
void revealPlace(Session& session, const RowPlace& place);

/// Moves to what the current wait's waker had last waited for, or says why it cannot.
void followWaker(Session& session);

} // namespace perfscope
