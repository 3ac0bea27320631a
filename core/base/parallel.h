// Parallel loops. oneTBB stays behind this header, which spares its users seconds of compiling.
#pragma once

#include <cstddef>
#include <functional>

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

} // namespace perfscope
