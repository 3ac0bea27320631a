// Lists that a file adds itself to, so that a new decoder, tab or subcommand touches no other.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

namespace perfscope {

/// Define one at namespace scope to add an entry. Entries with a `rank` member are in its order.
template <typename Entry>
class Registration {
public:
    explicit Registration(Entry entry) {
        auto& all = entries();
        auto place = all.end();
        if constexpr (requires { entry.rank; }) {
            place = std::ranges::upper_bound(all, entry.rank, {}, &Entry::rank);
        }
        all.insert(place, std::move(entry));
    }

    static const std::vector<Entry>& all() { return entries(); }

private:
    static std::vector<Entry>& entries() {
        static std::vector<Entry> list;
        return list;
    }
};

} // namespace perfscope
