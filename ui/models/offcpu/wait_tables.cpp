#include "ui/models/offcpu/wait_tables.h"

#include "core/decoders/offcpu/offcpu_samples.h"
#include "core/query/waits/wait_description.h"
#include "ui/models/qt_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace perfscope {
namespace {

using Cells = std::vector<ResultCell>;

ResultColumn timeColumn(const QString& title, const QString& description, bool bars = false) {
    return {title, Unit::Nanoseconds, bars, description};
}

ResultColumn plainColumn(const QString& title, const QString& description = {}) {
    return {title, Unit::Count, false, description};
}

ResultCell textOrAbsent(std::string text) {
    return text.empty() ? ResultCell{} : ResultCell{std::move(text)};
}

ResultCell amountOrAbsent(std::optional<std::uint64_t> amount) {
    return amount ? ResultCell{*amount} : ResultCell{};
}

ResultCell amountIf(bool isKnown, std::uint64_t amount) {
    return isKnown ? ResultCell{amount} : ResultCell{};
}

/// What a trace does not record gets no column.
ResultTable withoutEmptyColumns(ResultTable table) {
    for (std::size_t column = table.columns.size(); !table.rows.empty() && column-- > 0;) {
        const bool isEmpty = std::ranges::all_of(table.rows, [column](const Cells& row) {
            return std::holds_alternative<std::monostate>(row[column].value);
        });
        if (isEmpty) {
            table.columns.erase(table.columns.begin() + column);
            for (Cells& row : table.rows) {
                row.erase(row.begin() + column);
            }
        }
    }
    return table;
}

std::string threadNames(const TaskTable& tasks, std::span<const ThreadId> threads) {
    constexpr std::size_t kMostNamed = 2;
    const auto nameOf = [&](ThreadId thread) {
        return tasks.threads[thread].name.empty() ? tasks.label(thread)
                                                  : tasks.threads[thread].name;
    };

    if (threads.size() == 1) {
        return tasks.label(threads.front());
    }
    const std::string first = nameOf(threads.front());
    return threads.size() > kMostNamed || nameOf(threads.back()) == first
               ? fmt::format("{} and {} more", first, formatCount(threads.size() - 1))
               : fmt::format("{}, {}", first, nameOf(threads.back()));
}

void addSumColumns(ResultTable& table) {
    table.columns.insert(
        table.columns.end(),
        {plainColumn("Waits", "How many waits were recorded one by one"),
         timeColumn("Mean", "The mean of the waits that were recorded one by one"),
         timeColumn("Longest", "The longest wait, as far as it lies in the selection"),
         timeColumn("In totals",
                    "The part of the off-CPU time that perf recorded only as a sum: "
                    "the waits below --off-cpu-thresh, or all before perf 6.16")});
}

void addSumCells(Cells& row, const WaitSum& sum) {
    row.insert(row.end(),
               {amountIf(sum.count > 0, sum.count), amountOrAbsent(sum.mean()),
                amountIf(sum.count > 0, sum.longest), amountIf(sum.uncounted > 0, sum.uncounted)});
}

ResultCell stateCell(const Trace& trace, ThreadState state) {
    const auto* schedule = trace.extension<Schedule>();
    return schedule != nullptr && schedule->sources.hasSwitches()
               ? ResultCell{std::string(stateName(state))}
               : ResultCell{};
}

constexpr std::array kStatesOfTheirOwnColumn{ThreadState::Sleeping, ThreadState::Uninterruptible,
                                             ThreadState::Stopped, ThreadState::Blocked,
                                             ThreadState::Unknown};

} // namespace

ResultTable placeTable(const Profile& profile, std::span<const WaitPlace> places) {
    const Trace& trace = *profile.trace;
    const bool isFromSamples = trace.extension<OffCpuSamples>() != nullptr;
    ResultTable table;
    table.columns = {
        timeColumn("Off CPU", "From leaving a CPU until running again", true),

        plainColumn("Threads"), plainColumn("Blocking stack", "The innermost function first"),
        plainColumn("Blocked in",
                    "The kernel function that called the scheduler, or else the library call"),
        plainColumn("State")};
    addSumColumns(table);
    for (const WaitPlace& place : places) {
        const std::string label = siteLabel(profile, place.site);
        Cells& row = table.rows.emplace_back(Cells{
            {place.sum.time},

            {threadNames(trace.tasks, place.threads)},
            {label.empty() ? "[no stack]" : label},
            textOrAbsent(place.site.channel
                             ? functionLabel(trace, profile.names->functions[*place.site.channel])
                             : ""),
            isFromSamples ? ResultCell{} : stateCell(trace, place.state)});
        addSumCells(row, place.sum);
    }
    return withoutEmptyColumns(std::move(table));
}

ResultTable threadStateTable(const Trace& trace, std::span<const ThreadTimes> threads) {
    const QString delay = trace.extension<Schedule>()->sources.wakeups
                              ? "run-queue delay: from a wake-up or a preemption until running"
                              : "run-queue delay after a preemption; wake-ups are not recorded";
    ResultTable table;
    table.columns = {plainColumn("Thread"),
                     timeColumn("Wall", "Its life within the selection: the sum of its states"),
                     timeColumn("Running", "On a CPU", true),
                     timeColumn("Runnable", "The total " + delay, true)};
    for (const ThreadState state : kStatesOfTheirOwnColumn) {
        table.columns.push_back(
            timeColumn(toQString(stateName(state)), toQString(stateExplanation(state)), true));
    }
    table.columns.insert(table.columns.end(),
                         {timeColumn("Mean delay", "The mean " + delay),
                          timeColumn("p99", "The 99th percentile of the " + delay),
                          timeColumn("Max", "The longest " + delay),
                          plainColumn("Switches", "How often it left a CPU"),
                          plainColumn("Preempted", "How often it left a CPU while still runnable"),
                          plainColumn("Migrations", "How often it came back on another CPU")});
    for (const ThreadTimes& times : threads) {
        Cells& row = table.rows.emplace_back(Cells{{trace.tasks.label(times.thread)},
                                                   {times.wall()},
                                                   {times.in(ThreadState::Running)},
                                                   {times.runnable()}});
        for (const ThreadState state : kStatesOfTheirOwnColumn) {
            row.push_back(amountIf(times.in(state) > 0, times.in(state)));
        }
        const bool wasDelayed = times.delays.count > 0;
        row.insert(row.end(), {amountIf(wasDelayed, times.delays.mean()),
                               amountIf(wasDelayed, times.delays.p99),
                               amountIf(wasDelayed, times.delays.max),
                               {times.switches},
                               {times.preemptions},
                               amountOrAbsent(times.migrations)});
    }
    return withoutEmptyColumns(std::move(table));
}

ResultTable threadWaitTable(const Trace& trace, std::span<const ThreadWaits> threads) {
    ResultTable table;
    table.columns = {plainColumn("Thread"),
                     timeColumn("Off CPU", "From blocking until running again", true)};
    addSumColumns(table);
    for (const ThreadWaits& waits : threads) {
        addSumCells(
            table.rows.emplace_back(Cells{{trace.tasks.label(waits.thread)}, {waits.sum.time}}),
            waits.sum);
    }
    return withoutEmptyColumns(std::move(table));
}

ResultTable waitTable(const Profile& profile, std::span<const ClippedWait> waits) {
    const Trace& trace = *profile.trace;
    ResultTable table;
    table.columns = {timeColumn("Length", "From leaving a CPU until running again", true),
                     plainColumn("Thread"),
                     plainColumn("State"),
                     plainColumn("Blocking stack", "The innermost function first"),
                     plainColumn("Woken by"),
                     timeColumn("Queued", "From the wake-up until running"),
                     timeColumn("Began", "Counted from the beginning of the trace")};
    for (const auto& [wait, length] : waits) {
        const bool isCut = wait.doubts.isOpen() || length < wait.range.duration();
        const bool wasQueued = wait.wakeup && wait.wakeup->time < wait.range.end;
        table.rows.push_back(
            {{length, isCut ? "≥ " + formatDuration(length) : ""},
             {trace.tasks.label(wait.thread)},
             stateCell(trace, wait.state),
             textOrAbsent(
                 wait.cause ? siteLabel(profile, siteOf(profile, trace.samples.stack[*wait.cause]))
                            : ""),
             textOrAbsent(wakerLabel(trace, wait)),
             wasQueued ? ResultCell{wait.range.end - wait.wakeup->time} : ResultCell{},
             amountIf(!wait.doubts.openBegin, wait.range.begin - trace.span.begin)});
    }
    return withoutEmptyColumns(std::move(table));
}

} // namespace perfscope
