// What the user should know about a trace: things that were skipped, missing or assumed.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace perfscope {

enum class Severity {
    Note,
    Warning,
    /// Records are damaged or unfinished: the window shows a banner, subcommands exit with 3.
    Damage,
};

struct Notice {
    Severity severity = Severity::Note;
    std::string text;
    std::uint64_t count = 1;
    /// It says why the stacks are hard to read, which the window shows unasked.
    bool isAboutStacks = false;

    /// The text, followed by the count where it is more than one.
    std::string describe() const;
};

/// Counts equal texts as one notice. Safe to use from any thread.
class Notices {
public:
    void add(Severity severity, std::string_view text, std::uint64_t count = 1);
    /// The most severe first, then by text, so that thread timing does not show.
    std::vector<Notice> list() const;
    bool hasDamage() const;

private:
    mutable std::mutex mutex_;
    std::map<std::string, Notice, std::less<>> byText_;
};

} // namespace perfscope
