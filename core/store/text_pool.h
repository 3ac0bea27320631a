// Codes for the values of a text field that is read from records.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>

namespace perfscope {

/// Equal texts get equal codes. Safe from any thread.
class TextPool {
public:
    std::uint64_t codeOf(std::string_view text);
    void append(std::uint64_t code, std::string& out);

private:
    static constexpr std::size_t kShardCount = 16;
    struct alignas(64) Shard {
        std::mutex mutex;
        std::deque<std::string> texts;
        absl::flat_hash_map<std::string_view, std::uint64_t> codes;
    };

    std::array<Shard, kShardCount> shards_;
};

} // namespace perfscope
