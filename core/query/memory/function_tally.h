// Finds the function that most of some samples lie in.
#pragma once

#include "core/store/trace.h"

#include <absl/container/flat_hash_map.h>

namespace perfscope {

class FunctionTally {
public:
    struct Entry {
        std::uint64_t amount = 0;
        SampleIndex firstSample = UINT32_MAX;
    };

    void add(const Profile& profile, SampleIndex sample, std::uint64_t amount) {
        const std::optional<FrameId> leaf = profile.trace->leafFrame(sample);
        add(leaf ? profile.names->functionOf[*leaf] : FunctionId{UINT32_MAX}, {amount, sample});
    }
    void merge(const FunctionTally& other) {
        for (const auto& [function, entry] : other.entries_) {
            add(function, entry);
        }
    }
    /// Of equals, the one that came first.
    Entry largest() const {
        Entry best;
        for (const auto& [function, entry] : entries_) {
            if (std::pair(entry.amount, best.firstSample) >
                std::pair(best.amount, entry.firstSample)) {
                best = entry;
            }
        }
        return best;
    }

private:
    void add(FunctionId function, const Entry& more) {
        Entry& entry = entries_[function];
        entry = {entry.amount + more.amount, std::min(entry.firstSample, more.firstSample)};
    }

    absl::flat_hash_map<FunctionId, Entry> entries_;
};

} // namespace perfscope
