// The colour of each thread state, in the timeline and the Off-CPU tab alike.
#pragma once

#include "core/decoders/scheduling/schedule.h"

#include <QColor>

namespace perfscope {

QColor colorOfState(ThreadState state);

} // namespace perfscope
