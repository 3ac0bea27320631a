#include "core/query/value_order.h"

#include "core/base/parallel.h"

#include <algorithm>

namespace perfscope {

ValueOrder::ValueOrder(const Profile& profile, const Field& field,
                       std::span<const std::uint64_t> codes, const std::stop_token& stop)
    : isText_(field.isText()), signBit_(field.type == FieldType::Signed ? 1ULL << 63 : 0) {
    std::vector<std::pair<std::string, std::uint64_t>> texts(isText_ ? codes.size() : 0);
    parallelFor(texts.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        texts[index] = {field.plain(profile, codes[index]), codes[index]};
    });
    std::ranges::sort(texts, [&](const auto& first, const auto& second) {
        throwIfStopped(stop);
        return first.first < second.first;
    });
    ranks_.reserve(texts.size());
    for (std::size_t index = 0, rank = 0; index < texts.size(); ++index) {
        rank += index > 0 && texts[index].first != texts[index - 1].first ? 1 : 0;
        ranks_[texts[index].second] = rank;
    }
}

} // namespace perfscope
