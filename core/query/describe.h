// A sample or a trace in words, for the inspector, the Info tab and `perfscope info`.
#pragma once

#include "core/perfdata/sample.h"
#include "core/query/results/result_table.h"
#include "core/store/details.h"
#include "core/store/trace.h"

#include <vector>

namespace perfscope {

/// Every field that the sample has, its stack, registers and branch stack, and what decoders
/// add. It reads the file, so call it off the GUI thread.
std::vector<DetailSection> describeSample(const Profile& profile, SampleIndex sample);

/// The frames, leaf first, with inlined functions, binaries and lines.
DetailSection describeStack(const Profile& profile, StackId stack);

/// The file, host, events, sample ids and fields.
std::vector<DetailSection> describeTrace(const Profile& profile);

/// Those that some stack passes through, the most sampled first. A row's one key is its BinaryId.
ResultTable describeBinaries(const Profile& profile, const std::stop_token& stop = {});

/// Where the symbols of each came from or why there are none, and how to get those that were
/// stripped.
IdVector<BinaryId, std::string> explainBinaries(const Profile& profile);

/// Those of the trace and of its naming, the most severe first.
std::vector<Notice> allNotices(const Profile& profile);

} // namespace perfscope
