#include "core/query/calls/call_paths.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/query/calls/stack_functions.h"

#include <algorithm>

namespace perfscope {
namespace {

constexpr std::size_t kStacksPerBlock = 16384;

LabelSet targetsOf(const StackTransform& transform, const CallLabels& labels) {
    return labels.where([&](Label label) {
        return transform.target == StackTransform::Target::Binary
                   ? labels.binaryPath(label) == transform.name ||
                         baseName(labels.binaryPath(label)) == transform.name
                   : labels.isCalled(label, transform.name);
    });
}

/// Of each run of neighbours that are `alike`, keeps the one nearest to the root.
template <typename Alike>
void keepOutermostOfRuns(std::vector<Label>& path, Alike alike) {
    path.erase(path.begin(), std::unique(path.rbegin(), path.rend(), alike).base());
}

/// `path` is leaf first, and is left empty when the stack is dropped.
void applyTransform(const StackTransform& transform, const LabelSet& targets,
                    std::vector<Label>& path) {
    const auto isTarget = [&](Label label) { return targets[label] != 0; };
    const auto pastOutermost = std::find_if(path.rbegin(), path.rend(), isTarget).base();
    if (pastOutermost == path.begin() && transform.action != StackTransform::Action::Focus) {
        return;
    }
    switch (transform.action) {
    case StackTransform::Action::Focus:
        path.erase(pastOutermost, path.end());
        break;
    case StackTransform::Action::Exclude:
        path.clear();
        break;
    case StackTransform::Action::Fold:
        if (transform.target == StackTransform::Target::Function) {
            path.erase(path.begin(), pastOutermost - 1);
        } else {
            keepOutermostOfRuns(path, [&](Label a, Label b) { return isTarget(a) && isTarget(b); });
        }
        break;
    case StackTransform::Action::Skip:
        std::erase_if(path, isTarget);
        if (path.empty()) {
            path.push_back(kNoStackLabel);
        }
        break;
    }
}

} // namespace

/// Turns a stack into its labels under a shape.
class CallPaths::Rewriter {
public:
    Rewriter(const CallLabels& labels, const StackShape& shape) : labels_(labels), shape_(shape) {
        for (const StackTransform& transform : shape.transforms) {
            targets_.push_back(targetsOf(transform, labels));
        }
        const Names& names = *labels.profile().names;
        if (!shape.foldInlines && !names.inlinedFunctions.empty()) {
            hasInlines_.resize(names.functionOf.size());
            for (const FrameId frame : names.functionOf.ids()) {
                hasInlines_[frame] = names.inlinedAt(frame).empty() ? 0 : 1;
            }
        }
    }

    bool changesEveryStack(Side side) const {
        return side == Side::Baseline || !targets_.empty() || shape_.foldRecursion ||
               shape_.onlyScripts;
    }
    bool changesAnyStack(Side side) const {
        return changesEveryStack(side) || !hasInlines_.empty();
    }
    bool changes(Side side, std::span<const FrameId> frames) const {
        return changesEveryStack(side) ||
               std::ranges::any_of(frames, [&](FrameId frame) { return hasInlines_[frame] != 0; });
    }

    void rewrite(Side side, StackId stack, std::vector<Label>& path) const {
        path.clear();
        forEachFunctionOf(
            labels_.profile(side), stack, shape_.foldInlines,
            [&](FunctionId function) { path.push_back(labels_.labelOf(side, function)); });
        if (path.empty()) {
            path.push_back(kNoStackLabel);
        } else if (shape_.onlyScripts) {
            std::erase(path, kNativeLabel);
            if (path.empty() || path.front() == kCutShortLabel) {
                path.assign(1, kNativeLabel);
            }
        }
        for (std::size_t step = 0; step < targets_.size(); ++step) {
            applyTransform(shape_.transforms[step], targets_[step], path);
        }
        if (shape_.foldRecursion) {
            keepOutermostOfRuns(path, std::equal_to());
        }
    }

private:
    const CallLabels& labels_;
    const StackShape& shape_;
    std::vector<LabelSet> targets_;
    IdVector<FrameId, std::uint8_t> hasInlines_;
};

CallPaths::CallPaths(const Profile& profile, StackShape shape,
                     const std::optional<Profile>& baseline, const std::stop_token& stop)
    : labels_(profile, baseline, stop, shape), shape_(std::move(shape)) {
    labelFrames();
    const Rewriter rewriter(labels_, shape_);
    rewriteStacks(Side::Current, rewriter, stop);
    if (labels_.hasOtherTrace()) {
        rewriteStacks(Side::Baseline, rewriter, stop);
    } else {
        starts_[indexOf(Side::Baseline)] = starts_[indexOf(Side::Current)];
    }

    std::vector<Label> path;
    rewriter.rewrite(Side::Current, kEmptyStack, path);
    noStack_ = {FrameId{1}, codeOf(kNoStackLabel)};
    emptyStackPath_ = path.empty() ? nullptr : noStack_.data();
}

FrameId CallPaths::codeOf(Label label) const {
    return static_cast<FrameId>(labelOfCode_.size() - labels_.size() + indexOf(label));
}

void CallPaths::labelFrames() {
    const auto& functionOf = labels_.profile().names->functionOf;
    const std::size_t frameCount = functionOf.size();
    labelOfCode_.resize(frameCount + labels_.size());
    parallelBlocks(labelOfCode_.size(), kStacksPerBlock, [&](std::size_t begin, std::size_t end) {
        for (std::size_t code = begin; code < end; ++code) {
            labelOfCode_[code] =
                code < frameCount
                    ? labels_.labelOf(Side::Current, functionOf[static_cast<FrameId>(code)])
                    : static_cast<Label>(code - frameCount);
        }
    });
}

void CallPaths::rewriteStacks(Side side, const Rewriter& rewriter, const std::stop_token& stop) {
    const StackTable& stacks = labels_.profile(side).trace->stacks;
    if (!rewriter.changesAnyStack(side)) {
        starts_[indexOf(side)] = stacks.starts.data();
        return;
    }
    Column<StoredPath>& starts = rewrittenStarts_[indexOf(side)];
    auto& blocks = rewrittenBlocks_[indexOf(side)];
    starts.resize(stacks.size());
    starts_[indexOf(side)] = starts.data();
    blocks.resize(blockCount(stacks.size(), kStacksPerBlock));
    const std::size_t firstLabelCode = indexOf(codeOf(Label{}));

    parallelBlocks(stacks.size(), kStacksPerBlock, [&](std::size_t begin, std::size_t end) {
        throwIfStopped(stop);
        std::vector<FrameId>& block = blocks[begin / kStacksPerBlock];
        std::vector<std::pair<std::size_t, std::size_t>> placeOfStack;
        std::vector<Label> path;
        for (std::size_t index = begin; index < end; ++index) {
            const auto stack = static_cast<StackId>(index);
            const bool changes = rewriter.changes(side, stacks[stack]);
            starts[index] = changes ? nullptr : stacks.starts[index];
            if (!changes) {
                continue;
            }
            rewriter.rewrite(side, stack, path);
            if (path.empty()) {
                continue;
            }
            const std::size_t place = block.size();
            placeOfStack.emplace_back(index, place);
            block.resize(place + 1 + path.size());
            block[place] = static_cast<FrameId>(path.size());
            std::ranges::transform(path, &block[place + 1], [&](Label label) {
                return static_cast<FrameId>(firstLabelCode + indexOf(label));
            });
        }
        block.shrink_to_fit();
        for (const auto& [index, place] : placeOfStack) {
            starts[index] = &block[place];
        }
    });
}

} // namespace perfscope
