// The tables of the tabs, by the names that `report --show` takes. To add one, define a
// Registration<NamedTable> beside its function.
#pragma once

#include "core/query/results/ordering.h"
#include "core/query/scope.h"

namespace perfscope {

struct TableOptions {
    /// What --of gives; its meaning is the table's own.
    std::string subject;
    /// These three are for trees, which are pruned and ordered level by level.
    std::string search;
    Arrangement arrangement;
    bool ranksByTotal = false;
};

struct NamedTable {
    std::string name;
    /// Says what --of means, if anything.
    std::string description;
    NameDepth needs = NameDepth::Lines;
    /// If empty, every trace has the table.
    std::function<bool(const Trace&)> isAvailable;
    std::function<ResultTable(const Scope&, const TableOptions&, const std::stop_token&)> make;
    /// It follows the transforms; and it shows a baseline.
    bool hasPaths = false;
    bool compares = false;
    /// It prunes and orders its rows itself, as a tree must.
    bool arrangesItself = false;
};

/// Throws UsageError, also when the trace has no data for it.
const NamedTable& findNamedTable(const Trace& trace, std::string_view name);

/// The place of the subject among `choices`; the first for an empty one. Throws UsageError.
std::size_t choiceOf(const TableOptions& options, std::span<const std::string_view> choices);

} // namespace perfscope
