// The `mem.` fields, and the inspector's account of an access.
#pragma once

#include "core/decoders/memory/memory_table.h"

namespace perfscope {

/// `table` must live as long as the trace.
void addMemoryFields(Trace& trace, const MemoryTable& table);

/// "receipts+0x4", or else the region in brackets, as in "[heap]".
std::string dataPlaceLabel(const Profile& profile, const MemoryPage& page, std::uint64_t offset);
/// Marks the name of a region as no variable's or function's.
std::string bracketed(std::string_view name);
/// "[heap]", "[libc.so.6]", "[unknown]"
std::string regionLabel(const Trace& trace, const MemoryPage& page);

/// A SampleDescriber.
void describeAccess(const Profile& profile, SampleIndex sample,
                    std::vector<DetailSection>& sections);

} // namespace perfscope
