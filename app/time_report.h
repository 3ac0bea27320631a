// The report of wall-clock time, and of off-CPU time in a trace that has no samples for its waits.
#pragma once

#include "app/command.h"

namespace perfscope {

/// Whether the selection's weight cannot be had by summing a field of samples.
bool needsTimeReport(const Trace& trace, const Selection& selection);

ExitStatus runTimeReport(const Arguments& arguments, const LoadedTrace& loaded,
                         const Selection& selection);

/// Says how much off-CPU time the selection's range excludes for having no time, if any.
void mentionTotalsLeftOut(const Profile& profile, const Selection& selection);

} // namespace perfscope
