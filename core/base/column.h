// A vector for millions of numbers.
#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace perfscope {

/// Blocks are zeroed. Large ones come straight from the kernel, in huge pages, and go straight
/// back.
void* allocateColumn(std::size_t bytes);
void freeColumn(void* memory, std::size_t bytes) noexcept;

template <typename T>
struct ColumnAllocator {
    using value_type = T;

    ColumnAllocator() = default;
    template <typename Other>
    ColumnAllocator(const ColumnAllocator<Other>& /*other*/) noexcept {}

    T* allocate(std::size_t count) { return static_cast<T*>(allocateColumn(count * sizeof(T))); }
    void deallocate(T* memory, std::size_t count) noexcept {
        freeColumn(static_cast<void*>(memory), count * sizeof(T));
    }
    template <typename Element>
    void construct(Element* place) {
        ::new (static_cast<void*>(place)) Element;
    }
    bool operator==(const ColumnAllocator&) const = default;
};

/// `resize(n)` does not write the new numbers, so that parallel writers touch them first, and pages
/// that nothing writes take no memory.
template <typename T>
using Column = std::vector<T, ColumnAllocator<T>>;

} // namespace perfscope
