// Which code that was made at run time is a script's own function, and what the script calls it.
#pragma once

#include "core/store/profile.h"

namespace perfscope {

/// Without the runtime's prefix, and without the tier of its compiler: "fib app.js:1:13" for
/// "JS:*fib app.js:1:13". Absent for the runtime's own stubs and handlers.
std::optional<std::string> scriptFunctionName(std::string_view logged);

/// Whether a runtime made the binary's code, as far as it has any.
bool isMadeAtRunTime(const Binary& binary);
/// Whether the naming has any function of a script.
bool hasScriptFunctions(const Profile& profile);

} // namespace perfscope
