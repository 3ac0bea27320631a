// Where the user says that the recorded binaries are.
#pragma once

#include "ui/models/session.h"

#include <QWidget>

namespace perfscope {

/// Opens a dialog that names the trace again when it is accepted.
void editSymbolSettings(Session& session, QWidget* parent);

} // namespace perfscope
