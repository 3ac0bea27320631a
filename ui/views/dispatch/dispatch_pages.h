// The pages of the Dispatch tab. Each queries only while it is shown.
#pragma once

#include "core/decoders/dtl/dispatch_reasons.h"
#include "ui/models/session.h"

#include <QWidget>

namespace perfscope {

/// The heat map of steal, beside the tasks that lost the most.
QWidget* makeStealPage(Session& session);
QWidget* makeReasonPage(Session& session, ReasonKind kind);
QWidget* makeMatrixPage(Session& session);
QWidget* makeIntervalPage(Session& session);
QWidget* makeWorstPage(Session& session);
QWidget* makeVcpuPage(Session& session);

inline constexpr Changes kDispatchChanges = Change::Range | Change::Filter;

} // namespace perfscope
