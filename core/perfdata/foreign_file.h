// Recognises the files that people mistake for a perf.data.
#pragma once

#include <string>
#include <string_view>

namespace perfscope {

/// What a file that begins like this is, and what to do about it.
std::string explainForeignFile(std::string_view start);

} // namespace perfscope
