#include "core/symbols/namesakes.h"

#include "core/symbols/demangle.h"
#include "core/symbols/jit/script_names.h"

#include <fmt/format.h>

namespace perfscope {

void tellNamesakesApart(std::span<Function> functions) {
    absl::flat_hash_map<std::string_view, int> countOfName;
    for (const Function& function : functions) {
        countOfName[function.name] += function.name.empty() ? 0 : 1;
    }
    absl::flat_hash_map<std::string, int> countOfPublicName;
    for (const Function& function : functions) {
        ++countOfPublicName[function.publicName];
    }
    for (Function& function : functions) {
        if (countOfPublicName[function.publicName] > 1 ||
            countOfName.contains(function.publicName)) {
            function.publicName.clear();
        }
    }
    absl::flat_hash_map<std::string, int> countOfSignature;
    for (Function& function : functions) {
        if (countOfName[function.name] > 1) {
            function.distinctName = signatureOf(function);
            ++countOfSignature[function.distinctName];
        }
    }
    for (Function& function : functions) {
        std::string& name = function.distinctName;
        if (!name.empty() && (countOfSignature[name] > 1 || name == function.name)) {
            name += fmt::format(" [{:#x}]", function.offset);
        }
    }
}

std::string signatureOf(const Function& function) {
    return function.mangledName.empty() ? function.name
                                        : demangle(function.mangledName, Parameters::Kept);
}

bool isCalled(const Trace& trace, const Function& function, std::string_view text) {
    if (function.name.empty()) {
        return functionLabel(trace, function) == text;
    }
    return function.name == text ||
           (!text.empty() && (function.distinctName == text || function.publicName == text)) ||
           (function.binary && isMadeAtRunTime(trace.spaces.binaries[*function.binary]) &&
            scriptFunctionName(function.name) == text) ||
           (text.starts_with(function.name + '(') && signatureOf(function) == text);
}

} // namespace perfscope
