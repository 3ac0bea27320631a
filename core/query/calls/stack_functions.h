// The functions that a recorded stack passes through.
#pragma once

#include "core/store/trace.h"

namespace perfscope {

/// Calls `visit(FunctionId)` for each, leaf first.
template <typename Visit>
void forEachFunctionOf(const Profile& profile, StackId stack, bool foldInlines, Visit visit) {
    for (const FrameId frame : profile.trace->stacks[stack]) {
        if (!foldInlines) {
            for (const FunctionId inlined : profile.names->inlinedAt(frame)) {
                visit(inlined);
            }
        }
        visit(profile.names->functionOf[frame]);
    }
}

} // namespace perfscope
