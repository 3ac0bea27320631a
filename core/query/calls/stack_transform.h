// Changes to stacks before they are summed. They go by name, so they outlive a renaming.
#pragma once

#include "core/store/mappings.h"
#include "core/store/names.h"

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
