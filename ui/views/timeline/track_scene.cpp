#include "ui/views/timeline/track_scene.h"

#include "ui/views/common/widgets.h"
#include "ui/views/timeline/span_lane.h"

#include <algorithm>
#include <iterator>

namespace perfscope {

namespace {

constexpr int kSectionHeight = 19;
/// Room for the name.
constexpr int kLowestRow = 24;
constexpr int kLaneSpacing = 1;
/// Above the first lane, and below the last with the line between tracks.
constexpr int kRowPadding = 2;
const LaneType kSampleLaneType{.rank = kSampleLaneRank, .title = "samples"};

} // namespace

TrackScene::TrackScene(Session& session, QWidget& view)
    : model_(session),
      highlight_(session),
      sampleLane_(model_, highlight_),
      laneRunner_(session.activity()),
      lanes_{{&kSampleLaneType, {std::shared_ptr<void>(), &sampleLane_}}} {
    if (session.askedGroup() == RootGroup::Command) {
        setArrangement({.grouping = TrackGrouping::Command});
    }
    activateWhileShown(model_, view);
    activateWhileShown(highlight_, view);
    connect(&model_, &SessionModel::updated, this, &TrackScene::collectTracks);
    connect(&highlight_, &SessionModel::updated, this, &TrackScene::repaint);
    connect(&session, &Session::changed, this, &TrackScene::repaint);
    connect(&laneRunner_, &QueryRunner::failed, &session, &Session::reportFailure);
    makeLanes();
}

void TrackScene::makeLanes() {
    struct Made {
        /// Outlives the providers, which point into it, if the timeline goes first.
        std::shared_ptr<const Trace> trace;
        std::vector<Lane> lanes;
    };
    laneRunner_.run(
        [trace = session().profile().trace](const std::stop_token& stop) {
            Made made{trace};
            for (const LaneType& type : allLaneTypes()) {
                if (std::shared_ptr<const LaneProvider> provider = type.make(*trace, stop)) {
                    made.lanes.push_back({&type, std::move(provider)});
                }
            }

            return made;
        },
        [this](Made made) {
            std::ranges::move(made.lanes, std::back_inserter(lanes_));
            std::ranges::stable_sort(lanes_, {}, [](const Lane& lane) { return lane.type->rank; });
            Q_EMIT lanesArrived();
            followLanes();
        });
}

void TrackScene::followLanes() {
    tracksOfLanes_.clear();
    for (const Lane& lane : lanes_) {
        std::ranges::copy(lane.provider->tracks(), std::back_inserter(tracksOfLanes_));
    }
    std::ranges::sort(tracksOfLanes_);
    tracksOfLanes_.erase(std::ranges::unique(tracksOfLanes_).begin(), tracksOfLanes_.end());
    std::erase_if(arrangement_.pinned, [this](TrackKey track) {
        return !track.canHaveSamples() && !std::ranges::binary_search(tracksOfLanes_, track);
    });
    collectTracks();
}

void TrackScene::collectTracks() {
    tracks_.clear();
    if (model_.indexes() != nullptr) {
        std::ranges::set_union(model_.indexes()->ofEvent->tracks(), tracksOfLanes_,
                               std::back_inserter(tracks_));
    }
    layOut();
}

QString TrackScene::emptyReason() const {
    if (!model_.error().isEmpty()) {
        return model_.error();
    }
    if (!rows_.empty()) {
        return {};
    }
    if (model_.indexes() == nullptr) {
        return "Indexing the samples…";
    }
    if (tracks_.empty()) {
        return "The selected event has no samples that can be placed in time.";
    }
    return arrangement_.search.empty() ? "No track has samples that pass the filter."
                                       : "No track matches the search.";
}

void TrackScene::place(PlacedRow row) {
    row.top = height();
    if (row.isSection) {
        row.height = kSectionHeight;
    } else {
        row.canExpand = !row.isGroup() && std::ranges::any_of(lanes_, [&](const Lane& lane) {
            return lane.type->needsExpansion && lane.provider->height(row.key) > 0;
        });
        row.isExpanded = expanded_.contains(row.key);
        const PlacedLane last = lanesOf(row).back();
        row.height = std::max(last.top + last.height + kRowPadding, kLowestRow);
        rowsByKey_.emplace_back(row.key, rows_.size());
    }
    rows_.push_back(row);
}

void TrackScene::layOut() {
    rows_.clear();
    rowsByKey_.clear();
    if (model_.indexes() != nullptr) {
        for (const TrackKey track : arrangement_.pinned) {
            place({{.key = track}, true});
        }
        for (const TrackRow& row :
             arrangeTracks(session().trace(), tracks_, *model_.indexes()->matches, arrangement_)) {
            place({row});
        }
    }
    std::ranges::sort(rowsByKey_);
    Q_EMIT layoutChanged();
    Q_EMIT contentChanged();
}

std::optional<std::size_t> TrackScene::rowOf(TrackKey track) const {
    const auto found = std::ranges::lower_bound(rowsByKey_, std::pair(track, std::size_t{0}));
    return found != rowsByKey_.end() && found->first == track ? std::optional(found->second)
                                                              : std::nullopt;
}

std::vector<PlacedLane> TrackScene::lanesOf(const PlacedRow& row) const {
    std::vector<PlacedLane> placed;
    int top = kRowPadding;
    for (const Lane& lane : lanes_) {
        const bool isShown = !row.isSection && (row.isExpanded || !lane.type->needsExpansion);
        if (const int height = isShown ? lane.provider->height(row.key) : 0; height > 0) {
            placed.push_back({lane.provider.get(), lane.type->title, top, height});
            top += height + kLaneSpacing;
        }
    }
    return placed;
}

std::vector<const LaneProvider*> TrackScene::providers() const {
    std::vector<const LaneProvider*> all;
    all.reserve(lanes_.size());
    for (const Lane& lane : lanes_) {
        all.push_back(lane.provider.get());
    }
    return all;
}

std::vector<LegendGroup> TrackScene::legend() const {
    std::vector<LegendGroup> groups;
    for (const Lane& lane : lanes_) {
        if (lane.type->needsExpansion && expanded_.empty()) {
            continue;
        }
        if (std::vector<LegendEntry> entries = lane.provider->legend(); !entries.empty()) {
            groups.push_back({lane.type->title, std::move(entries)});
        }
    }
    return groups;
}

std::span<const SampleIndex> TrackScene::samplesOf(TrackKey track) const {
    return model_.indexes()->matches->samplesOf(track);
}

LaneContext TrackScene::contextOf(TrackKey track, const TimeScale& scale, int height) const {
    return {session(), session().profile(), track, scale, height, samplesOf(track)};
}

void TrackScene::setArrangement(TrackArrangement arrangement) {
    arrangement_ = std::move(arrangement);
    if (arrangement_.grouping == TrackGrouping::Command) {
        model_.indexCommands();
        highlight_.indexCommands();
    }
    layOut();
}

bool TrackScene::isPinned(TrackKey track) const {
    return std::ranges::contains(arrangement_.pinned, track);
}

void TrackScene::togglePin(TrackKey track) {
    if (std::erase(arrangement_.pinned, track) == 0) {
        arrangement_.pinned.push_back(track);
    }
    layOut();
}

void TrackScene::toggle(const PlacedRow& row) {
    if (row.isSection) {
        arrangement_.openSections[row.key.kind] = !row.isOpen;
    } else if (row.isGroup() && !row.isPinned) {
        arrangement_.openGroups[row.key] = !row.isOpen;
    } else if (row.canExpand && expanded_.erase(row.key) == 0) {
        expanded_.insert(row.key);
    }
    layOut();
}

void TrackScene::setAllProcessesOpen(bool open) {
    for (const ProcessId process : session().trace().tasks.processes.ids()) {
        arrangement_.openGroups[TrackKey::ofProcess(process)] = open;
        arrangement_
            .openGroups[TrackKey::ofCommand(session().trace().tasks.processes[process].command)] =
            open;
    }
    layOut();
}

std::optional<std::size_t> TrackScene::uncover(TrackKey track) {
    if (!rowOf(track) && std::ranges::binary_search(tracks_, track)) {
        arrangement_.openSections[track.kind] = true;
        if (track.kind == TrackKind::Thread) {
            const Thread& thread = session().trace().tasks.threads[track.thread()];
            arrangement_.openGroups[TrackKey::ofProcess(thread.process)] = true;
            arrangement_.openGroups[TrackKey::ofCommand(
                session().trace().tasks.processes[thread.process].command)] = true;
        }
        layOut();
    }
    return rowOf(track);
}

} // namespace perfscope
