#include "core/query/memory/aborts.h"

#include "core/base/parallel.h"
#include "core/decoders/memory/transaction.h"
#include "core/query/filter.h"
#include "core/query/memory/function_tally.h"
#include "core/query/memory/memory_selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace perfscope {
namespace {

struct AbortTally {
    std::uint64_t samples = 0;
    std::uint64_t retryable = 0;
    std::uint64_t measured = 0;
    std::uint64_t cycles = 0;
    FunctionTally functions;

    void merge(const AbortTally& other) {
        samples += other.samples;
        retryable += other.retryable;
        measured += other.measured;
        cycles += other.cycles;
        functions.merge(other.functions);
    }
};

} // namespace

std::vector<AbortGroup> groupAborts(const Profile& profile, const SampleSet& samples,
                                    const std::stop_token& stop) {
    const Trace& trace = *profile.trace;
    const MemoryTable& table = memoryTableOf(trace);
    std::vector<absl::flat_hash_map<std::uint64_t, AbortTally>> parts(workerCount());
    samples.forEachBlock(stop, [&](std::size_t, std::span<const SampleIndex> block) {
        auto& byWord = parts[workerIndex()];
        for (const SampleIndex sample : block) {
            if ((table.traits[sample] & AccessTrait::kAbort) == 0) {
                continue;
            }
            const Transaction transaction{*trace.value(&EventColumns::transaction, sample)};
            const std::uint64_t cycles =
                table.latency[sample] == 0 ? weightOf(trace, sample).value_or(0) : 0;
            AbortTally& tally = byWord[transaction.word];
            tally.merge({1, transaction.has(Transaction::kRetry), cycles != 0, cycles});
            tally.functions.add(profile, sample, 1);
        }
    });

    std::map<std::pair<std::string, std::optional<std::uint32_t>>, AbortTally> byCause;
    for (const auto& byWord : parts) {
        for (const auto& [word, tally] : byWord) {
            byCause[{Transaction{word}.causeText(), Transaction{word}.abortCode()}].merge(tally);
        }
    }
    std::vector<AbortGroup> groups;
    for (const auto& [key, tally] : byCause) {
        const auto& [cause, code] = key;
        const SampleIndex example = tally.functions.largest().firstSample;
        groups.push_back(
            {cause, code,
             code ? fmt::format("mem.abort_code == {:#x}", *code)
                  : "mem.abort == " + quoteForFilter(cause),
             tally.samples, tally.retryable,
             tally.measured == 0 ? std::nullopt : std::optional(tally.cycles / tally.measured),
             leafLabel(profile, example), example});
    }
    std::ranges::stable_sort(groups, std::greater(), &AbortGroup::samples);
    return groups;
}

} // namespace perfscope
