// Tells a return address from any other word, by the instruction before it.
#pragma once

#include "core/store/code_reader.h"
#include "core/symbols/binary_image.h"

namespace perfscope {

/// `mapping` is one of the image's, and holds the byte before `address`.
ReturnSite returnSiteIn(const BinaryImage& image, const Mapping& mapping, Address address);

} // namespace perfscope
