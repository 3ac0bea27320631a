#include "core/symbols/demangle.h"

// libiberty would otherwise declare a basename() that conflicts with the C library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include <cstdlib>
#include <memory>

namespace perfscope {

std::string demangle(std::string_view symbol, Parameters parameters) {
    if (!symbol.starts_with("_Z") && !symbol.starts_with("_R")) {
        return std::string(symbol);
    }
    const std::string mangled(symbol.substr(0, symbol.find('@')));
    const int detail = parameters == Parameters::Kept ? DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP : 0;
    const std::unique_ptr<char, decltype(&std::free)> plain(
        cplus_demangle(mangled.c_str(), DMGL_AUTO | detail), &std::free);
    return std::string(plain ? plain.get() : mangled).append(symbol.substr(mangled.size()));
}

} // namespace perfscope
