#include "core/export/trace_events.h"

#include "core/base/text.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>

namespace perfscope {
namespace {

/// The kernel's PID_MAX_LIMIT is 2^22, so ids from here up are those of no task.
constexpr std::int32_t kFirstMadeUpId = 5'000'000;
constexpr Nanoseconds kPerMicrosecond = 1000;

void appendMicroseconds(std::string& out, Nanoseconds time) {
    constexpr std::size_t kMostCharacters = 24;
    std::array<char, kMostCharacters> text{};
    out.append(text.data(), fmt::format_to(text.data(), FMT_COMPILE("{}.{:03}"),
                                           time / kPerMicrosecond, time % kPerMicrosecond));
}

/// Readers add "ts" and "dur" as doubles. With these digits the sum is the very double that the
/// next slice begins at, so that the two never seem to overlap.
void appendDuration(std::string& out, TimeRange range) {
    constexpr std::size_t kMostCharacters = 32;
    const double duration = static_cast<double>(range.end) / kPerMicrosecond -
                            static_cast<double>(range.begin) / kPerMicrosecond;
    std::array<char, kMostCharacters> text{};
    out.append(text.data(), fmt::format_to(text.data(), FMT_COMPILE("{}"), duration));
}

void appendEventEnd(std::string& out, std::string_view name, std::string_view arguments) {
    out += R"(,"name":)";
    out += name;
    if (!arguments.empty()) {
        out += R"(,"args":{)";
        out += arguments;
        out += '}';
    }
    out += "},\n";
}

} // namespace

std::string jsonString(std::string_view text) {
    std::string json;
    appendJsonString(json, text);
    return json;
}

EventLane::EventLane(LaneGroup group, std::int32_t id)
    : opening_(fmt::format(R"({{"pid":{},"tid":{},"ts":)", indexOf(group), id)) {}

void EventLane::appendSlice(std::string& out, std::string_view name, TimeRange range,
                            std::string_view arguments) const {
    out += opening_;
    appendMicroseconds(out, range.begin);
    out += R"(,"ph":"X","dur":)";
    appendDuration(out, range);
    appendEventEnd(out, name, arguments);
}

void EventLane::appendInstant(std::string& out, std::string_view name, Nanoseconds time,
                              std::string_view arguments) const {
    out += opening_;
    appendMicroseconds(out, time);
    out += R"(,"ph":"i","s":"t")";
    appendEventEnd(out, name, arguments);
}

void EventLane::appendCounter(std::string& out, std::string_view name, Nanoseconds time,
                              std::int64_t value) const {
    out += opening_;
    appendMicroseconds(out, time);
    out += R"(,"ph":"C")";
    appendEventEnd(out, name, fmt::format(R"("value":{})", value));
}

TraceEventFile::TraceEventFile(const TaskTable& tasks, OutputFile& out, const std::stop_token& stop)
    : tasks_(tasks), out_(out), stop_(stop), lastMadeUpId_(kFirstMadeUpId) {
    out_.write("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
}

std::int32_t TraceEventFile::claim(absl::flat_hash_set<std::int32_t>& taken,
                                   std::optional<std::int32_t> wanted) {
    const bool isFree =
        wanted && *wanted > 0 && *wanted < kFirstMadeUpId && taken.insert(*wanted).second;
    return isFree ? *wanted : ++lastMadeUpId_;
}

void TraceEventFile::writeName(std::string_view kind, LaneGroup group, std::int32_t lane,
                               std::string_view name) {
    out_.write(fmt::format(R"({{"pid":{},"tid":{},"ph":"M","name":"{}","args":{{"name":{}}}}},{})",
                           indexOf(group), lane, kind, jsonString(name), '\n'));
}

LaneGroup TraceEventFile::addGroup(std::string_view name) {
    const LaneGroup group{claim(pids_, {})};
    writeName("process_name", group, 0, name);
    return group;
}

LaneGroup TraceEventFile::groupOf(ProcessId process) {
    const auto [place, isNew] = groups_.try_emplace(process);
    if (isNew) {
        place->second = LaneGroup{claim(pids_, tasks_.processes[process].pid)};
        writeName("process_name", place->second, 0, tasks_.label(process));
    }
    return place->second;
}

EventLane TraceEventFile::addLane(LaneGroup group, std::string_view name, std::size_t sortIndex,
                                  std::optional<std::int32_t> tid) {
    const std::int32_t id = claim(tids_, tid);
    writeName("thread_name", group, id, name);
    out_.write(fmt::format(
        R"({{"pid":{},"tid":{},"ph":"M","name":"thread_sort_index","args":{{"sort_index":{}}}}},{})",
        indexOf(group), id, sortIndex, '\n'));
    return {group, id};
}

void TraceEventFile::writeEvents(std::size_t count, const ItemFormatter& format,
                                 std::size_t itemsPerBlock) {
    const auto write = [this](std::string_view bytes) {
        hasEvents_ |= !bytes.empty();
        out_.write(bytes);
    };
    formatInOrder(count, format, write, stop_, itemsPerBlock);
}

void TraceEventFile::finish() {
    // Every event ends in a comma, so the list needs one more that does not.
    out_.write(R"({"pid":0,"tid":0,"ph":"M","name":"exported_by","args":{"name":"perfscope"}}]})"
               "\n");
}

} // namespace perfscope
