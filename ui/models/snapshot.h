// What a query needs of the session, as a value that it can take to another thread.
#pragma once

#include "core/query/calls/stack_transform.h"
#include "core/query/selection.h"

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace perfscope {

/// What the selection is compared with: another trace, or another time range of this one.
struct Baseline {
    Profile profile;
    /// The session's filter and weight, its event as this profile numbers it, and the baseline's
    /// own range. The event is absent when this profile has none of that name.
    Selection selection;
    /// The file's name, or the range.
    std::string label;
};

/// A selection's samples, found by the first query that asks and kept for the others.
class SharedSamples {
public:
    const SampleSet& get(const Profile& profile, const Selection& selection,
                         const std::stop_token& stop);

private:
    std::mutex mutex_;
    std::condition_variable_any finished_;
    bool isSelecting_ = false;
    std::optional<SampleSet> samples_;
};

struct Snapshot {
    Profile profile;
    Selection selection;
    StackShape shape;
    std::optional<Baseline> baseline;
    std::shared_ptr<SharedSamples> shared;

    /// Call it off the GUI thread. It lives as long as the snapshot. Throws as selectSamples does.
    const SampleSet& samples(const std::stop_token& stop) const {
        return shared->get(profile, selection, stop);
    }
    /// The same, for a result that outlives the snapshot.
    std::shared_ptr<const SampleSet> sharedSamples(const std::stop_token& stop) const {
        return {shared, &samples(stop)};
    }
};

} // namespace perfscope
