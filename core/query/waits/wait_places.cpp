#include "core/query/waits/wait_places.h"

#include "core/base/text.h"
#include "core/store/stacks.h"
#include "core/store/trace.h"

#include <algorithm>

namespace perfscope {
namespace {

bool isPartOfSwitching(std::string_view name) {
    return name.empty() || name.contains("schedule") || name.contains("sched_switch") ||
           name.starts_with("perf_") || name.starts_with("__perf_") || name.starts_with("___perf_");
}

/// In a static binary only the names tell, and those that begin with "__" are the library's.
bool isOfTheCLibrary(const Profile& profile, FunctionId id) {
    const Function& function = profile.names->functions[id];
    const std::string_view file =
        function.binary ? baseName(profile.trace->spaces.binaries[*function.binary].path) : "";
    return function.name.starts_with("__") || function.name == "start_thread" ||
           function.name == "_start" || file.starts_with("libc.so") || file.starts_with("libc-") ||
           file.starts_with("libpthread");
}

void trimLibraryFrames(const Profile& profile, WaitSite& site) {
    std::vector<FunctionId>& functions = site.functions;
    // What frame pointers give beyond the function that calls main is not a caller.
    const auto start = std::ranges::find_if(functions, [&](FunctionId function) {
        return profile.names->functions[function].name.starts_with("__libc_start_");
    });
    functions.erase(start == functions.end() ? start : start + 1, functions.end());
    const auto isOwn = [&](FunctionId function) { return !isOfTheCLibrary(profile, function); };
    const auto first = std::ranges::find_if(functions, isOwn);
    if (first == functions.end()) {
        return;
    }
    if (first != functions.begin()) {
        site.channel = functions.front();
    }
    functions = {first, std::find_if(functions.rbegin(), functions.rend(), isOwn).base()};
}

} // namespace

WaitSite siteOf(const Profile& profile, StackId stack) {
    const StackTable& stacks = profile.trace->stacks;
    const Names& names = *profile.names;
    WaitSite site;
    std::vector<FunctionId> inKernel;
    for (const FrameId frame : stacks[stack]) {
        const FunctionId function = names.functionOf[frame];
        if (stacks.frames[frame].mode != CpuMode::Kernel) {
            const std::span<const FunctionId> inlined = names.inlinedAt(frame);
            site.functions.append_range(inlined);
            site.functions.push_back(function);
        } else if (!inKernel.empty() || !isPartOfSwitching(names.functions[function].name)) {
            inKernel.push_back(function);
        }
    }
    // The mark of a stack that was cut short is no place.
    while (!site.functions.empty() && !names.functions[site.functions.back()].binary) {
        site.functions.pop_back();
    }
    trimLibraryFrames(profile, site);
    if (!inKernel.empty()) {
        site.channel = inKernel.front();
    }
    if (site.functions.empty()) {
        site.functions = std::move(inKernel);
    }
    return site;
}

std::string siteLabel(const Profile& profile, const WaitSite& site) {
    std::string label;
    for (const FunctionId function : site.functions) {
        label += label.empty() ? "" : " ← ";
        label += shownName(*profile.trace, profile.names->functions[function]);
    }
    return label;
}

} // namespace perfscope
