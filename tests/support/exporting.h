// Exports into a string, and a trace whose names are hard on every format.
#pragma once

#include "core/export/export.h"
#include "tests/support/environment.h"
#include "tests/support/trace_writer.h"

namespace perfscope::test {

inline std::string exported(std::string_view format, const Scope& source) {
    const TemporaryFolder folder;
    OutputFile out(folder / "out", {});
    exportFormatNamed(format).write(source, out, {});
    out.commit();
    return readFile(folder / "out");
}

/// Separators, quotes, markup, a noncharacter and a byte that is no UTF-8.
inline const std::string kAwkwardName = "a;b\n\"<i>&]]>\xef\xbf\xbf\xff";

/// One sample of period 7000, in a thread and a binary that both have that name.
inline Profile awkwardProfile() {
    TraceWriter writer;
    writer.addEvent();
    writer.comm({}, kAwkwardName);
    writer.map({}, {.start = 0x1000, .size = 0x1000, .path = "/absent/" + kAwkwardName});
    writer.sample({.at = {.time = 1000}, .period = 7000, .callchain = {0x1010}});
    return writer.load();
}

} // namespace perfscope::test
