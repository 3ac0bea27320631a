#include "core/symbols/kernel/kallsyms.h"

#include "core/symbols/text_lines.h"

#include <absl/strings/ascii.h>

namespace perfscope {
namespace {

/// The list has no sizes, so these bound the last symbol before a gap.
constexpr std::uint64_t kLargestKernelSymbol = 1 << 24;
constexpr std::uint64_t kLargestModuleSymbol = 1 << 16;

SymbolBinding bindingOfLetter(char type) {
    if (type == 'W') {
        return SymbolBinding::Weak;
    }
    return absl::ascii_isupper(type) ? SymbolBinding::Global : SymbolBinding::Local;
}

bool marksEndOfCode(std::string_view name) {
    return name == "_etext" || name == "_einittext" || name == "_end";
}

} // namespace

Kallsyms parseKallsyms(std::string_view text) {
    constexpr std::size_t kShortLine = 32;
    Kallsyms result;
    result.kernel.reserve(text.size() / kShortLine, text.size());
    forEachLine(text, [&](std::string_view line) {
        const std::optional<Address> address = parseHexWord(takeWord(line));
        const std::string_view type = takeWord(line);
        const std::string_view name = takeWord(line);
        if (!address || type.size() != 1 || name.empty() || name.front() == '$') {
            return;
        }
        result.hasHiddenAddresses |= *address == 0;
        const char kind = absl::ascii_tolower(type.front());
        const bool isCode = kind == 't' || kind == 'w';
        if (*address == 0 || !(isCode || kind == 'd' || kind == 'b' || kind == 'r')) {
            return;
        }
        SymbolTable* table = &result.kernel;
        std::uint64_t limit = marksEndOfCode(name) ? 0 : kLargestKernelSymbol;
        if (line.starts_with('[') && line.ends_with(']')) {
            KernelModuleSymbols& module =
                result.modules[std::string(line.substr(1, line.size() - 2))];
            if (isCode) {
                module.firstCode = std::min(*address, module.firstCode.value_or(*address));
            }
            table = &module.table;
            limit = kLargestModuleSymbol;
        }
        table->add({.start = *address,
                    .size = limit,
                    .name = table->addNames(name),
                    .binding = bindingOfLetter(type.front()),
                    .isOpenEnded = true});
    });
    result.kernel.finish();
    for (auto& [name, module] : result.modules) {
        module.table.finish();
    }
    return result;
}

} // namespace perfscope
