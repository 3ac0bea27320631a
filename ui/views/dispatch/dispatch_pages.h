// The pages of the Dispatch tab. Each follows the model that it is given, which outlives it.
#pragma once

#include "ui/models/dispatch/dispatch_models.h"

#include <QWidget>

namespace perfscope {

class ResultView;

/// The heat map of steal, beside the tasks that lost the most.
QWidget* makeStealPage(DispatchModel& model);
QWidget* makeReasonPage(DispatchModel& model, ReasonKind kind);
QWidget* makeMatrixPage(DispatchModel& model);
QWidget* makeIntervalPage(Session& session);
QWidget* makeWorstPage(DispatchModel& model);
QWidget* makeVcpuPage(DispatchModel& model);

inline constexpr const char* kNoDispatches = "No dispatch entries in the selection.";

/// Calls `choose` with the row of a click or of Enter. The arrow keys only move.
void onRowPicked(ResultView& view, const std::function<void(std::size_t row)>& choose);

/// Calls `show` for each result of the model and, since colours come with the data, for each
/// change of the palette.
void showWhenUpdated(SessionModel& model, QWidget& page, const std::function<void()>& show);

/// Side by side, or one above the other, with sizes in these proportions.
QWidget* splitPage(Qt::Orientation orientation, const std::vector<std::pair<QWidget*, int>>& parts);

} // namespace perfscope
