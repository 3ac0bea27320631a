#include "app/perf_flags.h"

#include "core/query/filter.h"
#include "core/query/statistics/distribution.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iterator>

namespace perfscope {
namespace {

using NameList = std::vector<std::string>;

struct Translation {
    /// Several have a space between.
    std::string_view perfs;
    std::string_view ours;
};

NameList wordsOf(std::string_view text) {
    return absl::StrSplit(std::string(text), ' ');
}

std::optional<std::string_view> translate(std::span<const Translation> table,
                                          std::string_view word) {
    const auto found = std::ranges::find_if(table, [&](const Translation& entry) {
        return std::ranges::contains(wordsOf(entry.perfs), word);
    });
    return found == table.end() ? std::nullopt : std::optional(found->ours);
}

/// perf's `pid` is the thread, which it shows with its name.
constexpr auto kSortKeys = std::to_array<Translation>({{"symbol", "sym"},
                                                       {"pid", "tid comm"},
                                                       {"tgid", "pid comm"},
                                                       {"addr", "ip"},
                                                       {"local_weight", "weight"},
                                                       {"local_ins_lat", "ins_lat"},
                                                       {"mem", "mem.level"},
                                                       {"snoop", "mem.snoop"},
                                                       {"tlb", "mem.tlb"},
                                                       {"locked", "mem.lock"},
                                                       {"blocked", "mem.blocked"},
                                                       {"symbol_daddr", "mem.sym"},
                                                       {"dso_daddr", "mem.region"},
                                                       {"dcacheline", "mem.line"},
                                                       {"phys_daddr", "phys_addr"},
                                                       {"symbol_iaddr", "ip sym"}});

constexpr auto kOutputKeys =
    std::to_array<Translation>({{"overhead share", "share"},
                                {"overhead_children total_share", "total_share"},
                                {"sample samples", "samples"},
                                {"period", "period"},
                                {"count", "count"},
                                {"duration", "duration"}});

constexpr auto kFieldHints = std::to_array<Translation>(
    {{"symoff dsoff",
      "ip has the address, and `report --show disassembly` a function's instructions"},
     {"srcfile", "srcline has the file and the line"},
     {"srccode insn insnlen disasm",
      "`report --show source` and `--show disassembly` list a function's code"},
     {"parent", "`report --show callers --of NAME` lists a function's callers"},
     {"socket", "cpu has the CPU, and `info` the CPUs of each socket"},
     {"overhead_sys overhead_us", "--by dso tells the kernel from the programs"},
     {"brstack brstacksym iregs uregs symbol_from symbol_to dso_from dso_to mispredict",
      "the window's inspector shows a sample's branches and registers"}});

constexpr auto kFlagHints = std::to_array<Translation>(
    {{"-g --call-graph",
      "`report --show bottom-up` prints each function's callers, `--show top-down` the call tree, "
      "and `samples --fields stack` each stack."},
     {"-G --inverted", "`report --show top-down` prints the tree from the outermost caller."},
     {"--hide-call-graph", "Stacks are printed only for `--fields stack`, so leave it out."},
     {"-n --show-nr-samples --show-total-period",
      "`report` always has the columns samples and period."},
     {"--tui --gtk", "`perfscope FILE` opens the window."},
     {"--stdio2 --stdio-color --color", "`--format table` prints a table for people."},
     {"-t --field-separator", "Use `--format tsv` or `--format csv`."},
     {"-w --column-widths",
      "A table fits the terminal, or $COLUMNS; `--format tsv` shortens nothing."},
     {"--header --header-only -I --show-info --stats --tasks --mmaps --list",
      "`perfscope info` prints the header, the events and their counts."},
     {"-D --dump-raw-trace --dump-unsorted-raw-trace",
      "`samples --fields` prints any field, and the window's inspector a sample's whole record."},
     {"-k", "Use --vmlinux."},
     {"-m --modules", "Modules are always named; --symfs says where they are."},
     {"-f --force", "The owner of a file is not checked, so leave it out."},
     {"-q --quiet -v --verbose",
      "Messages go to standard error, and `perfscope info` says where symbols came from."},
     {"-H --hierarchy", "Give several fields to --by; the window's Pivot tab nests them."},
     {"-T --threads", "Use `report --by comm,tid`."},
     {"--show-cpu-utilization", "`report --by dso` tells the kernel from the programs."},
     {"-p --parent -x --exclude-other", "Use --filter 'stack ~ \"NAME*\"', or --focus NAME."},
     {"--symbol-filter", "Use --filter 'sym ~ \"*TEXT*\"'."},
     {"-U --hide-unresolved", "Use --filter 'sym ~ \"*\"'."},
     {"--ignore-callees", "Use --fold NAME, or --focus NAME."},
     {"--inline", "Stacks and trees have inlined functions unless --fold-inlines is given."},
     {"--no-inline", "Use --fold-inlines."},
     {"--max-stack", "Stacks are always whole; --percent-limit and --fold NAME shorten a tree."},
     {"--demangle --no-demangle --demangle-kernel", "Names are always demangled."},
     {"--percentage", "Shares are always of the selection, as with perf's `relative`."},
     {"--group --no-group --group-sort-idx",
      "`report` lists each event by itself, and `report --show flat` has them side by side."},
     {"--mem-mode", "Use `report --show accesses`, or `--by mem.level --sum mem.latency`."},
     {"-b --branch-stack --branch-history --total-cycles",
      "The window's inspector shows a sample's branches."},
     {"--source --asm-raw -M --disassembler-style --objdump -l --print-line",
      "Use `report --show source` or `--show disassembly`, with --of NAME."},
     {"--full-source-path", "The field srcline always has the whole path."},
     {"--ns --reltime --deltatime --time-quantum",
      "The field time is in nanoseconds, and --time takes 200ms,1.5s from the trace's start."},
     {"--show-switch-events --show-task-events --switch-on --switch-off",
      "`perfscope spans` lists when each thread ran and waited."},
     {"--show-mmap-events --show-lost-events",
      "`perfscope info` lists the binaries and the lost records."},
     {"--max-blocks --max-events", "Use --limit."},
     {"--itrace", "PEBS records and dispatch logs are always decoded, and branch traces are not."},
     {"--script --gen-script", "Give the output of `samples --format json` to your script."},
     {"-s --sort --children --no-children --percent-limit",
      "That is an option of `perfscope report`."},
     {"-F --fields", "That is an option of `report`, `samples` and `spans`."},
     {"-a --all-cpus", "Every recorded CPU is included unless -C is given."},
     {"--latency --parallelism", "`--weight wall` weighs by wall-clock time."},
     {"--raw-trace", "A tracepoint's fields are always raw: trace.NAME."},
     {"--skip-empty", "Events without samples are always left out."}});

std::string nameInPerf(const std::string& typed, const FieldRegistry& fields) {
    if (const auto hint = translate(kFieldHints, typed)) {
        throw UsageError(fmt::format("perf's {} is not a field here: {}.", typed, *hint));
    }
    return fields.find(typed) == nullptr && fields.find("trace." + typed) != nullptr
               ? "trace." + typed
               : typed;
}

NameList fieldsInPerf(const std::string& typed, const FieldRegistry& fields,
                      std::optional<EventId> event = {}) {
    if (typed != "trace.*") {
        return {nameInPerf(typed, fields)};
    }
    NameList names;
    for (const Field& field : fields.all()) {
        if (field.name.starts_with("trace.") && !field.name.starts_with("trace.common_") &&
            (!event || field.appliesTo(*event))) {
            names.push_back(field.name);
        }
    }
    return names;
}

void addNew(NameList& names, const NameList& more) {
    std::ranges::copy_if(more, std::back_inserter(names), [&](const std::string& name) {
        return !std::ranges::contains(names, name);
    });
}

std::string numberCondition(const char* field, const std::string& item) {
    const std::pair<std::string, std::string> ends = absl::StrSplit(item, absl::MaxSplits('-', 1));
    ValueRange range;
    if (!absl::SimpleAtoi(ends.first, &range.low) ||
        !absl::SimpleAtoi(item.contains('-') ? ends.second : ends.first, &range.high) ||
        range.empty()) {
        throw UsageError(
            fmt::format("\"{}\" is not a {}. Give numbers, as in 0,2-5.", item, field));
    }
    return rangeFilter(field, range);
}

std::string textCondition(const char* field, const std::string& item) {
    if (item.starts_with("file://")) {
        throw UsageError(
            "Lists are not read from files. Give the names themselves, with commas between.");
    }
    return fmt::format("{} == {}", field, quoteForFilter(item));
}

/// By its path, or by its file's name.
std::string binaryCondition(const char* field, const std::string& item) {
    const std::string pattern =
        "*/" +
        absl::StrReplaceAll(item, {{"\\", "\\\\"}, {"[", "\\["}, {"*", "\\*"}, {"?", "\\?"}});
    return fmt::format("{} || {} ~ {}", textCondition(field, item), field, quoteForFilter(pattern));
}

} // namespace

void addPerfFlags(CLI::App& app, Arguments& arguments) {
    const auto add = [&](const char* flag, const char* field, auto conditionOf,
                         const char* description) {
        const auto narrow = [&arguments, field, conditionOf](const NameList& items) {
            NameList conditions;
            for (const std::string& item : items) {
                conditions.push_back(conditionOf(field, item));
            }
            arguments.furtherFilter =
                bothFilters(arguments.furtherFilter, fmt::to_string(fmt::join(conditions, " || ")));
        };
        app.add_option_function<NameList>(flag, narrow, description)
            ->delimiter(',')
            ->allow_extra_args(false)
            ->type_name("A,B")
            ->group("As in perf");
    };
    add("-C,--cpu", "cpu", numberCondition, "Only these CPUs, as in 0,2-5");
    add("--pid", "pid", numberCondition, "Only these processes");
    add("--tid", "tid", numberCondition, "Only these threads");
    add("-c,--comms", "comm", textCondition, "Only threads with these names");
    add("-d,--dsos", "dso", binaryCondition, "Only samples in these binaries");
    add("-S,--symbols", "sym", textCondition, "Only samples in these functions");
    app.add_flag("--stdio")
        ->description("Changes nothing: a subcommand always prints")
        ->group("As in perf");
}

std::string hintForPerfFlag(std::string_view flag, std::string_view command) {
    return std::string(
        translate(kFlagHints, flag == "-s" && command == "samples" ? "--script" : flag)
            .value_or(""));
}

std::vector<std::string> scriptFieldsFrom(const NameList& typed, NameList usual,
                                          const FieldRegistry& fields,
                                          std::optional<EventId> event) {
    NameList names;
    if (typed.empty() || typed.front().starts_with('+') || typed.front().starts_with('-')) {
        names = std::move(usual);
    }
    for (const std::string& word : typed) {
        const bool isChange = word.starts_with('+') || word.starts_with('-');
        for (const std::string& name : fieldsInPerf(word.substr(isChange ? 1 : 0), fields, event)) {
            if (isChange) {
                std::erase(names, fields.require(name).name);
            }
            if (!word.starts_with('-')) {
                names.push_back(name);
            }
        }
    }
    if (names.empty()) {
        throw UsageError("That leaves no field to print.");
    }
    return names;
}

PerfReport reportFrom(const Arguments& arguments, const FieldRegistry& fields) {
    PerfReport report{arguments.report, arguments.arrangement};
    ReportOptions& options = report.options;
    options.weightIsChosen = !arguments.weight.empty();
    const auto keysOf = [&](const std::string& typed) {
        const auto ours = translate(kSortKeys, typed);
        return ours ? wordsOf(*ours) : fieldsInPerf(typed, fields);
    };
    for (const std::string& key : arguments.sortKeys) {
        if (const auto column = translate(kOutputKeys, key); !column) {
            addNew(options.by, keysOf(key));
        } else if (report.arrangement.orderedBy.empty()) {
            report.arrangement.orderedBy = *column;
        }
    }
    for (const std::string& typed : arguments.fields) {
        const auto column = translate(kOutputKeys, typed);
        const NameList names = column ? NameList{std::string(*column)} : keysOf(typed);
        addNew(report.columns, names);
        options.children = options.children || column == "total_share";
        for (const std::string& name : names) {
            if (!column && fields.find(name) != nullptr &&
                !std::ranges::contains(options.sums, name) && name != arguments.weight) {
                addNew(options.by, {name});
            }
        }
    }
    if (!report.columns.empty()) {
        addNew(report.columns, options.by);
    }
    return report;
}

} // namespace perfscope
