// Which functions the Source tab can show, and which one it shows.
#pragma once

#include "core/query/stack_costs.h"

namespace perfscope {

struct CodeCost {
    /// Of the samples that stopped in this very code.
    std::uint64_t self = 0;
    /// With what it inlines and calls. A stack counts once, however often it passes through.
    std::uint64_t total = 0;

    bool operator==(const CodeCost&) const = default;
};

struct RankedFunction {
    FunctionId function{};
    CodeCost cost;
};

/// The mapped functions that have any cost, by falling self cost and then total cost. Inlined
/// functions count as part of those that hold them.
std::vector<RankedFunction> rankFunctions(const Profile& profile, const Costs& costs,
                                          const std::stop_token& stop);

/// The hottest function whose code is at hand, or else the hottest.
std::optional<FunctionId> defaultFunction(const Profile& profile,
                                          std::span<const RankedFunction> ranking);

struct FunctionChoice {
    FunctionId function{};
    /// The name of the function that was asked for, if it is inlined into `function`.
    std::string inlined;
};

/// The hottest function with this label; if it only occurs inlined, the one in which it costs most.
/// `binary` is a recorded path, or empty for any.
std::optional<FunctionChoice> findFunction(const Profile& profile, const Costs& costs,
                                           std::span<const RankedFunction> ranking,
                                           std::string_view label, std::string_view binary);

} // namespace perfscope
