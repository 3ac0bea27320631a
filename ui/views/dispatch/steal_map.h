// The heat map of when each vCPU lost time.
#pragma once

#include "ui/models/session.h"

#include <QWidget>

namespace perfscope {

QWidget* makeStealMap(Session& session);

} // namespace perfscope
