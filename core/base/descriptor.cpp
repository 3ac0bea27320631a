#include "core/base/descriptor.h"

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace perfscope {

std::string systemErrorText() {
    return std::generic_category().message(errno);
}

bool writeAll(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
        if (written < 0) {
            return false;
        }
        bytes.remove_prefix(static_cast<std::size_t>(written));
    }
    return true;
}

} // namespace perfscope
