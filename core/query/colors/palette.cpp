#include "core/query/colors/palette.h"

#include "core/base/text.h"

namespace perfscope {

std::uint32_t stableHash(std::string_view text) {
    std::uint32_t hash = 2166136261U;
    for (const char byte : text) {
        hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
    }
    return hash;
}

std::size_t categoryOfBinary(const Binary& binary) {
    constexpr std::size_t kKernelCategory = 1;
    constexpr std::array<std::size_t, 7> kUserCategories = {0, 2, 3, 4, 7, 8, 9};
    if (binary.kind == BinaryKind::Kernel || binary.kind == BinaryKind::KernelModule ||
        binary.kind == BinaryKind::KernelSymbol) {
        return kKernelCategory;
    }
    return kUserCategories[stableHash(baseName(binary.path)) % kUserCategories.size()];
}

double shadeOfFunction(std::string_view name) {
    constexpr std::uint32_t kShades = 8;
    constexpr double kShadeStep = 0.05;
    return kShadeStep * (stableHash(name) % kShades);
}

} // namespace perfscope
