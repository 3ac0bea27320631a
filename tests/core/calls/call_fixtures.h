// Call paths as text, and random profiles to compare the lazy queries with plain scans.
#pragma once

#include "core/query/calls/call_tree.h"
#include "tests/support/catch.h"
#include "tests/support/named_stacks.h"

#include <absl/strings/str_join.h>

#include <map>
#include <random>

namespace perfscope::test {

using Frames = std::vector<std::string>;
/// By the path, root first with ";" between.
using Folded = std::map<std::string, std::uint64_t>;

inline std::shared_ptr<const CallCosts> costsOf(const Profile& profile,
                                                const StackShape& shape = {},
                                                CostSplit split = CostSplit::ByStack) {
    return std::make_shared<const CallCosts>(callCostsOf({profile, {}, shape}, split));
}

inline std::shared_ptr<const CallCosts> comparedCosts(const Profile& now, const Profile& before) {
    return std::make_shared<const CallCosts>(callCostsOf(
        {now, {}, {}, baselineFor(now, {.event = defaultEvent(*now.trace)}, before, {})}));
}

inline Folded foldedOf(const CallCosts& costs) {
    Folded folded;
    for (const StackCost& cost : costs.current().costs.stacks) {
        const CallPath path = *costs.paths->pathOf(cost.stack);
        Frames frames;
        for (std::uint32_t depth = 0; depth < path.size(); ++depth) {
            frames.push_back(costs.labels().caption(path.fromRoot(depth)));
        }
        folded[absl::StrJoin(frames, ";")] += cost.amount;
    }
    return folded;
}

inline Label labelNamed(const CallLabels& labels, std::string_view name) {
    for (std::uint32_t index = 0; index < labels.size(); ++index) {
        if (labels.name(Label{index}) == name) {
            return Label{index};
        }
    }
    throw std::logic_error("no function is called " + std::string(name));
}

inline std::map<std::string, RowCost> rowsOf(const CallTree& tree, const TreeLevel& level,
                                             std::size_t series = 0) {
    std::map<std::string, RowCost> rows;
    for (std::size_t row = 0; row < level.size(); ++row) {
        rows[tree.name(level.keyOf(row))] = level.cost(row, series);
    }
    return rows;
}

inline std::size_t rowNamed(const CallTree& tree, const TreeLevel& level, std::string_view name) {
    for (std::size_t row = 0; row < level.size(); ++row) {
        if (tree.name(level.keyOf(row)) == name) {
            return row;
        }
    }
    throw std::logic_error("no row is called " + std::string(name));
}

struct RandomProfile {
    /// Few functions, some much likelier than others, so that paths share frames and recur.
    RandomProfile(unsigned seed, std::size_t sampleCount, std::size_t deepest) {
        std::mt19937 random(seed);
        std::geometric_distribution<int> function(0.45);
        NamedStacks trace;
        for (std::size_t sample = 0; sample < sampleCount; ++sample) {
            Frames frames(1 + random() % deepest);
            for (std::string& frame : frames) {
                frame = "f" + std::to_string(function(random));
            }
            const std::uint64_t period = 1 + random() % (sample % 97 == 0 ? 5000 : 20);
            trace.add(absl::StrJoin(frames, ";"), period);
            samples.emplace_back(frames, period);
        }
        profile = trace.load();
    }

    std::vector<std::pair<Frames, std::uint64_t>> samples;
    Profile profile;
};

} // namespace perfscope::test
