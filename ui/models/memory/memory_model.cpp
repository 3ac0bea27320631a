#include "ui/models/memory/memory_model.h"

#include "core/query/memory/memory_selection.h"

namespace perfscope {

std::shared_ptr<const SampleSet> memorySamples(const Snapshot& snapshot,
                                               const std::stop_token& stop) {
    const Selection selection = memorySelection(*snapshot.profile.trace, snapshot.selection);
    return selection == snapshot.selection
               ? snapshot.sharedSamples(stop)
               : std::make_shared<SampleSet>(selectSamples(snapshot.profile, selection, stop));
}

} // namespace perfscope
