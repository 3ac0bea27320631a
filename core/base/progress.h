// The link between long work and whoever waits for it: stage, fraction done, and cancellation.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

namespace perfscope {

/// Every member may be called from any thread. The watcher polls `state`.
class Progress {
public:
    struct State {
        std::string stage;
        std::optional<double> fraction;
    };

    /// A `total` of 0 means that the amount of work is unknown. Throws Cancelled.
    void beginStage(std::string name, std::uint64_t total = 0);
    /// Throws Cancelled.
    void advance(std::uint64_t amount);

    State state() const;
    void cancel() { stop_.request_stop(); }
    std::stop_token stopToken() const { return stop_.get_token(); }

private:
    mutable std::mutex mutex_;
    std::string stage_;
    std::uint64_t total_ = 0;
    std::atomic<std::uint64_t> done_ = 0;
    std::stop_source stop_;
};

} // namespace perfscope
