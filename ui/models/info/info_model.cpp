#include "ui/models/info/info_model.h"

#include "core/query/describe.h"
#include "core/query/weighting.h"

#include <algorithm>

namespace perfscope {
namespace {

std::vector<BinaryUse> binaryUses(const Profile& profile, const std::stop_token& stop) {
    const Trace& trace = *profile.trace;
    std::vector<BinaryUse> uses;
    for (const BinaryId binary : trace.spaces.binaries.ids()) {
        uses.push_back({binary});
    }
    std::vector<const StackCost*> lastCounted(uses.size());
    const SampleSet all(0, trace.samples.size());
    for (const StackCost& cost : sumByStack(profile, all, nullptr, CostSplit::ByStack, stop)) {
        throwIfStopped(stop);
        bool isLeaf = true;
        for (const FrameId frame : trace.stacks[cost.stack]) {
            const MappingId mapping = trace.stacks.frames[frame].mapping;
            if (mapping != kNoMapping) {
                const std::size_t binary = indexOf(trace.spaces.mappings[mapping].binary);
                const bool isNew = std::exchange(lastCounted[binary], &cost) != &cost;
                uses[binary].ownSamples += isLeaf ? cost.amount : 0;
                uses[binary].stackSamples += isNew ? cost.amount : 0;
            }
            isLeaf = false;
        }
    }
    std::erase_if(uses, [](const BinaryUse& use) { return use.stackSamples == 0; });
    std::ranges::stable_sort(uses, std::greater(), [](const BinaryUse& use) {
        return std::pair(use.ownSamples, use.stackSamples);
    });
    return uses;
}

} // namespace

InfoModel::InfoModel(Session& session, QObject* parent) : SessionModel(session, {}, parent) {
    // Not through the base, which would keep the facts waiting for the names.
    session.onChange(Change::Names, this, [this] { invalidate(); });
}

void InfoModel::refresh() {
    query(
        [](const Snapshot& now, const std::stop_token& stop) {
            return TraceInfo{now.profile, describeTrace(now.profile), allNotices(now.profile),
                             binaryUses(now.profile, stop)};
        },
        [this](TraceInfo info) { info_ = std::move(info); });
}

} // namespace perfscope
