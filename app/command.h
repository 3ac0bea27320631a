// A subcommand. To add one, define a Registration<Command> in a file of its own.
#pragma once

#include "core/base/registry.h"
#include "core/load/loader.h"
#include "core/query/selection.h"

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perfscope {

enum class ExitStatus { Done = 0, Failed = 1, WrongUsage = 2, Damaged = 3 };

/// The options that only some commands take.
enum class Option {
    Fields,
    By,
    Sum,
    Limit,
    Format,
    To,
    Output,
    View,
    Baseline,
    Compare,
    Weight,
    Size,
    Theme,
    KeepOpen
};

/// The command line as typed. An empty string is an option that was not given.
struct Arguments {
    std::filesystem::path file = "perf.data";
    bool fileWasGiven = false;
    LoadOptions load;
    std::string event;
    std::string filter;
    std::optional<TimeRange> time;
    std::string weight;

    std::vector<std::string> fields;
    std::vector<std::string> by;
    std::vector<std::string> sum;
    std::optional<std::size_t> limit;
    std::string format;
    std::string to;
    std::filesystem::path output;
    std::string view;
    std::filesystem::path baseline;
    std::optional<TimeRange> baselineTime;
    std::string compare;
    /// The window's width and height in pixels.
    std::optional<std::pair<int, int>> size;
    std::string theme;
    bool keepOpen = false;
};

struct Command {
    int rank = 0;
    /// Empty for the window, which runs when no subcommand is named.
    std::string name;
    std::string description;
    std::vector<Option> options;
    /// `main` reports an Error or a UsageError that this throws, with the right exit status.
    std::function<ExitStatus(const Arguments&)> run;
};

/// What --event, --filter, --time and --weight select. Throws UsageError.
Selection selectionFrom(const Arguments& arguments, const Trace& trace);

/// The fields with these names. One that the trace lacks gets a message. Throws UsageError.
std::vector<Field> requireFields(const Trace& trace, std::span<const std::string> names);

/// Names the trace as deeply as the fields and the selection's filter need.
Profile nameForFields(const LoadedTrace& loaded, std::span<const Field> fields,
                      const Selection& selection);

/// One line on standard error, safe for a terminal.
void printMessage(std::string_view text);

/// Prints the notices that bear on the output to standard error, and says how to exit.
ExitStatus finishWithNotices(const Profile& profile, const std::string& prefix = {});

} // namespace perfscope
