// Two events that the user wants paired into spans.
#pragma once

#include <string>
#include <string_view>

namespace perfscope {

struct PairRequest {
    std::string begin;
    std::string end;
    /// What both must agree in: tid, pid, cpu, trace.NAME, or trace.NAME=trace.OTHER.
    std::string key = "tid";

    /// As --pair takes it: BEGIN,END or BEGIN,END,KEY. Throws UsageError.
    static PairRequest parse(std::string_view text);
    std::string text() const { return begin + "," + end + "," + key; }

    bool operator==(const PairRequest&) const = default;
};

} // namespace perfscope
