// The colour of each reason, in the hypervisor lane and in the Dispatch tab.
#pragma once

#include "core/decoders/dtl/dispatch_reasons.h"

#include <QColor>

namespace perfscope {

QColor reasonColor(ReasonKind kind, ReasonCode reason);

} // namespace perfscope
