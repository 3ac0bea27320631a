// The memory access that an IBS op sample describes, by the rules that the kernel applies when
// it is asked for addresses, weights and data sources.
#pragma once

#include "core/decoders/ibs/ibs_sample.h"
#include "core/decoders/memory/access.h"

namespace perfscope {

/// Wholly unknown unless the operation is a load or a store.
Access accessOfIbsOp(const IbsSample& sample);

} // namespace perfscope
