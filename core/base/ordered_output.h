// Formats many items on all cores, and hands the bytes on in order, a few blocks at a time.
#pragma once

#include <cstddef>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

namespace perfscope {

/// Appends the bytes of one item. It is called from several threads.
using ItemFormatter = std::function<void(std::size_t index, std::string& out)>;
using ByteSink = std::function<void(std::string_view bytes)>;

inline constexpr std::size_t kItemsFormattedAtOnce = 512;

/// `sink` is never called by two threads at once. Throws Cancelled, and what the two throw.
void formatInOrder(std::size_t count, const ItemFormatter& format, const ByteSink& sink,
                   const std::stop_token& stop, std::size_t itemsPerBlock = kItemsFormattedAtOnce);

} // namespace perfscope
