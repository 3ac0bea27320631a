#include "ui/models/window/command_line.h"

#include "core/base/text.h"
#include "core/query/calls/usual_shape.h"
#include "ui/models/qt_text.h"

#include <QClipboard>
#include <QGuiApplication>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

namespace perfscope {
namespace {

std::string absoluteArgument(const std::filesystem::path& path) {
    std::error_code ignored;
    return path.empty() || path == "-" ? path : std::filesystem::absolute(path, ignored);
}

void addShape(TableCommand& command, const Trace& trace, const StackShape& shape) {
    const bool opensWindow = command.words.front().empty();
    const StackShape usual = opensWindow ? usualShape(trace) : StackShape();
    for (const StackTransform& transform : shape.transforms) {
        command.add("--" + optionOfTransform(transform.action, transform.target), transform.name);
    }
    command.words.emplace_back(shape.foldInlines ? "--fold-inlines" : "");
    command.words.emplace_back(shape.foldRecursion ? "--fold-recursion" : "");
    command.words.emplace_back(shape.onlyScripts ? "--only-scripts" : "");
    if (shape.hidesIdle != usual.hidesIdle) {
        command.words.emplace_back(shape.hidesIdle ? "--hide-idle" : "--show-idle");
    }
    if (opensWindow && shape.group != usual.group) {
        command.add("--group", std::string(kRootGroupNames[indexOf(shape.group)]));
    }
}

void addLoadOptions(TableCommand& command, const LoadOptions& options) {
    command.add("--symfs", absoluteArgument(options.symbols.symfs));
    command.add("--kallsyms", absoluteArgument(options.symbols.kallsyms));
    command.add("--vmlinux", absoluteArgument(options.symbols.vmlinux));
    command.add("--buildid-dir", absoluteArgument(options.symbols.buildIdDirectory));
    command.words.emplace_back(options.recordedHere ? "--recorded-here" : "");
    for (const PairRequest& pair : options.pairs) {
        command.add("--pair", pair.text());
    }
    if (!options.symbols.located.empty()) {
        command.omitted.emplace_back("the located binaries");
    }
}

} // namespace

TableCommand& TableCommand::add(const std::string& option, const std::string& value) {
    if (value.starts_with('-')) {
        words.push_back(option + "=" + value);
    } else if (!value.empty()) {
        words.insert(words.end(), {option, value});
    }
    return *this;
}

TableCommand& TableCommand::addOrder(const std::string& column, SortOrder order) {
    return add("--order",
               column + (!column.empty() && order == SortOrder::Ascending ? ":asc" : ""));
}

TableCommand windowCommand(const Session& session, const std::string& view) {
    const bool hasAllEvents =
        !session.selection().event && sampledEvents(session.trace()).size() > 1;
    return TableCommand{{""}}
        .add("--view", view)
        .add("--event", std::string(hasAllEvents ? kAllEventsName : ""));
}

std::string commandLine(const Session& session, TableCommand& command) {
    const Selection selection = command.selection.value_or(session.selection());
    const Trace& trace = session.trace();
    command.words.insert(command.words.begin() + 1, absoluteArgument(session.path()));
    command.add("--event", selection.event && trace.events.size() > 1
                               ? eventArgument(trace, *selection.event)
                               : "");
    command.add("--weight", command.takesWeight && selection.weight != Selection().weight
                                ? selection.weight
                                : "");
    command.add("--time", selection.range ? formatTimeRange(*selection.range) : "");
    command.add("--filter", selection.filter);
    command.add("--within", selection.within);
    if (command.takesTransforms) {
        addShape(command, trace, session.shape());
    }
    if (const std::optional<Baseline> baseline =
            command.takesBaseline ? session.baseline() : std::nullopt) {
        command.add("--baseline", session.baselineSource() != nullptr
                                      ? absoluteArgument(session.baselineSource()->path())
                                      : "");
        command.add("--baseline-time",
                    baseline->selection.range ? formatTimeRange(*baseline->selection.range) : "");
        const bool hasOwnSpans = baseline->selection.within != selection.within;
        command.add("--baseline-within", hasOwnSpans ? baseline->selection.within : "");
        command.add("--compare",
                    session.compareBy() == (hasOwnSpans ? CompareBy::PerSpan : CompareBy::Share)
                        ? ""
                        : std::string(kCompareByNames[indexOf(session.compareBy())]));
    }
    addLoadOptions(command, session.source()->options());
    std::string line = "perfscope";
    for (const std::string& word : command.words) {
        line += word.empty() ? "" : " " + shellQuoted(word);
    }
    return line;
}

void copyCommand(Session& session, TableCommand command) {
    const std::string line = commandLine(session, command);
    QGuiApplication::clipboard()->setText(QString::fromStdString(line));
    session.announce(toQString(command.omitted.empty()
                                   ? "Copied: " + line
                                   : fmt::format("Copied the command, which leaves out {}.",
                                                 fmt::join(command.omitted, " and "))));
}

} // namespace perfscope
