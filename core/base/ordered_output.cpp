#include "core/base/ordered_output.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"

#include <algorithm>
#include <vector>

namespace perfscope {

void formatInOrder(std::size_t count, const ItemFormatter& format, const ByteSink& sink,
                   const std::stop_token& stop, std::size_t itemsPerBlock) {
    constexpr std::size_t kBlocksPerWorker = 4;
    const std::size_t blocks = blockCount(count, itemsPerBlock);
    const std::size_t batch = std::min(blocks, kBlocksPerWorker * workerCount());
    std::vector<std::string> filling(batch);
    std::vector<std::string> filled(batch);
    const auto drain = [&] {
        for (std::string& bytes : filled) {
            sink(bytes);
            bytes.clear();
        }
    };
    for (std::size_t first = 0; first < blocks; first += batch) {
        // The first task writes the batch before, while the others format this one.
        parallelFor(std::min(batch, blocks - first) + 1, [&](std::size_t task) {
            throwIfStopped(stop);
            if (task == 0) {
                drain();
                return;
            }
            // A local string keeps the workers off one another's cache lines.
            std::string bytes = std::move(filling[task - 1]);
            const std::size_t begin = (first + task - 1) * itemsPerBlock;
            const std::size_t end = std::min(count, begin + itemsPerBlock);
            for (std::size_t index = begin; index < end; ++index) {
                format(index, bytes);
            }
            filling[task - 1] = std::move(bytes);
        });
        filling.swap(filled);
    }
    drain();
}

} // namespace perfscope
