// Every stack of a profile as a path of labels: inlined functions added, transforms applied.
// It does not depend on the selection, so one serves any number of queries.
#pragma once

#include "core/query/calls/call_labels.h"
#include "core/query/calls/stack_transform.h"
#include "core/query/stack_costs.h"

#include <array>
#include <optional>
#include <vector>

namespace perfscope {

/// Stored like a stack of the StackTable: its length, then a code for each frame, leaf first.
/// A stack that needs no change is its own path, and takes no memory.
using StoredPath = const FrameId*;

/// Never empty.
class CallPath {
public:
    CallPath(StoredPath stored, const Label* labelOfCode, Label root)
        : codes_(stored + 1),
          codeCount_(static_cast<std::uint32_t>(*stored)),
          root_(root),
          labelOf_(labelOfCode) {}

    std::uint32_t size() const { return codeCount_ + (root_ == kNoRoot ? 0 : 1); }
    Label fromLeaf(std::uint32_t steps) const {
        return steps < codeCount_ ? labelOf_[indexOf(codes_[steps])] : root_;
    }
    Label fromRoot(std::uint32_t steps) const { return fromLeaf(size() - 1 - steps); }

    /// The steps from the leaf to the innermost frame for which `test(label)` holds.
    template <typename Test>
    std::optional<std::uint32_t> find(Test test) const {
        for (std::uint32_t steps = 0; steps < size(); ++steps) {
            if (test(fromLeaf(steps))) {
                return steps;
            }
        }
        return std::nullopt;
    }
    bool holdsAny(const LabelSet& labels) const {
        return find([&](Label label) { return labels[label] != 0; }).has_value();
    }

private:
    const FrameId* codes_;
    std::uint32_t codeCount_;
    Label root_;
    const Label* labelOf_;
};

class CallPaths {
public:
    /// `baseline` is another trace, whose stacks are then asked for with Side::Baseline.
    CallPaths(const Profile& profile, StackShape shape, const std::optional<Profile>& baseline = {},
              const std::stop_token& stop = {});
    CallPaths(const CallPaths&) = delete;
    CallPaths& operator=(const CallPaths&) = delete;

    const CallLabels& labels() const { return labels_; }
    const StackShape& shape() const { return shape_; }

    /// Absent when a transform drops the stack.
    std::optional<CallPath> pathOf(StackId stack, Side side = Side::Current) const {
        const StoredPath path = stored(stack, side);
        return path == nullptr ? std::nullopt : std::optional(view(path));
    }

    /// For loops that keep millions of paths. Null when a transform drops the stack.
    StoredPath stored(StackId stack, Side side) const {
        return stack == kEmptyStack ? emptyStackPath_ : starts_[indexOf(side)][indexOf(stack)];
    }
    CallPath view(StoredPath path, Label root = kNoRoot) const {
        return {path, labelOfCode_.data(), root};
    }
    /// With its group at the root. No transform may drop the stack.
    CallPath groupedPathOf(const StackCost& cost, Side side = Side::Current) const {
        return view(stored(cost.stack, side), labels_.rootOf(side, cost.task));
    }

private:
    class Rewriter;

    void labelFrames();
    void rewriteStacks(Side side, const Rewriter& rewriter, const std::stop_token& stop);
    FrameId codeOf(Label label) const;

    CallLabels labels_;
    StackShape shape_;
    /// The codes are the current profile's FrameIds, followed by one for each label.
    Column<Label> labelOfCode_;
    std::array<const StoredPath*, 2> starts_{};
    std::array<Column<StoredPath>, 2> rewrittenStarts_;
    std::array<std::vector<std::vector<FrameId>>, 2> rewrittenBlocks_;
    std::array<FrameId, 2> noStack_{};
    StoredPath emptyStackPath_ = nullptr;
};

} // namespace perfscope
