// Changes to stacks before they are summed. They go by name, so they outlive a renaming.
#pragma once

#include <string>
#include <vector>

namespace perfscope {

struct StackTransform {
    enum class Action { Focus, Exclude, Fold };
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

    bool operator==(const StackShape&) const = default;
};

} // namespace perfscope
