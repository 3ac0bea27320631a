// Writes the lanes and events of a trace-event JSON file, which Perfetto and Chromium read.
#pragma once

#include "core/base/ordered_output.h"
#include "core/base/output_file.h"
#include "core/store/tasks.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace perfscope {

/// A group of lanes, which the format calls a process.
enum class LaneGroup : std::int32_t {};

/// A row of events, which the format calls a thread. Names and arguments are JSON already.
class EventLane {
public:
    EventLane(LaneGroup group, std::int32_t id);

    /// `arguments` are members of an object, without its braces; may be empty.
    void appendSlice(std::string& out, std::string_view name, TimeRange range,
                     std::string_view arguments = {}) const;
    void appendInstant(std::string& out, std::string_view name, Nanoseconds time,
                       std::string_view arguments) const;
    void appendCounter(std::string& out, std::string_view name, Nanoseconds time,
                       std::int64_t value) const;

private:
    std::string opening_;
};

class TraceEventFile {
public:
    TraceEventFile(const TaskTable& tasks, OutputFile& out, const std::stop_token& stop);

    LaneGroup addGroup(std::string_view name);
    LaneGroup groupOf(ProcessId process);
    /// Readers take ids for a name, so a lane has `tid` only if no other has had it.
    EventLane addLane(LaneGroup group, std::string_view name, std::size_t sortIndex,
                      std::optional<std::int32_t> tid = {});

    void writeEvents(std::size_t count, const ItemFormatter& format,
                     std::size_t itemsPerBlock = kItemsFormattedAtOnce);
    bool hasEvents() const { return hasEvents_; }
    void finish();

private:
    std::int32_t claim(absl::flat_hash_set<std::int32_t>& taken,
                       std::optional<std::int32_t> wanted);
    void writeName(std::string_view kind, LaneGroup group, std::int32_t lane,
                   std::string_view name);

    const TaskTable& tasks_;
    OutputFile& out_;
    std::stop_token stop_;
    absl::flat_hash_map<ProcessId, LaneGroup> groups_;
    absl::flat_hash_set<std::int32_t> pids_;
    absl::flat_hash_set<std::int32_t> tids_;
    std::int32_t lastMadeUpId_;
    bool hasEvents_ = false;
};

std::string jsonString(std::string_view text);

} // namespace perfscope
