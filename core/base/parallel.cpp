#include "core/base/parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <memory>

#ifdef PERFSCOPE_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace perfscope {
namespace {

#ifdef PERFSCOPE_THREAD_SANITIZER
// The system's oneTBB is not instrumented, so the order that it guarantees is declared here.
void runLoop(std::size_t count, const std::function<void(std::size_t)>& body) {
    struct Marks {
        char begun = 0;
        char ended = 0;
        ~Marks() { __tsan_acquire(&ended); }
    } marks;
    __tsan_release(&marks.begun);
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t index) {
        const std::unique_ptr<char, void (*)(void*)> ending(&marks.ended, __tsan_release);
        __tsan_acquire(&marks.begun);
        body(index);
    });
}
#else
void runLoop(std::size_t count, const std::function<void(std::size_t)>& body) {
    tbb::parallel_for(std::size_t{0}, count, body);
}
#endif

} // namespace

std::size_t workerCount() {
    return static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
}

std::size_t workerIndex() {
    return static_cast<std::size_t>(std::max(0, tbb::this_task_arena::current_thread_index()));
}

void parallelFor(std::size_t count, const std::function<void(std::size_t index)>& body) {
    // Isolated, so that a thread that waits here while it holds a lock takes no outer task.
    tbb::this_task_arena::isolate([&] { runLoop(count, body); });
}

void parallelBlocks(std::size_t count, std::size_t blockSize,
                    const std::function<void(std::size_t begin, std::size_t end)>& body) {
    parallelFor(blockCount(count, blockSize), [&](std::size_t block) {
        body(block * blockSize, std::min(count, (block + 1) * blockSize));
    });
}

} // namespace perfscope
