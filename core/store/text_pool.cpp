#include "core/store/text_pool.h"

namespace perfscope {

std::uint64_t TextPool::codeOf(std::string_view text) {
    const std::size_t number = std::hash<std::string_view>()(text) % kShardCount;
    Shard& shard = shards_[number];
    const std::scoped_lock lock(shard.mutex);
    if (const auto found = shard.codes.find(text); found != shard.codes.end()) {
        return found->second;
    }
    const std::uint64_t code = shard.texts.size() * kShardCount + number;
    shard.codes.emplace(shard.texts.emplace_back(text), code);
    return code;
}

void TextPool::append(std::uint64_t code, std::string& out) {
    Shard& shard = shards_[code % kShardCount];
    const std::scoped_lock lock(shard.mutex);
    out += shard.texts[code / kShardCount];
}

} // namespace perfscope
