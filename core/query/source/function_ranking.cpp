#include "core/query/source/function_ranking.h"

#include "core/base/errors.h"
#include "core/symbols/function_code.h"
#include "core/symbols/namesakes.h"

#include <algorithm>
#include <map>

namespace perfscope {
namespace {

std::optional<FunctionId> hottestHost(const Profile& profile, const Costs& costs,
                                      const std::function<bool(FunctionId)>& isWanted) {
    const Names& names = *profile.names;
    std::vector<bool> holdsIt(names.functionOf.size());
    for (const FrameId frame : names.functionOf.ids()) {
        holdsIt[indexOf(frame)] = std::ranges::any_of(names.inlinedAt(frame), isWanted);
    }
    std::map<FunctionId, std::uint64_t> costByHost;
    for (const StackCost& cost : costs.stacks) {
        const std::span<const FrameId> frames = profile.trace->stacks[cost.stack];
        const auto frame =
            std::ranges::find_if(frames, [&](FrameId id) -> bool { return holdsIt[indexOf(id)]; });
        if (frame != frames.end()) {
            costByHost[names.functionOf[*frame]] += cost.amount;
        }
    }
    const auto hottest =
        std::ranges::max_element(costByHost, {}, [](const auto& entry) { return entry.second; });
    return hottest == costByHost.end() ? std::nullopt : std::optional(hottest->first);
}

} // namespace

std::vector<RankedFunction> rankFunctions(const Profile& profile, const Costs& costs,
                                          const std::stop_token& stop) {
    const Names& names = *profile.names;
    IdVector<FunctionId, CodeCost> byFunction(names.functions.size());
    IdVector<FunctionId, const StackCost*> lastCounted(names.functions.size());
    for (const StackCost& cost : costs.stacks) {
        throwIfStopped(stop);
        const std::span<const FrameId> frames = profile.trace->stacks[cost.stack];
        if (!frames.empty()) {
            byFunction[names.functionOf[frames.front()]].self += cost.amount;
        }
        for (const FrameId frame : frames) {
            const FunctionId function = names.functionOf[frame];
            if (std::exchange(lastCounted[function], &cost) != &cost) {
                byFunction[function].total += cost.amount;
            }
        }
    }
    std::vector<RankedFunction> ranking;
    for (const FunctionId function : byFunction.ids()) {
        if (byFunction[function].total != 0 && names.functions[function].binary) {
            ranking.push_back({function, byFunction[function]});
        }
    }
    std::ranges::stable_sort(ranking, std::greater(), [](const RankedFunction& entry) {
        return std::pair(entry.cost.self, entry.cost.total);
    });
    return ranking;
}

std::optional<FunctionId> defaultFunction(const Profile& profile,
                                          std::span<const RankedFunction> ranking) {
    if (ranking.empty() || !profile.names->files) {
        return std::nullopt;
    }
    const auto withCode = std::ranges::find_if(ranking, [&](const RankedFunction& entry) {
        const Function& function = profile.names->functions[entry.function];
        const BinaryImage& image = *profile.names->files->images[*function.binary];
        return !function.isRestOfBinary() &&
               !readMachineCode(image, function.offset, 1).bytes.empty();
    });
    return withCode == ranking.end() ? ranking.front().function : withCode->function;
}

std::optional<FunctionChoice> findFunction(const Profile& profile, const Costs& costs,
                                           std::span<const RankedFunction> ranking,
                                           std::string_view label, std::string_view binary) {
    const auto isWanted = [&](FunctionId id) {
        const Function& function = profile.names->functions[id];
        return function.binary && isCalled(*profile.trace, function, label) &&
               (binary.empty() || profile.trace->spaces.binaries[*function.binary].path == binary);
    };
    if (const auto ranked = std::ranges::find_if(ranking, isWanted, &RankedFunction::function);
        ranked != ranking.end()) {
        return FunctionChoice{ranked->function};
    }
    if (const std::optional<FunctionId> host = hottestHost(profile, costs, isWanted)) {
        return FunctionChoice{*host, std::string(label)};
    }
    // It has no cost in this selection, but its code can still be shown.
    for (const FunctionId id : profile.names->functions.ids()) {
        if (!profile.names->functions[id].inlined && isWanted(id)) {
            return FunctionChoice{id};
        }
    }
    return std::nullopt;
}

} // namespace perfscope
