// Decodes the recorded samples into the store, chunk by chunk and in parallel.
#pragma once

#include "core/decoders/decoder.h"

#include <span>

namespace perfscope {

/// Gives the trace its events, with the fields that each will carry.
void addRecordedEvents(const Recording& recording, Trace& trace);

void decodeSamples(DecodeContext& context, std::span<const std::unique_ptr<Decoder>> decoders);

} // namespace perfscope
