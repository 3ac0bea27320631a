#include "core/store/spans.h"

#include "core/store/span_windows.h"
#include "core/store/trace.h"

namespace perfscope {
namespace {

/// A waiting thread only remembers its CPU, so what happens there is not about it.
const TimeSet* windowsOf(const Span& span, const Reading& reading) {
    const TimeSet* own = reading.within->ofTask(reading.trace->tasks, span.task);
    const bool isOnItsCpu = span.task == kNoTask || span.use == TimeUse::Running;
    return own == nullptr && isOnItsCpu ? reading.within->ofCpu(span.cpu) : own;
}

} // namespace

std::string SpanSource::nameOf(const Profile& profile, std::uint16_t name) const {
    const std::optional<DataSymbol> function =
        namingAddresses.empty() ? std::nullopt : kernelSymbolAt(profile, namingAddresses[name]);
    return function ? std::string(function->name) : names[name];
}

TimeRange Span::hullInWindows(TimeRange part, const Reading& reading) const {
    const TimeSet* windows = windowsOf(*this, reading);
    const auto hull = windows != nullptr ? windows->hullWithin(part) : std::nullopt;
    return hull.value_or(TimeRange{part.begin, part.begin});
}

Nanoseconds Span::coveredByWindows(TimeRange part, const Reading& reading) const {
    const TimeSet* windows = windowsOf(*this, reading);
    return windows != nullptr ? windows->covered(part) : 0;
}

bool Span::beginsInWindows(const Reading& reading) const {
    const TimeSet* windows = windowsOf(*this, reading);
    return windows != nullptr && windows->contains(begin);
}

} // namespace perfscope
