// What `Selection::within` keeps.
#pragma once

#include "core/query/selection.h"
#include "core/store/span_windows.h"

namespace perfscope {

/// Null for a selection without one. The last few are remembered, since every query of a view asks.
/// Throws as selectRows does.
std::shared_ptr<const SpanWindows> windowsOf(const Profile& profile, const Selection& selection,
                                             const std::stop_token& stop);

/// How many spans it matches within the selection's range. Absent for a selection without one.
std::optional<std::size_t> spanCountOf(const Profile& profile, const Selection& selection,
                                       const std::stop_token& stop = {});

} // namespace perfscope
