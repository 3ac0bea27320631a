// The samples that the timeline shows, indexed by track off the GUI thread.
#pragma once

#include "core/query/timeline/gap_index.h"
#include "core/query/timeline/track_index.h"
#include "ui/models/session_model.h"

#include <memory>

namespace perfscope {

/// What both models have in common.
class TrackModel : public SessionModel {
    Q_OBJECT

public:
    using SessionModel::SessionModel;

    /// From now on, the Command tracks have their samples.
    void indexCommands() {
        if (!std::exchange(hasCommands_, true)) {
            invalidate();
        }
    }

protected:
    bool hasCommands() const { return hasCommands_; }

private:
    bool hasCommands_ = false;
};

/// Follows the event and the filter, but not the range: the timeline shows the whole trace.
class TimelineModel : public TrackModel {
    Q_OBJECT

public:
    struct Indexes {
        std::optional<EventId> event;
        bool hasCommands = false;
        std::shared_ptr<const TrackIndex> ofEvent;
        /// Those that pass the filter; without one, the same index.
        std::shared_ptr<const TrackIndex> matches;
        std::shared_ptr<const GapIndex> gaps;

        bool isFiltered() const { return matches != ofEvent; }
    };

    explicit TimelineModel(Session& session);

    /// Null until the first query has ended.
    const Indexes* indexes() const { return indexes_.get(); }

protected:
    void refresh() override;

private:
    std::shared_ptr<const Indexes> indexes_;
};

/// Of the samples that pass the filter, those that have the current function on their stack.
class HighlightModel : public TrackModel {
    Q_OBJECT

public:
    explicit HighlightModel(Session& session);

    /// Null without a current function, and while the index is out of date.
    const TrackIndex* index() const { return index_.get(); }

protected:
    void refresh() override;

private:
    void drop();

    std::shared_ptr<const TrackIndex> index_;
};

} // namespace perfscope
