// Parallel loops. oneTBB stays behind this header, which spares its users seconds of compiling.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace perfscope {

/// The number of threads that a loop can use.
std::size_t workerCount();
/// Below workerCount(), and distinct among the threads now running the body of one loop.
std::size_t workerIndex();

/// Runs `body` for each index below `count`. An exception ends the loop and is thrown again here.
void parallelFor(std::size_t count, const std::function<void(std::size_t index)>& body);

/// The same for blocks of `blockSize` indexes; block number n begins at n * blockSize.
void parallelBlocks(std::size_t count, std::size_t blockSize,
                    const std::function<void(std::size_t begin, std::size_t end)>& body);

constexpr std::size_t blockCount(std::size_t count, std::size_t blockSize) {
    return (count + blockSize - 1) / blockSize;
}

/// Each thread folds the blocks that it gets into a copy of `empty`, with `add(part, begin, end)`.
/// Returns the copies that were used, and at least one.
template <typename Part, typename Add>
std::vector<Part> parallelParts(std::size_t count, std::size_t blockSize, const Part& empty,
                                Add add) {
    struct alignas(64) Slot {
        std::optional<Part> part;
    };
    std::vector<Slot> slots(workerCount());
    parallelBlocks(count, blockSize, [&](std::size_t begin, std::size_t end) {
        std::optional<Part>& part = slots[workerIndex()].part;
        add(part ? *part : part.emplace(empty), begin, end);
    });
    std::vector<Part> parts;
    for (Slot& slot : slots) {
        if (slot.part) {
            parts.push_back(std::move(*slot.part));
        }
    }
    if (parts.empty()) {
        parts.push_back(empty);
    }
    return parts;
}

/// The same, and then `merge(whole, part)` makes one of them.
template <typename Part, typename Add, typename Merge>
Part parallelReduce(std::size_t count, std::size_t blockSize, const Part& empty, Add add,
                    Merge merge) {
    std::vector<Part> parts = parallelParts(count, blockSize, empty, add);
    for (std::size_t index = 1; index < parts.size(); ++index) {
        std::invoke(merge, parts.front(), parts[index]);
    }
    return std::move(parts.front());
}

} // namespace perfscope
