// Times the real window on a trace. Each prints lines of a title, a tab and a result.
#pragma once

#include <filesystem>

namespace perfscope::test {

/// Loading, cancelling, and each frame of panning, zooming and scrolling.
void timeFrames(const std::filesystem::path& trace);
/// From a change of selection, tab or sort order to its picture.
void timeQueries(const std::filesystem::path& trace);
void timeMemoryCharts(const std::filesystem::path& trace);

} // namespace perfscope::test
