#include "app/arguments.h"

#include "app/perf_flags.h"
#include "core/base/errors.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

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

void addTimeOption(CLI::App& app, const char* name, std::optional<TimeBounds>& into,
                   const char* description) {
    app.add_option_function<std::string>(
           name, [&into](const std::string& text) { into = parseTimeBounds(text); }, description)
        ->type_name("FROM,TO");
}

void addGroupingOptions(CLI::App& app, Arguments& arguments) {
    constexpr double kPercentInWhole = 100;
    ReportOptions& report = arguments.report;
    addFieldList(app, "--by", report.by,
                 "The fields to group by (default: sym; for spans, kind,name)");
    addFieldList(app, "-s,--sort", arguments.sortKeys, "The same, by perf's keys");
    addFieldList(app, "--sum", report.sums,
                 "Fields to add up; the first ranks the rows, unless --weight is given");
    addFieldList(app, "--stats", report.stats,
                 "Fields to give the minimum, mean, p50, p99 and maximum of");
    app.add_flag("--children,!--no-children", report.children,
                 "Add, and rank by, the totals with everything that is called");
    app.add_option_function<double>(
           "--percent-limit",
           [&](double percent) { arguments.arrangement.leastShare = percent / kPercentInWhole; },
           "Leave out the rows with a smaller share")
        ->check(CLI::Range(0.0, kPercentInWhole).description(""))
        ->type_name("PERCENT");
}

void addShowOptions(CLI::App& app, Arguments& arguments) {
    app.add_option("--show", arguments.show, "A table of the window; they are listed below")
        ->type_name("NAME");
    app.add_option("--of", arguments.ofTable.subject, "What that table is of")->type_name("WHAT");
    app.add_option("--search", arguments.ofTable.search,
                   "Only the rows of a tree that lead to this part of a name")
        ->type_name("TEXT");
    std::set<std::string> lines;
    for (const NamedTable& table : Registration<NamedTable>::all()) {
        lines.insert(fmt::format("  {:<20}{}\n", table.name, table.description));
    }
    app.footer(fmt::format("Tables for --show:\n{}", fmt::join(lines, "")));
}

void addRowOptions(CLI::App& app, Arrangement& arrangement) {
    const auto order = [&arrangement](std::string_view text) {
        constexpr std::string_view kRising = ":asc";
        arrangement.order = text.ends_with(kRising) ? SortOrder::Ascending : SortOrder::Descending;
        arrangement.orderedBy =
            text.substr(0, text.size() - (text.ends_with(kRising) ? kRising.size() : 0));
    };
    app.add_option_function<std::string>(
           "--order", order,
           "The column whose greatest values come first; COLUMN:asc for the least")
        ->type_name("COLUMN");
    app.add_option("--limit", arrangement.mostRows, "The most rows; in a report, for each event")
        ->check(CLI::NonNegativeNumber.description(""))
        ->type_name("N");
}

void addGroupOption(CLI::App& app, Arguments& arguments) {
    const auto choose = [&arguments](const std::string& name) {
        arguments.group = arguments.shape.group = static_cast<RootGroup>(
            std::ranges::find(kRootGroupNames, name) - kRootGroupNames.begin());
    };
    app.add_option_function<std::string>("--group", choose,
                                         "Put the command, process or thread under each stack")
        ->check(CLI::IsMember(
            std::vector<std::string>(kRootGroupNames.begin(), kRootGroupNames.end())));
}

void addTransformOptions(CLI::App& app, Arguments& arguments) {
    StackShape& shape = arguments.shape;
    using enum StackTransform::Action;
    constexpr const char* kGroup = "Changes to the stacks, in the order given";
    for (const auto target : {StackTransform::Target::Function, StackTransform::Target::Binary}) {
        for (const auto& [action, description] :
             {std::pair{Focus, "Keep the stacks that hold it, from there down"},
              {Exclude, "Drop the stacks that hold it"},
              {Fold, "Count what it calls as its own"},
              {Skip, "Remove its frames"}}) {
            const auto add = [&shape, action, target](const std::string& name) {
                shape.transforms.push_back({action, target, name});
            };
            app.add_option_function<std::string>("--" + optionOfTransform(action, target), add,
                                                 description)
                ->trigger_on_parse()
                ->type_name(target == StackTransform::Target::Binary ? "FILE" : "FUNCTION")
                ->group(kGroup);
        }
    }
    app.add_flag("--fold-inlines", shape.foldInlines,
                 "Count inlined functions as part of those that hold them")
        ->group(kGroup);
    app.add_flag("--fold-recursion", shape.foldRecursion,
                 "Make one frame of a function that calls itself")
        ->group(kGroup);
    app.add_flag("--only-scripts", shape.onlyScripts,
                 "Keep only interpreted and JIT-compiled functions, with their tiers as one")
        ->group(kGroup);
    app.add_flag_function(
           "--hide-idle,!--show-idle",
           [&arguments](std::int64_t count) {
               arguments.hidesIdle = arguments.shape.hidesIdle = count > 0;
           },
           "Leave the idle task out of CPU time, as the window does unasked")
        ->group(kGroup);
}

void addOwnOption(CLI::App& app, Option option, Arguments& arguments) {
    switch (option) {
    case Option::Fields:
        addFieldList(app, "-F,--fields", arguments.fields,
                     "The columns; `perfscope info` lists the fields");
        break;
    case Option::Table:
        app.add_option("--table", arguments.report.table,
                       "samples, spans, counters, waits or offcpu")
            ->type_name("NAME");
        break;
    case Option::Grouping:
        addGroupingOptions(app, arguments);
        break;
    case Option::Show:
        addShowOptions(app, arguments);
        break;
    case Option::Rows:
        addRowOptions(app, arguments.arrangement);
        break;
    case Option::Transforms:
        addTransformOptions(app, arguments);
        break;
    case Option::Group:
        addGroupOption(app, arguments);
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
                       "flame, tree, source, samples, spans, offcpu, memory, dispatch, counters, "
                       "pivot or info")
            ->type_name("NAME");
        break;
    case Option::Baseline:
        app.add_option("--baseline", arguments.baseline, "A trace to compare with")
            ->type_name("FILE");
        addTimeOption(app, "--baseline-time", arguments.baselineTime,
                      "Compare with this stretch of the baseline, or else of FILE");
        app.add_option("--baseline-within", arguments.baselineWithin,
                       "Compare with what happened inside these spans")
            ->type_name("EXPR");
        app.add_option("--compare", arguments.compare,
                       "What to compare (default: shares; per-span where both sides are spans)")
            ->check(CLI::IsMember(
                std::vector<std::string>(kCompareByNames.begin(), kCompareByNames.end())));
        break;
    case Option::Weight:
        app.add_option("--weight", arguments.weight,
                       "period, samples, latency, offcpu, wall, or any numeric field")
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
    app.add_option("-e,--event", arguments.event, "Only this event")->type_name("NAME");
    app.add_option("--filter", arguments.filter,
                   "Only the rows that match, as in 'cpu == 4 && comm ~ \"db*\"'")
        ->type_name("EXPR");
    app.add_option("--within", arguments.within,
                   "Only what each thread did inside its spans that match, as in 'name == "
                   "fdatasync && duration > 5ms'")
        ->type_name("EXPR");
    app.add_option_function<std::string>(
           "--pair",
           [&arguments](const std::string& text) {
               arguments.load.pairs.push_back(PairRequest::parse(text));
           },
           "Make spans of two events that agree in tid (the default), pid, cpu or trace.NAME")
        ->trigger_on_parse()
        ->type_name("BEGIN,END[,KEY]");
    addTimeOption(app, "--time", arguments.time,
                  "Only this stretch: 14880.2,14880.5 as perf prints times, 200ms,1.5s from the "
                  "start, or 10%-20%");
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

/// What to say of the first flag that `app` lacks, if perf has it.
std::optional<std::string> explainPerfFlag(const CLI::App& app, std::span<char*> words,
                                           const std::string& command) {
    for (const std::string word : words) {
        const std::string flag = word.substr(0, word.starts_with("--") ? word.find('=') : 2);
        const std::string hint = hintForPerfFlag(flag, command);
        // perf's --stats takes no fields.
        if (!hint.empty() && (app.get_option_no_throw(flag) == nullptr ||
                              (flag == "--stats" && word == words.back()))) {
            return fmt::format("perf's {} does not apply here. {}", flag, hint);
        }
    }
    return std::nullopt;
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
    const std::string_view first = argc > 1 ? argv[1] : "";
    auto command = std::ranges::find_if(commands, [&](const Command& each) {
        return each.name == first || (!first.empty() && each.alias == first);
    });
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
    CLI::Option* file = app.add_option("FILE", arguments.file,
                                       "The trace (default: ./perf.data); - is standard input")
                            ->type_name("");
    const CLI::Option* input = app.add_option("-i,--input", arguments.file, "The trace")
                                   ->type_name("FILE")
                                   ->excludes(file)
                                   ->group("As in perf");
    for (const Option option : command->options) {
        addOwnOption(app, option, arguments);
    }
    addCommonOptions(app, arguments);
    addPerfFlags(app, arguments);
    try {
        app.parse(argc - skipped, argv + skipped);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        throw UsageError(explainPerfFlag(app, {argv + 1, argv + argc}, command->name)
                             .value_or(fmt::format("{}. See `{} --help`.", error.what(), title)));
    }
    arguments.fileWasGiven = !file->empty() || !input->empty();
    if (!arguments.compare.empty() && !arguments.hasBaseline()) {
        throw UsageError("--compare needs --baseline, --baseline-time or --baseline-within.");
    }
    return invocation;
}

} // namespace perfscope
