#include "core/base/notices.h"

#include "core/base/units.h"

#include <algorithm>

namespace perfscope {
namespace {

// Some texts quote a number from the file, so a hostile file could make any number of them.
constexpr std::size_t kMostDistinctNotices = 200;

} // namespace

std::string Notice::describe() const {
    return count == 1 ? text : text + " (" + formatCount(count) + " times)";
}

void Notices::add(Severity severity, std::string_view text, std::uint64_t count) {
    const std::scoped_lock lock(mutex_);
    if (byText_.size() >= kMostDistinctNotices && !byText_.contains(text)) {
        text = "Further problems are not listed.";
    }
    auto found = byText_.find(text);
    if (found == byText_.end()) {
        found = byText_.emplace(text, Notice{severity, std::string(text), 0}).first;
    }
    found->second.count += count;
    found->second.severity = std::max(found->second.severity, severity);
}

std::vector<Notice> Notices::list() const {
    const std::scoped_lock lock(mutex_);
    std::vector<Notice> notices;
    notices.reserve(byText_.size());
    for (const auto& entry : byText_) {
        notices.push_back(entry.second);
    }
    std::ranges::stable_sort(notices, std::greater{}, &Notice::severity);
    return notices;
}

bool Notices::hasDamage() const {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(
        byText_, [](const auto& entry) { return entry.second.severity == Severity::Damage; });
}

} // namespace perfscope
