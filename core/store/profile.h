// What queries read.
#pragma once

#include "core/store/names.h"

#include <stop_token>

namespace perfscope {

struct SpanWindows;
struct Trace;

/// A trace with one naming of it. Cheap to copy; neither is null.
struct Profile {
    std::shared_ptr<const Trace> trace;
    std::shared_ptr<const Names> names;
};

/// The kernel's function that holds an address, with the address at which it starts as its offset.
std::optional<DataSymbol> kernelSymbolAt(const Profile& profile, Address address);

/// The circumstances under which a query reads fields.
struct Reading : Profile {
    /// Spans are clipped to it, so that every field and filter sees the same part of them.
    std::optional<TimeRange> range;
    std::stop_token stop;
    /// The values are to be added up. Of the spans that share a sample, only one then has its
    /// fields.
    bool isMeasured = false;
    /// If set, only these times of each thread count, and spans are clipped to them too.
    std::shared_ptr<const SpanWindows> within;
};

} // namespace perfscope
