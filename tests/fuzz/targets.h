// The fuzz targets. Each must survive any bytes; a broken invariant aborts.
#pragma once

#include "core/base/registry.h"
#include "core/perfdata/byte_cursor.h"

#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

namespace perfscope::test {

struct FuzzTarget {
    int rank = 0;
    std::string name;
    /// It may throw Error, which is how bad input is refused.
    void (*run)(Bytes input) = nullptr;
    /// Valid inputs to start from. May be empty.
    std::function<std::vector<std::string>()> seeds;
};

inline void insist(bool holds) {
    if (!holds) {
        std::abort();
    }
}

} // namespace perfscope::test
