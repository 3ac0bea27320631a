// Turns C++ and Rust linker names into the names that people wrote.
#pragma once

#include <string>
#include <string_view>

namespace perfscope {

enum class Parameters { Dropped, Kept };

/// `perf report` drops the parameters. A suffix such as "@plt" or "@@GLIBC_2.34" is kept, and a
/// name that is not mangled comes back as it is.
std::string demangle(std::string_view symbol, Parameters parameters = Parameters::Dropped);

} // namespace perfscope
