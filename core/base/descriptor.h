// Plain file descriptors, with errors as exceptions.
#pragma once

#include <string>
#include <string_view>

namespace perfscope {

/// The system's words for the present errno.
std::string systemErrorText();

/// Returns false, with errno set, unless every byte was written.
bool writeAll(int descriptor, std::string_view bytes);

} // namespace perfscope
