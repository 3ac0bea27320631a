// The one ordered pass over a trace's switch records and scheduler samples.
#pragma once

#include "core/decoders/scheduling/switch_survey.h"

namespace perfscope {

/// Fills the spans of a schedule whose sources are set. Throws Cancelled.
void replaySwitches(DecodeContext& context, const SchedulerEvents& events,
                    const SwitchSurvey& survey, Schedule& schedule);

} // namespace perfscope
