#include "core/base/column.h"

#include <sys/mman.h>

#include <cstdlib>

namespace perfscope {
namespace {

constexpr std::size_t kLeastMappedBytes = std::size_t{2} << 20;

} // namespace

void* allocateColumn(std::size_t bytes) {
    if (bytes < kLeastMappedBytes) {
        void* memory = std::calloc(bytes, 1);
        return memory != nullptr ? memory : throw std::bad_alloc();
    }
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        throw std::bad_alloc();
    }
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

void freeColumn(void* memory, std::size_t bytes) noexcept {
    if (bytes < kLeastMappedBytes) {
        std::free(memory);
    } else {
        munmap(memory, bytes);
    }
}

} // namespace perfscope
