// The Counters tab: the range of each counter, or its total.

#include "ui/views/common/named_view.h"
#include "ui/views/common/tab_type.h"

namespace perfscope {
namespace {

const Registration<TabType> kCountersTab({
    .rank = 72,
    .name = "counters",
    .title = "Counters",
    .isAvailable = [](const Trace& trace) { return trace.decoded.counters != nullptr; },
    .recordHint = "perf stat record -I 100, or -e power:cpu_frequency,power:cpu_idle,kmem:rss_stat",
    .needs = NameDepth::Symbols,
    .opensFirst = [](const Trace& trace) { return trace.samples.size() == 0; },
    .create = [](Session& session, QWidget* /*parent*/) -> QWidget* {
        return new NamedView(session, "Counters", "counters",
                             "No counter has a value in the selection.",
                             Change::Range | Change::Filter);
    },
});

} // namespace
} // namespace perfscope
