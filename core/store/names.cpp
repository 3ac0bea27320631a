#include "core/store/names.h"

#include "core/base/text.h"
#include "core/store/trace.h"

#include <fmt/format.h>

#include <iterator>

namespace perfscope {

void appendFunctionLabel(std::string& out, const Trace& trace, const Function& function) {
    if (!function.name.empty()) {
        out += function.distinctName.empty() ? function.name : function.distinctName;
    } else if (function.isRestOfBinary()) {
        out += binaryLabel(trace.spaces.binaries[*function.binary]);
    } else if (function.binary) {
        fmt::format_to(std::back_inserter(out), "{}+{:#x}",
                       baseName(trace.spaces.binaries[*function.binary].path), function.offset);
    } else {
        out += "[unknown]";
    }
}

std::string binaryLabel(const Binary& binary) {
    const std::string_view name = baseName(binary.path);
    return name.starts_with('[') ? std::string(name) : fmt::format("[{}]", name);
}

std::string shownName(const Trace& trace, const Function& function) {
    return function.publicName.empty() ? functionLabel(trace, function) : function.publicName;
}

std::string functionLabel(const Trace& trace, const Function& function) {
    std::string label;
    appendFunctionLabel(label, trace, function);
    return label;
}

std::optional<DataSymbol> kernelSymbolAt(const Profile& profile, Address address) {
    if (!profile.names || !profile.names->dataSymbolAt) {
        return std::nullopt;
    }
    const AddressSpaces& spaces = profile.trace->spaces;
    const MappingId found = spaces.find(spaces.kernelVersionAt(kNoTime - 1), address).mapping;
    if (found == kNoMapping) {
        return std::nullopt;
    }
    const FileOffset offset = spaces.mappings[found].offsetOf(address);
    std::optional<DataSymbol> symbol =
        profile.names->dataSymbolAt(spaces.mappings[found].binary, offset);
    if (symbol) {
        symbol->offset += address - offset;
    }
    return symbol;
}

} // namespace perfscope
