#include "core/base/progress.h"

#include "core/base/errors.h"

#include <algorithm>

namespace perfscope {

void Progress::beginStage(std::string name, std::uint64_t total) {
    throwIfStopped(stopToken());
    const std::scoped_lock lock(mutex_);
    stage_ = std::move(name);
    total_ = total;
    done_ = 0;
}

void Progress::advance(std::uint64_t amount) {
    if (stop_.stop_requested()) {
        throw Cancelled();
    }
    done_.fetch_add(amount, std::memory_order_relaxed);
}

Progress::State Progress::state() const {
    const std::scoped_lock lock(mutex_);
    if (total_ == 0) {
        return {stage_, std::nullopt};
    }
    return {stage_, std::min(1.0, static_cast<double>(done_) / static_cast<double>(total_))};
}

} // namespace perfscope
