#include "core/base/parallel.h"
#include "core/store/address_spaces.h"
#include "core/store/sequence_interner.h"
#include "core/store/stacks.h"
#include "core/store/time_order.h"
#include "tests/support/catch.h"

#include <algorithm>
#include <map>
#include <random>

namespace perfscope::test {
namespace {

TEST_CASE("Address spaces answer as a replay of every change would", "[store]") {
    constexpr Address kAddresses = 24;
    constexpr Nanoseconds kSteps = 80;
    using Layout = std::vector<MappingId>;
    std::mt19937 random(GENERATE(1, 2, 3));
    AddressSpaces spaces;
    std::vector<std::vector<Layout>> replay{{Layout(kAddresses, kNoMapping)}};
    for (Nanoseconds time = 1; time < kSteps; ++time) {
        std::vector<Layout> now = replay.back();
        const std::size_t number = random() % now.size();
        const auto process = static_cast<ProcessId>(number);
        const Address start = random() % kAddresses;
        const Address end = start + 1 + random() % (kAddresses - start);
        if (const auto choice = random() % 12; choice == 0) {
            spaces.beginSpace(static_cast<ProcessId>(now.size()), time, process);
            now.push_back(now[number]);
        } else if (choice == 1) {
            spaces.beginSpace(process, time, std::nullopt);
            std::ranges::fill(now[number], kNoMapping);
        } else {
            const MappingId mapping =
                spaces.addMapping({.start = start, .end = end, .offset = time});
            spaces.map(spaces.spaceOf(process, time), time, start, end, mapping);
            std::fill(now[number].data() + start, now[number].data() + end, mapping);
        }
        replay.push_back(now);
    }
    spaces.seal();

    std::size_t wrong = 0;
    for (Nanoseconds time = 0; time < kSteps; ++time) {
        for (std::size_t process = 0; process < replay[time].size(); ++process) {
            const SpaceVersion version = spaces.versionAt(static_cast<ProcessId>(process), time);
            for (Address address = 0; address < kAddresses; ++address) {
                const MappingLookup lookup = spaces.find(version, address);
                for (const std::uint32_t number :
                     {version.number, lookup.validFrom, lookup.validTo - 1}) {
                    wrong += spaces.find({version.space, number}, address).mapping !=
                             replay[time][process][address];
                }
            }
        }
    }
    CHECK(wrong == 0);
}

TEST_CASE("Equal stacks get one id, from any thread, and keep their frames", "[store][threads]") {
    std::mt19937 random(4);
    std::vector<std::vector<FrameId>> stacks(30'000);
    for (std::vector<FrameId>& stack : stacks) {
        stack.resize(random() % 3 == 0 ? random() % 150 : random() % 6);
        std::ranges::generate(stack, [&] { return static_cast<FrameId>(random() % 5); });
    }
    SequenceInterner interner;
    std::vector<SequenceInterner::Batch> batches(workerCount());
    std::vector<StackId> ids(stacks.size());
    parallelBlocks(stacks.size(), 100, [&](std::size_t begin, std::size_t end) {
        SequenceInterner::Batch& batch = batches[workerIndex()];
        for (std::size_t index = begin; index < end; ++index) {
            batch.add(stacks[index]);
        }
        std::ranges::transform(interner.intern(batch), &ids[begin],
                               [](std::uint32_t id) { return StackId{id}; });
    });
    auto [starts, blocks] = interner.release();
    const StackTable table{{}, std::move(starts), std::move(blocks)};

    std::map<std::vector<FrameId>, StackId> distinct;
    std::size_t wrong = 0;
    for (std::size_t index = 0; index < stacks.size(); ++index) {
        wrong += distinct.try_emplace(stacks[index], ids[index]).first->second != ids[index];
        wrong += !std::ranges::equal(table[ids[index]], stacks[index]);
    }
    CHECK(wrong == 0);
    CHECK(table.size() == distinct.size());
}

TEST_CASE("Sorting by time is a stable sort without the dropped samples", "[store][threads]") {
    const SampleIndex count = GENERATE(0, 1, 100, 90'000);
    std::mt19937_64 random(count);
    SampleTable table;
    table.forEachColumn([&](auto& column) { column.assign(count, {}); });
    std::vector<std::pair<Nanoseconds, EventRow>> expected;
    for (SampleIndex index = 0; index < count; ++index) {
        const Nanoseconds next = index == 0 ? 0 : table.time[index - 1] + random() % 3;
        table.time[index] = random() % 400 == 0  ? kNoTime
                            : random() % 50 == 0 ? random() % 9000
                                                 : next;
        table.row[index] = index;
        if (random() % 10 == 0) {
            table.event[index] = kNoEvent;
        } else {
            expected.emplace_back(table.time[index], index);
        }
    }
    std::ranges::sort(expected);
    sortByTime(table, {});
    std::vector<std::pair<Nanoseconds, EventRow>> actual(table.size());
    for (SampleIndex index = 0; index < table.size(); ++index) {
        actual[index] = {table.time[index], table.row[index]};
    }
    CHECK((actual == expected));
}

} // namespace
} // namespace perfscope::test
