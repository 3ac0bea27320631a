// libtraceevent crashes on many malformed print formats, so it gets only those that pass here.
#pragma once

#include "core/decoders/tracepoints/tracepoint_formats.h"

namespace perfscope {

/// Whether it is a text and then C expressions, which name only fields of `format`, call only the
/// kernel's printing helpers, divide only by positive numbers, and are not nested too deeply.
bool isWellFormedPrintFormat(std::string_view text, const TracepointFormat& format);

} // namespace perfscope
