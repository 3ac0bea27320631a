// A value that is made when it is first wanted, once, whichever threads want it.
#pragma once

#include <mutex>
#include <optional>

namespace perfscope {

template <typename T>
class Lazy {
public:
    /// If `make` throws, the next call tries again.
    template <typename Make>
    const T& get(Make make) const {
        const std::scoped_lock lock(mutex_);
        if (!value_) {
            value_.emplace(make());
        }
        return *value_;
    }

private:
    mutable std::mutex mutex_;
    mutable std::optional<T> value_;
};

} // namespace perfscope
