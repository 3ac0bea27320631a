#include "core/store/names.h"

#include "core/base/text.h"
#include "core/store/trace.h"

#include <fmt/format.h>

#include <iterator>

namespace perfscope {

void appendFunctionLabel(std::string& out, const Trace& trace, const Function& function) {
    if (!function.name.empty()) {
        out += function.distinctName.empty() ? function.name : function.distinctName;
    } else if (function.binary) {
        fmt::format_to(std::back_inserter(out), "{}+{:#x}",
                       baseName(trace.spaces.binaries[*function.binary].path), function.offset);
    } else {
        out += "[unknown]";
    }
}

std::string functionLabel(const Trace& trace, const Function& function) {
    std::string label;
    appendFunctionLabel(label, trace, function);
    return label;
}

} // namespace perfscope
