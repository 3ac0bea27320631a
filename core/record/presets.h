// The questions that a recording can answer, and the `perf record` line for each on a machine.
#pragma once

#include "core/record/machine.h"

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perfscope {

/// Settings store these by number.
enum class RecordPreset {
    Cpu,
    CpuAndWaits,
    Memory,
    PageFaults,
    DispatchLog,
    SystemCalls,
    DiskIo,
    Function
};
enum class Unwinding { FramePointers, Dwarf };
enum class RecordTarget { Command, Process, WholeSystem };

struct PresetText {
    RecordPreset preset{};
    std::string_view title;
    std::string_view question;
};

/// In the order of the enumeration.
std::span<const PresetText> recordPresets();

struct RecordRequest {
    RecordPreset preset = RecordPreset::Cpu;
    Unwinding unwinding = Unwinding::FramePointers;
    RecordTarget target = RecordTarget::Command;
    std::vector<std::string> command;
    pid_t pid = 0;
    std::filesystem::path output;
    /// For RecordPreset::Function: its name, the file that holds it, and a name for the group of
    /// its probes that nothing else on the machine uses.
    std::string function;
    std::filesystem::path binary;
    std::string probeGroup = "perfscope";
};

struct RecordPlan {
    /// Beginning with "perf". It is filled even with an obstacle, for use on another machine.
    std::vector<std::string> arguments;
    /// Why this machine cannot run it, and the remedy; empty when it can.
    std::string obstacle;
    /// What the trace will lack here, or hold beyond the target.
    std::vector<std::string> remarks;
    RecordAccess needs = RecordAccess::UserCode;
    /// The perf commands that add probes before and remove them after; empty without probes.
    std::vector<std::string> before;
    std::vector<std::string> after;

    /// All of it, for a shell.
    std::string line() const;
};

RecordPlan planRecording(const RecordRequest& request, const RecordingMachine& machine);

} // namespace perfscope
