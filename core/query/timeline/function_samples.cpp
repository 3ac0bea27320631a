#include "core/query/timeline/function_samples.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/symbols/namesakes.h"

#include <algorithm>

namespace perfscope {

namespace {

/// A byte for each index, since threads cannot share the words of a vector<bool>.
template <typename Test>
std::vector<std::uint8_t> markEach(std::size_t count, const std::stop_token& stop, Test test) {
    std::vector<std::uint8_t> marks(count);
    parallelBlocks(count, RowSet::kBlockSize, [&](std::size_t begin, std::size_t end) {
        throwIfStopped(stop);
        for (std::size_t index = begin; index < end; ++index) {
            marks[index] = test(index) ? 1 : 0;
        }
    });
    return marks;
}

} // namespace

RowSet samplesInFunction(const Profile& profile, const RowSet& samples, std::string_view label,
                         std::string_view binary, const std::stop_token& stop) {
    const Trace& trace = *profile.trace;
    const Names& names = *profile.names;
    const auto functions = markEach(names.functions.size(), stop, [&](std::size_t index) {
        const Function& function = names.functions[static_cast<FunctionId>(index)];
        const bool isInBinary =
            binary.empty() ||
            (function.binary && trace.spaces.binaries[*function.binary].path == binary);
        return isInBinary && isCalled(trace, function, label);
    });
    const auto isWanted = [&](FunctionId function) { return functions[indexOf(function)] != 0; };
    const auto frames = markEach(names.functionOf.size(), stop, [&](std::size_t index) {
        const auto frame = static_cast<FrameId>(index);
        return isWanted(names.functionOf[frame]) ||
               std::ranges::any_of(names.inlinedAt(frame), isWanted);
    });
    const auto stacks = markEach(trace.stacks.size(), stop, [&](std::size_t index) {
        return std::ranges::any_of(trace.stacks[static_cast<StackId>(index)],
                                   [&](FrameId frame) { return frames[indexOf(frame)] != 0; });
    });

    return samples.whereEach(stop, [&](SampleIndex sample) {
        return stacks[indexOf(trace.samples.stack[sample])] != 0;
    });
}

} // namespace perfscope
