#include "ui/models/snapshot.h"

#include "core/base/errors.h"

#include <QScopeGuard>

namespace perfscope {

const SampleSet& SharedSamples::get(const Profile& profile, const Selection& selection,
                                    const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    if (!finished_.wait(lock, stop, [this] { return !isSelecting_; })) {
        throw Cancelled();
    }
    if (!samples_) {
        // When this query is stopped, the next one that waits takes over.
        isSelecting_ = true;
        lock.unlock();
        const auto handOver = qScopeGuard([&] {
            lock.lock();
            isSelecting_ = false;
            finished_.notify_all();
        });
        samples_ = selectSamples(profile, selection, stop);
    }
    return *samples_;
}

} // namespace perfscope
