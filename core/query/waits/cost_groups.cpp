#include "core/query/waits/cost_groups.h"

#include "core/base/errors.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace perfscope {
namespace {

using CostReader = FieldValue (*)(const Profile&, const StackCost&);

const Task& taskOfCost(const Profile& profile, const StackCost& cost) {
    return profile.trace->tasks.tasks[cost.task];
}

const Function* leafOfCost(const Profile& profile, const StackCost& cost) {
    const std::span<const FrameId> frames = profile.trace->stacks[cost.stack];
    return frames.empty() ? nullptr
                          : &profile.names->functions[profile.names->functionOf[frames.front()]];
}

/// Each gives the code that the trace's field of the same name would.
CostReader readerOfCosts(const Field& field) {
    static const std::map<std::string, CostReader> kReaders{
        {"comm",
         [](const Profile& profile, const StackCost& cost) {
             return taskOfCost(profile, cost).comm ? FieldValue(indexOf(cost.task)) : std::nullopt;
         }},
        {"pid",
         [](const Profile& profile, const StackCost& cost) {
             const std::int32_t pid = taskOfCost(profile, cost).pid;
             return pid < 0 ? std::nullopt : FieldValue(pid);
         }},
        {"tid", [](const Profile& profile,
                   const StackCost& cost) { return FieldValue(taskOfCost(profile, cost).tid); }},
        {"stack",
         [](const Profile& /*profile*/, const StackCost& cost) {
             return cost.stack == kEmptyStack ? std::nullopt : FieldValue(indexOf(cost.stack));
         }},
        {"sym",
         [](const Profile& profile, const StackCost& cost) {
             const Function* leaf = leafOfCost(profile, cost);
             return leaf == nullptr || leaf->name.empty()
                        ? std::nullopt
                        : FieldValue(leaf - profile.names->functions.data());
         }},
        {"dso",
         [](const Profile& profile, const StackCost& cost) {
             const Function* leaf = leafOfCost(profile, cost);
             return leaf == nullptr || !leaf->binary ? std::nullopt
                                                     : FieldValue(indexOf(*leaf->binary));
         }},
    };
    const auto found = kReaders.find(field.name);
    if (found == kReaders.end()) {
        throw UsageError(
            fmt::format("This time does not come from samples alone, so it can be "
                        "grouped by comm, pid, tid, stack, sym and dso, but not by {}.",
                        field.name));
    }
    return found->second;
}

} // namespace

std::vector<CostGroup> groupCosts(const Profile& profile, const Costs& costs,
                                  std::span<const Field> by) {
    std::vector<CostReader> readers(by.size());
    std::ranges::transform(by, readers.begin(), readerOfCosts);
    absl::flat_hash_map<std::vector<FieldValue>, CostGroup> byCodes;
    std::vector<FieldValue> keys(by.size());
    for (const StackCost& cost : costs.stacks) {
        if (cost.amount > 0) {
            std::ranges::transform(readers, keys.begin(),
                                   [&](CostReader read) { return read(profile, cost); });
            CostGroup& group = byCodes[keys];
            (cost.kind == CostKind::OnCpu ? group.running : group.waiting) += cost.amount;
        }
    }

    // Different codes may have the same text.
    std::map<std::vector<std::optional<std::string>>, CostGroup> byTexts;
    for (const auto& [codes, part] : byCodes) {
        std::vector<std::optional<std::string>> texts(by.size());
        for (std::size_t field = 0; field < by.size(); ++field) {
            if (codes[field]) {
                texts[field] = by[field].plain(profile, *codes[field]);
            }
        }
        CostGroup& group = byTexts[std::move(texts)];
        group = {codes, group.running + part.running, group.waiting + part.waiting};
    }
    std::vector<CostGroup> groups;
    groups.reserve(byTexts.size());
    for (auto& [texts, group] : byTexts) {
        groups.push_back(std::move(group));
    }
    std::ranges::stable_sort(groups, std::greater(), &CostGroup::total);
    return groups;
}

} // namespace perfscope
