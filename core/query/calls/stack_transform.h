// Changes to stacks before they are summed. They go by name, so they outlive a renaming.
#pragma once

#include "core/store/mappings.h"
#include "core/store/names.h"
#include "core/store/tasks.h"

#include <array>
#include <string>
#include <vector>

namespace perfscope {

struct StackTransform {
    enum class Action {
        /// Keeps the stacks that hold the target, from its outermost frame down.
        Focus,
        /// Drops the stacks that hold the target.
        Exclude,
        /// A function takes over the cost of all it calls. Each unbroken run of a binary's frames
        /// becomes the outermost of them.
        Fold,
        /// Removes the target's frames, so that their callers take their cost and callees.
        Skip,
    };
    enum class Target { Function, Binary };

    Action action = Action::Focus;
    Target target = Target::Function;
    /// A function's label, or a binary's recorded path or file name.
    std::string name;

    bool operator==(const StackTransform&) const = default;
};

/// The option that gives a transform on the command line, without its dashes: "focus-binary".
inline std::string optionOfTransform(StackTransform::Action action, StackTransform::Target target) {
    constexpr std::array kNames{"focus", "exclude", "fold", "skip"};
    return kNames[indexOf(action)] +
           std::string(target == StackTransform::Target::Binary ? "-binary" : "");
}

/// What goes under each stack of a flame graph or an export.
enum class RootGroup { None, Command, Process, Thread };
/// As --group takes them.
inline constexpr std::array<std::string_view, 4> kRootGroupNames{"none", "comm", "pid", "tid"};

struct StackShape {
    /// Applied in order.
    std::vector<StackTransform> transforms;
    /// Counts inlined functions as part of the function that holds them.
    bool foldInlines = false;
    /// Makes one frame of a function that calls itself directly.
    bool foldRecursion = false;
    /// Keeps only the functions of interpreted and JIT-compiled code, each with its tiers as one.
    bool onlyScripts = false;
    /// Leaves the idle task out of costs that are CPU time.
    bool hidesIdle = false;
    RootGroup group = RootGroup::None;

    bool changesFrames() const {
        return !transforms.empty() || foldInlines || foldRecursion || onlyScripts;
    }

    bool operator==(const StackShape&) const = default;
};

} // namespace perfscope
