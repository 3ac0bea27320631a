#include "core/decoders/decoder.h"

#include <stdexcept>

namespace perfscope {

std::vector<DecoderType> inOrderOfNeeds(std::vector<DecoderType> types) {
    std::ranges::stable_sort(types, {}, &DecoderType::gives);
    for (auto next = types.begin(); next != types.end(); ++next) {
        const auto isStillToCome = [&](Product product) {
            return std::ranges::contains(next, types.end(), product, &DecoderType::gives);
        };
        const auto ready = std::find_if(next, types.end(), [&](const DecoderType& type) {
            return std::ranges::none_of(type.needs, isStillToCome);
        });
        if (ready == types.end()) {
            throw std::logic_error("Some decoders need one another.");
        }
        std::rotate(next, ready, ready + 1);
    }
    return types;
}

} // namespace perfscope
