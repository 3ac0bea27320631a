#include "app/arguments.h"

#include "core/base/errors.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace perfscope {
namespace {

constexpr int kLeastWindowPixels = 320;
constexpr int kMostWindowPixels = 16'384;

void addFieldList(CLI::App& app, const std::string& name, std::vector<std::string>& into,
                  const std::string& description) {
    app.add_option(name, into, description)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("A,B");
}

void addOwnOption(CLI::App& app, Option option, Arguments& arguments) {
    switch (option) {
    case Option::Fields:
        addFieldList(app, "--fields", arguments.fields,
                     "The columns; `perfscope info` lists the fields");
        break;
    case Option::By:
        addFieldList(app, "--by", arguments.by,
                     "The fields to group by, after the event (default: sym)");
        break;
    case Option::Sum:
        addFieldList(app, "--sum", arguments.sum, "Fields to add up for each group");
        break;
    case Option::Limit:
        app.add_option("--limit", arguments.limit, "The most rows for each event")
            ->check(CLI::NonNegativeNumber.description(""))
            ->type_name("N");
        break;
    case Option::Format:
        app.add_option("--format", arguments.format,
                       "Default: a table on a terminal, otherwise tsv")
            ->check(CLI::IsMember({"table", "tsv", "csv", "json"}));
        break;
    case Option::To:
        app.add_option("--to", arguments.to, "folded, pprof, trace-json or svg")
            ->required()
            ->type_name("FORMAT");
        break;
    case Option::Output:
        app.add_option("-o,--output", arguments.output, "The file to write; - is standard output")
            ->required()
            ->type_name("OUT");
        break;
    case Option::View:
        app.add_option("--view", arguments.view,
                       "flame, tree, source, samples, offcpu, memory, dispatch or info")
            ->type_name("NAME");
        break;
    case Option::Baseline:
        app.add_option("--baseline", arguments.baseline, "A trace to compare with")
            ->type_name("FILE");
        break;
    case Option::Compare:
        app.add_option_function<std::string>(
               "--baseline-time",
               [&](const std::string& text) { arguments.baselineTime = parseTimeRange(text); },
               "Compare with this stretch of the baseline, or else of FILE")
            ->type_name("FROM,TO");
        app.add_option("--compare", arguments.compare, "What to compare (default: shares)")
            ->check(CLI::IsMember({"shares", "absolute"}));
        break;
    case Option::Weight:
        app.add_option("--weight", arguments.weight, "period, samples, latency, offcpu or wall")
            ->type_name("NAME");
        break;
    case Option::Size:
        app.add_option("--size", arguments.size, "The window's size in pixels")
            ->delimiter('x')
            ->check(CLI::Range(kLeastWindowPixels, kMostWindowPixels).description(""))
            ->option_text("WIDTHxHEIGHT");
        break;
    case Option::Theme:
        app.add_option("--theme", arguments.theme, "The colours")
            ->check(CLI::IsMember({"light", "dark"}));
        break;
    case Option::KeepOpen:
        app.add_flag("--keep-open", arguments.keepOpen,
                     "If FILE cannot be opened, say so in the window instead of exiting");
        break;
    }
}

void addCommonOptions(CLI::App& app, Arguments& arguments) {
    SymbolOptions& symbols = arguments.load.symbols;
    app.add_option("--event", arguments.event, "Only this event")->type_name("NAME");
    app.add_option("--filter", arguments.filter,
                   "Only samples that match, as in 'cpu == 4 && comm ~ \"db*\"'")
        ->type_name("EXPR");
    app.add_option_function<std::string>(
           "--time", [&](const std::string& text) { arguments.time = parseTimeRange(text); },
           "Only this stretch, in seconds as perf prints them")
        ->type_name("FROM,TO");
    app.add_option("--symfs", symbols.symfs, "Look for binaries below this folder")
        ->type_name("DIR");
    app.add_option("--kallsyms", symbols.kallsyms, "A copy of the recorded kernel's /proc/kallsyms")
        ->type_name("FILE");
    app.add_option("--vmlinux", symbols.vmlinux, "The recorded kernel's image")->type_name("FILE");
    app.add_option("--buildid-dir", symbols.buildIdDirectory,
                   "perf's build-id cache (default: ~/.debug)")
        ->type_name("DIR");
    app.add_flag("--recorded-here", arguments.load.recordedHere,
                 "Take the cpuid and PMU names from this machine if the trace lacks them");
}

std::string listOfSubcommands() {
    std::string text = "Subcommands, each with its own --help:\n";
    for (const Command& command : Registration<Command>::all()) {
        if (!command.name.empty()) {
            text += fmt::format("  {:<10}{}\n", command.name, command.description);
        }
    }
    return text;
}

} // namespace

std::optional<Invocation> parseCommandLine(int argc, char** argv) {
    const std::vector<Command>& commands = Registration<Command>::all();
    auto command = std::ranges::find(commands, argc > 1 ? argv[1] : "", &Command::name);
    if (command == commands.end()) {
        command = std::ranges::find(commands, "", &Command::name);
    }
    const int skipped = command->name.empty() ? 0 : 1;
    const std::string title = skipped == 0 ? "perfscope" : "perfscope " + command->name;

    Invocation invocation{&*command};
    Arguments& arguments = invocation.arguments;
    CLI::App app(command->description, title);
    app.set_version_flag("--version", "perfscope " PERFSCOPE_VERSION);
    app.footer(skipped == 0 ? listOfSubcommands() : "");
    const CLI::Option* file =
        app.add_option("FILE", arguments.file,
                       "The trace (default: ./perf.data); - is standard input")
            ->type_name("");
    for (const Option option : command->options) {
        addOwnOption(app, option, arguments);
    }
    addCommonOptions(app, arguments);
    try {
        app.parse(argc - skipped, argv + skipped);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        throw UsageError(fmt::format("{}. See `{} --help`.", error.what(), title));
    }
    arguments.fileWasGiven = !file->empty();
    return invocation;
}

} // namespace perfscope
