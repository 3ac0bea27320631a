// Numbers the names of the spans of each kind. The file is read once for each new label.
#pragma once

#include "core/decoders/pairs/pair_events.h"

#include <absl/container/flat_hash_map.h>

namespace perfscope {

class SpanNamer {
public:
    /// Each kind's first name, for the spans that have none.
    static constexpr std::uint16_t kUnknown = 0;

    SpanNamer(const Trace& trace, PairedSpans& paired);

    std::uint16_t nameOf(const PairEnd& end, SampleIndex sample) {
        const std::uint64_t label = end.labels.empty() ? 0 : end.labels[trace_.samples.row[sample]];
        const bool isNarrow =
            hasNarrowTasks_ && end.pair->rule->kind == PairKind::Syscall && isOfNarrowTask(sample);
        const std::uint64_t code = label << 1 | (isNarrow ? 1 : 0);
        Recent& recent =
            recent_[(code + (reinterpret_cast<std::uintptr_t>(&end) >> 4)) % recent_.size()];
        if (recent.end != &end || recent.code != code) [[unlikely]] {
            const auto [entry, isNew] = byLabel_.try_emplace({&end, code});
            if (isNew) {
                entry->second = add(end, sample, isNarrow);
            }
            recent = {&end, code, entry->second};
        }
        return recent.name;
    }

private:
    struct Recent {
        const PairEnd* end = nullptr;
        std::uint64_t code = 0;
        std::uint16_t name = 0;
    };

    bool isOfNarrowTask(SampleIndex sample);
    std::uint16_t add(const PairEnd& end, SampleIndex sample, bool isNarrow);

    const Trace& trace_;
    PairedSpans& paired_;
    bool hasNarrowTasks_;
    std::array<Recent, 1024> recent_;
    absl::flat_hash_map<std::pair<const PairEnd*, std::uint64_t>, std::uint16_t> byLabel_;
    absl::flat_hash_map<std::pair<PairKind, std::string>, std::uint16_t> byText_;
    /// By the number of a SpaceVersion.
    absl::flat_hash_map<std::uint32_t, bool> narrowVersions_;
};

} // namespace perfscope
