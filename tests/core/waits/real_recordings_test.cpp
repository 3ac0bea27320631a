// Thread states of real recordings. Each test returns early where perf may not make its recording.
#include "core/decoders/scheduling/schedule.h"
#include "core/query/report.h"
#include "core/query/waits/thread_times.h"
#include "tests/support/catch.h"
#include "tests/support/environment.h"
#include "tests/support/results.h"
#include "tests/support/scheduler_writer.h"

#include <cmath>
#include <regex>

namespace perfscope::test {
namespace {

constexpr double kMillisecond = 1e6;

std::optional<Profile> recordWith(const TemporaryFolder& folder, std::vector<std::string> command,
                                  const std::string& script) {
    command.insert(command.end(), {"-o", folder / "perf.data", "-N", "--", "sh", "-c", script});
    if (!canRecord() || runProgram(command).status != 0) {
        WARN("perf cannot make this recording here");
        return std::nullopt;
    }
    return loadProfile(folder / "perf.data");
}

ThreadId exitedThreadNamed(const TaskTable& tasks, const std::string& name) {
    for (const ThreadId thread : tasks.threads.ids()) {
        if (tasks.threads[thread].name == name && tasks.threads[thread].exited) {
            return thread;
        }
    }
    throw std::logic_error("no thread has the name " + name);
}

/// A private name for the shell, by which a system-wide trace tells it from others.
std::string napIn(const TemporaryFolder& folder) {
    std::filesystem::create_symlink("/bin/sh", folder / "napper");
    return folder / "napper";
}

} // namespace

TEST_CASE("Run times and delays agree with perf sched timehist", "[waits][perf]") {
    const TemporaryFolder folder;
    const std::optional<Profile> profile =
        recordWith(folder, {"perf", "sched", "record"},
                   "for n in 1 2 3 4 5 6; do ls / | wc; sleep 0.01; done");
    if (!profile || !profile->trace->gaps.empty() || hasNotice(*profile, "pid namespace")) {
        return;
    }
    const Trace& trace = *profile->trace;
    const ProgramResult timehist =
        runProgram({"perf", "sched", "timehist", "-i", folder / "perf.data"});
    // The time of leaving the CPU; the tid; then the wait, the delay and the run in milliseconds.
    const std::regex line(
        R"( *([\d.]+) \[\d+\] +(?:sh|ls|wc|sleep)\[(\d+)\] +[\d.]+ +([\d.]+) +([\d.]+) *)");
    std::size_t compared = 0;
    for (const std::vector<std::string>& cells : splitTable(timehist.out)) {
        std::smatch parts;
        if (cells.empty() || !std::regex_match(cells.front(), parts, line)) {
            continue;
        }
        INFO(cells.front());
        const double run = std::stod(parts[4]) * kMillisecond;
        const ThreadStates& states =
            trace.decoded.schedule->threads[threadWithTid(trace, std::stoi(parts[2]))];
        // timehist cuts its numbers off at microseconds.
        const auto index = states.indexAt(std::llround(std::stod(parts[1]) * 1e9 - run / 2));
        if (run < 5000 || !index || states[*index].doubts.isOpen() ||
            states[*index].state == ThreadState::Unknown) {
            continue;
        }
        REQUIRE(states[*index].state == ThreadState::Running);
        CHECK(states.rangeOf(*index).duration() == Approx(run).margin(1000));
        // Only later versions of timehist count the time after a preemption as delay.
        const StateSpan& before = states[*index - 1];
        if (before.state == ThreadState::Queued && !before.doubts.isOpen()) {
            CHECK(states.rangeOf(*index - 1).duration() ==
                  Approx(std::stod(parts[3]) * kMillisecond).margin(1000));
        }
        ++compared;
    }
    CHECK(compared >= 20);
}

TEST_CASE("The states of a program that sleeps add up to its wall time", "[waits][perf]") {
    using Command = std::vector<std::string>;
    const Command command = GENERATE(
        Command{"perf", "record", "-e", "dummy", "--switch-events"},
        Command{"perf", "record", "-e", "cpu-clock", "--switch-events", "-a"},
        Command{"perf", "record", "-e", "sched:sched_switch,sched:sched_waking", "--switch-events"},
        Command{"perf", "sched", "record"});
    INFO(command[1] << " " << command.back());
    const TemporaryFolder folder;
    const auto profile = recordWith(folder, command, napIn(folder) + " -c 'sleep 0.2; :'; :");
    if (!profile || !profile->trace->gaps.empty()) {
        return;
    }
    const ThreadId napper = exitedThreadNamed(profile->trace->tasks, "napper");
    const Thread& thread = profile->trace->tasks.threads[napper];
    const TimeRange life = profile->trace->decoded.schedule->threads[napper].extent();
    const ResultTable times =
        makeReport({*profile, {.filter = "tid == " + std::to_string(thread.tid)}},
                   {"spans", {}, {"running_ns", "runnable_ns", "blocked_ns"}});
    const double waited = totalIn(times, "blocked_ns") + totalIn(times, "runnable_ns");

    CHECK(totalIn(times, "duration") == life.duration());
    CHECK(life.begin == thread.started);
    CHECK(life.end >= *thread.exited);
    CHECK(waited >= 190 * kMillisecond);
    CHECK(totalIn(times, "running_ns") > 0);
    CHECK(totalIn(times, "running_ns") + waited == life.duration());
}

} // namespace perfscope::test
