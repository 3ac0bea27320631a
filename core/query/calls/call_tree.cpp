#include "core/query/calls/call_tree.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/query/calls/row_sums.h"

#include <algorithm>

namespace perfscope {
namespace {

/// Each part has a table with an entry for every function, so there cannot be many.
constexpr std::size_t kMostParts = 8;
constexpr std::size_t kFewestMembersInPart = 16384;
constexpr std::size_t kMembersBetweenStopChecks = 65536;
constexpr std::size_t kMembersAhead = 12;
constexpr std::size_t kKeysWorthOneMember = 64;

/// The paths of one series that pass through a node.
class MemberList {
public:
    MemberList(const CallCosts& costs, const TreeLevel& level, std::size_t series)
        : paths_(*costs.paths),
          series_(costs.series[series]),
          listed_(level.members.empty() ? nullptr : &level.members[series]) {}

    std::size_t size() const {
        return listed_ != nullptr ? listed_->size() : series_.costs.stacks.size();
    }

    /// Calls `visit(member, cost, path)` for those in one of `partCount` equal parts.
    template <typename Visit>
    void visitPart(std::size_t part, std::size_t partCount, const std::stop_token& stop,
                   Visit visit) const {
        const std::size_t end = size() * (part + 1) / partCount;
        for (std::size_t index = size() * part / partCount; index < end; ++index) {
            if (index % kMembersBetweenStopChecks == 0) {
                throwIfStopped(stop);
            }
            const StoredPath soon = pathAt(std::min(index + kMembersAhead, end - 1));
            __builtin_prefetch(soon + indexOf(*soon));
            __builtin_prefetch(pathAt(std::min(index + 2 * kMembersAhead, end - 1)));
            const TreeMember member = at(index);
            visit(member, series_.costs.stacks[member.cost], paths_.view(pathAt(index)));
        }
    }

private:
    TreeMember at(std::size_t index) const {
        return listed_ != nullptr ? (*listed_)[index]
                                  : TreeMember{static_cast<std::uint32_t>(index), 0};
    }
    StoredPath pathAt(std::size_t index) const {
        return paths_.stored(series_.costs.stacks[at(index).cost].stack, series_.side);
    }

    const CallPaths& paths_;
    const CostSeries& series_;
    const Column<TreeMember>* listed_;
};

std::size_t partCountFor(const CallCosts& costs, const TreeLevel& level) {
    std::size_t members = 0;
    for (std::size_t series = 0; series < costs.series.size(); ++series) {
        members += MemberList(costs, level, series).size();
    }
    return std::clamp<std::size_t>(members / kFewestMembersInPart, 1,
                                   std::min(workerCount(), kMostParts));
}

std::uint32_t idOf(Label label) {
    return static_cast<std::uint32_t>(label);
}

template <typename Id>
std::uint32_t groupKeyOf(Id id) {
    return static_cast<std::uint32_t>(id) + 1;
}

RowKind kindOfGroups(TreeGrouping grouping) {
    constexpr std::array kKinds{RowKind::Function, RowKind::Command, RowKind::Process,
                                RowKind::Thread, RowKind::Binary};
    return kKinds[indexOf(grouping)];
}

} // namespace

CallTree::CallTree(std::shared_ptr<const CallCosts> costs, TreeOptions options)
    : costs_(std::move(costs)), options_(std::move(options)) {
    const CallLabels& labels = costs_->labels();
    if (!options_.search.empty()) {
        matches_ = labels.matching(options_.search);
    }
    if (options_.grouping == TreeGrouping::Binary) {
        binaryOf_.resize(labels.size());
        for (const Label label : binaryOf_.ids()) {
            if (labels.binary(label) != nullptr && &labels.traceOf(label) == &trace()) {
                binaryOf_[label] = groupKeyOf(*labels.function(label)->binary);
            }
        }
    }
}

/// `keys(sums, steps, cost, path)` adds a member's path to the rows that it belongs to.
template <typename Keys>
void CallTree::sumRows(TreeLevel& level, const std::stop_token& stop, Keys keys) const {
    const std::size_t seriesCount = costs_->series.size();
    std::vector<RowSums> parts(partCountFor(*costs_, level), {0, 0});
    const bool isSmall =
        MemberList(*costs_, level, 0).size() * kKeysWorthOneMember < keyCount(level.kind);
    parallelFor(parts.size(), [&](std::size_t part) {
        RowSums sums(isSmall ? 0 : keyCount(level.kind), seriesCount);
        for (std::size_t series = 0; series < seriesCount; ++series) {
            const auto add = [&](TreeMember member, const StackCost& cost, const CallPath& path) {
                sums.beginPath(series, cost.amount, matches_.empty() || path.holdsAny(matches_));
                keys(sums, member.steps, cost, path);
            };
            MemberList(*costs_, level, series).visitPart(part, parts.size(), stop, add);
        }
        parts[part] = std::move(sums);
    });
    RowSums::merge(parts, level);
}

/// `advance(steps, cost, path)` gives a member's steps in `to`, or nothing if it goes elsewhere.
template <typename Advance>
void CallTree::keepMembers(const TreeLevel& from, TreeLevel& to, const std::stop_token& stop,
                           Advance advance) const {
    const std::size_t partCount = partCountFor(*costs_, from);
    for (std::size_t series = 0; series < costs_->series.size(); ++series) {
        const MemberList members(*costs_, from, series);
        std::vector<Column<TreeMember>> parts(partCount);
        parallelFor(partCount, [&](std::size_t part) {
            Column<TreeMember> kept;
            kept.reserve(members.size() / partCount + 1);
            const auto keep = [&](TreeMember member, const StackCost& cost, const CallPath& path) {
                if (const std::optional<std::uint32_t> steps = advance(member.steps, cost, path)) {
                    kept.push_back({member.cost, *steps});
                }
            };
            members.visitPart(part, partCount, stop, keep);
            parts[part] = std::move(kept);
        });
        std::size_t count = 0;
        for (const Column<TreeMember>& part : parts) {
            count += part.size();
        }
        TreeMember* place = to.members.emplace_back(count).data();
        for (const Column<TreeMember>& part : parts) {
            place = std::ranges::copy(part, place).out;
        }
    }
}

std::size_t CallTree::keyCount(RowKind kind) const {
    switch (kind) {
    case RowKind::Command:
        return trace().tasks.commands.size() + 1;
    case RowKind::Process:
        return trace().tasks.processes.size() + 1;
    case RowKind::Thread:
        return trace().tasks.threads.size() + 1;
    case RowKind::Binary:
        return trace().spaces.binaries.size() + 1;
    case RowKind::Function:
        break;
    }
    return costs_->labels().size();
}

std::uint32_t CallTree::groupOf(const StackCost& cost, const CallPath& path) const {
    if (options_.grouping == TreeGrouping::Binary) {
        return binaryOf_[path.fromLeaf(0)];
    }
    if (cost.task == kNoTask) {
        return 0;
    }
    if (options_.grouping == TreeGrouping::Command) {
        return groupKeyOf(trace().tasks.tasks[cost.task].command);
    }
    const ThreadId thread = trace().tasks.tasks[cost.task].thread;
    return options_.grouping == TreeGrouping::Thread
               ? groupKeyOf(thread)
               : groupKeyOf(trace().tasks.threads[thread].process);
}

void CallTree::sumGroups(TreeLevel& level, const std::stop_token& stop) const {
    level.kind = kindOfGroups(options_.grouping);
    // A list of functions shows each under its own binary; a top-down tree shows whole paths, so
    // it puts each under the binary that was running.
    const bool byEveryFrame = level.kind == RowKind::Binary && options_.shape != TreeShape::TopDown;
    sumRows(level, stop,
            [&](RowSums& sums, std::uint32_t, const StackCost& cost, const CallPath& path) {
                sums.add(groupOf(cost, path), true, true);
                for (std::uint32_t steps = 1; byEveryFrame && steps < path.size(); ++steps) {
                    sums.add(binaryOf_[path.fromLeaf(steps)], false, true);
                }
            });
}

void CallTree::sumFunctions(TreeLevel& level, const std::stop_token& stop) const {
    level.listsAllFunctions = true;
    const bool showsCallers = options_.shape == TreeShape::BottomUp;
    const std::optional<std::uint32_t> onlyBinary = level.onlyBinary;
    sumRows(level, stop, [&](RowSums& sums, std::uint32_t, const StackCost&, const CallPath& path) {
        for (std::uint32_t steps = 0; steps < path.size(); ++steps) {
            const Label label = path.fromLeaf(steps);
            if (!onlyBinary || binaryOf_[label] == *onlyBinary) {
                sums.add(idOf(label), steps == 0, showsCallers && steps + 1 < path.size());
            }
        }
    });
    if (!matches_.empty()) {
        for (TreeRow& row : level.rows) {
            row.isRelevant = matches_[Label{row.id}] != 0;
        }
    }
}

void CallTree::sumNextFrames(TreeLevel& level, const std::stop_token& stop) const {
    const bool isTopDown = options_.shape == TreeShape::TopDown;
    sumRows(level, stop,
            [&](RowSums& sums, std::uint32_t steps, const StackCost&, const CallPath& path) {
                const bool goesOn = steps + 1 < path.size();
                if (isTopDown) {
                    sums.add(idOf(path.fromRoot(steps)), !goesOn, goesOn);
                } else {
                    sums.add(idOf(path.fromLeaf(steps)), steps == level.callerDepth, goesOn);
                }
            });
}

SharedLevel CallTree::roots(const std::stop_token& stop) const {
    auto level = std::make_shared<TreeLevel>();
    if (options_.grouping != TreeGrouping::None) {
        sumGroups(*level, stop);
    } else if (options_.shape == TreeShape::TopDown) {
        sumNextFrames(*level, stop);
    } else {
        sumFunctions(*level, stop);
    }
    return level;
}

SharedLevel CallTree::children(const TreeLevel& level, std::size_t row,
                               const std::stop_token& stop) const {
    auto below = std::make_shared<TreeLevel>();
    if (level.kind == RowKind::Function) {
        enterFunction(level, level.keyOf(row).label(), *below, stop);
    } else {
        enterGroup(level, level.rows[row].id, *below, stop);
    }
    return below;
}

void CallTree::enterGroup(const TreeLevel& from, std::uint32_t group, TreeLevel& to,
                          const std::stop_token& stop) const {
    const bool isTopDown = options_.shape == TreeShape::TopDown;
    if (from.kind == RowKind::Binary && !isTopDown) {
        to.onlyBinary = group;
    } else {
        keepMembers(from, to, stop,
                    [&](std::uint32_t, const StackCost& cost, const CallPath& path) {
                        return groupOf(cost, path) == group ? std::optional(0U) : std::nullopt;
                    });
    }
    if (isTopDown) {
        sumNextFrames(to, stop);
    } else {
        sumFunctions(to, stop);
    }
}

void CallTree::enterFunction(const TreeLevel& from, Label function, TreeLevel& to,
                             const std::stop_token& stop) const {
    const bool isTopDown = options_.shape == TreeShape::TopDown;
    const auto advance = [&](std::uint32_t steps, const StackCost&,
                             const CallPath& path) -> std::optional<std::uint32_t> {
        std::optional<std::uint32_t> found;
        if (from.listsAllFunctions) {
            found = path.find([&](Label label) { return label == function; });
        } else if ((isTopDown ? path.fromRoot(steps) : path.fromLeaf(steps)) == function) {
            found = steps;
        }
        return found && *found + 1 < path.size() ? std::optional(*found + 1) : std::nullopt;
    };
    keepMembers(from, to, stop, advance);
    to.callerDepth = from.callerDepth + 1;
    sumNextFrames(to, stop);
}

SharedLevel CallTree::callersOf(Label function, const std::stop_token& stop) const {
    auto callers = std::make_shared<TreeLevel>();
    sumRows(*callers, stop,
            [&](RowSums& sums, std::uint32_t, const StackCost&, const CallPath& path) {
                for (std::uint32_t steps = 0; steps + 1 < path.size(); ++steps) {
                    if (path.fromLeaf(steps) == function) {
                        sums.add(idOf(path.fromLeaf(steps + 1)), steps == 0, false);
                    }
                }
            });
    return callers;
}

SharedLevel CallTree::calleesOf(Label function, const std::stop_token& stop) const {
    auto callees = std::make_shared<TreeLevel>();
    sumRows(*callees, stop,
            [&](RowSums& sums, std::uint32_t, const StackCost&, const CallPath& path) {
                for (std::uint32_t steps = 1; steps < path.size(); ++steps) {
                    if (path.fromLeaf(steps) == function) {
                        sums.add(idOf(path.fromLeaf(steps - 1)), steps == 1, false);
                    }
                }
            });
    return callees;
}

bool CallTree::matches(RowKey key) const {
    return key.kind == RowKind::Function && !matches_.empty() && matches_[key.label()] != 0;
}

std::string CallTree::name(RowKey key) const {
    switch (key.kind) {
    case RowKind::Command:
        return key.id == 0 ? "[unknown task]" : trace().tasks.label(CommandId{key.id - 1});
    case RowKind::Process:
        return key.id == 0 ? "[unknown process]" : trace().tasks.label(ProcessId{key.id - 1});
    case RowKind::Thread:
        return key.id == 0 ? "[unknown thread]" : trace().tasks.label(ThreadId{key.id - 1});
    case RowKind::Binary:
        return key.id == 0 ? "[no binary]" : trace().spaces.binaries[BinaryId{key.id - 1}].path;
    case RowKind::Function:
        break;
    }
    return costs_->labels().name(key.label());
}

} // namespace perfscope
