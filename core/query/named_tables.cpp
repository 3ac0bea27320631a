#include "core/query/named_tables.h"

#include "core/base/registry.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace perfscope {

const NamedTable& findNamedTable(const Trace& trace, std::string_view name) {
    std::set<std::string_view> names;
    bool isKnown = false;
    for (const NamedTable& table : Registration<NamedTable>::all()) {
        isKnown = isKnown || table.name == name;
        if (table.isAvailable && !table.isAvailable(trace)) {
            continue;
        }
        if (table.name == name) {
            return table;
        }
        names.insert(table.name);
    }
    throw UsageError(fmt::format("{} \"{}\". This trace can show {}.",
                                 isKnown ? "The trace has no data for" : "There is no table called",
                                 name, fmt::join(names, ", ")));
}

std::size_t choiceOf(const TableOptions& options, std::span<const std::string_view> choices) {
    const auto found =
        options.subject.empty() ? choices.begin() : std::ranges::find(choices, options.subject);
    if (found == choices.end()) {
        throw UsageError(fmt::format("--of takes {} here.", fmt::join(choices, ", ")));
    }
    return found - choices.begin();
}

} // namespace perfscope
