// Changes to stacks before they are summed. They go by name, so they outlive a renaming.
#pragma once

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
    /// A function's label, or a binary's recorded path.
    std::string name;

    bool operator==(const StackTransform&) const = default;
};

struct StackShape {
    /// Applied in order.
    std::vector<StackTransform> transforms;
    /// Counts inlined functions as part of the function that holds them.
    bool foldInlines = false;
    /// Makes one frame of a function that calls itself directly.
    bool foldRecursion = false;

    bool operator==(const StackShape&) const = default;
};

} // namespace perfscope
