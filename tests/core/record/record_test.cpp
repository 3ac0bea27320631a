#include "core/base/errors.h"
#include "core/record/command_words.h"
#include "core/record/obstacles.h"
#include "core/record/presets.h"
#include "core/record/processes.h"
#include "core/record/record_file.h"
#include "tests/support/catch.h"
#include "tests/support/environment.h"
#include "tests/support/trace_writer.h"

#include <absl/strings/str_join.h>
#include <unistd.h>

namespace perfscope::test {
namespace {

using Words = std::vector<std::string>;

RecordingMachine machineAt(int paranoid) {
    return {.perf = {"/usr/bin/perf", true},
            .access = static_cast<RecordAccess>(3 - std::clamp(paranoid, 0, 3)),
            .paranoid = paranoid,
            .canTraceScheduler = paranoid < 0};
}

std::string lineFor(const RecordRequest& request, const RecordingMachine& machine) {
    return absl::StrJoin(planRecording(request, machine).arguments, " ");
}

RecordingMachine machineWith(const Words& files) {
    const TemporaryFolder devices;
    for (const std::string& file : files) {
        std::filesystem::create_directories(devices / file);
    }
    RecordingMachine machine = machineAt(0);
    readEventSources(devices.path(), machine);
    return machine;
}

} // namespace

TEST_CASE("The target and the unwinding shape the line", "[record]") {
    RecordRequest request{.command = {"./a b", "-p"}, .pid = 42, .output = "/t/x.data"};
    CHECK(planRecording(request, machineAt(1)).arguments ==
          Words{"perf", "record", "-F", "1999", "--call-graph", "fp", "--sample-cpu", "-o",
                "/t/x.data", "--", "./a b", "-p"});
    request.target = RecordTarget::Process;
    request.unwinding = Unwinding::Dwarf;
    CHECK(lineFor(request, machineAt(1)) ==
          "perf record -F 499 --call-graph dwarf,16384 --sample-cpu -o /t/x.data -p 42");
    request.target = RecordTarget::WholeSystem;
    CHECK(planRecording(request, machineAt(0)).arguments.back() == "-a");
}

TEST_CASE("Waits come from the best source that is allowed", "[record]") {
    const RecordRequest waits{.preset = RecordPreset::CpuAndWaits};
    CHECK_THAT(lineFor(waits, machineAt(-1)),
               ContainsSubstring("sched:sched_switch,sched:sched_waking"));
    CHECK_THAT(lineFor(waits, machineAt(1)), ContainsSubstring("context-switches/period=1"));
    CHECK_THAT(lineFor(waits, machineAt(2)), ContainsSubstring("--switch-events --call-graph"));
    CHECK_THAT(planRecording(waits, machineAt(2)).remarks.at(0), ContainsSubstring("no stacks"));

    RecordingMachine root = machineAt(0);
    root.isRoot = true;
    root.perf.output = "         bpf_skeletons: [ OFF ]  # HAVE_BPF_SKEL\n";
    CHECK_THAT(lineFor(waits, root), !ContainsSubstring("--off-cpu"));
    root.perf.output = "         bpf_skeletons: [ on  ]  # HAVE_BPF_SKEL\n";
    CHECK_THAT(lineFor(waits, root), ContainsSubstring("--off-cpu"));
}

TEST_CASE("Hardware presets follow the machine's PMUs", "[record]") {
    const RecordRequest memory{.preset = RecordPreset::Memory};
    CHECK_THAT(lineFor(memory, machineWith({"cpu/events/mem-loads", "cpu/events/mem-stores"})),
               ContainsSubstring("-e cpu/mem-loads/ -e cpu/mem-stores/ -F"));
    CHECK_THAT(lineFor(memory, machineWith({"cpu_core/events/mem-loads-aux",
                                            "cpu_atom/events/mem-loads", "cpu_atom/format/ldlat"})),
               ContainsSubstring("-e {cpu_core/mem-loads-aux/,cpu_core/mem-loads,ldlat=30/}:P "
                                 "-e cpu_atom/mem-loads,ldlat=30/P"));
    const RecordPlan amd = planRecording(memory, machineWith({"cpu", "ibs_op"}));
    CHECK(amd.obstacle.empty());
    CHECK_THAT(absl::StrJoin(amd.arguments, " "),
               ContainsSubstring("ibs_op//") && ContainsSubstring(" -a "));
    CHECK_THAT(amd.remarks.at(0), ContainsSubstring("every process"));
    CHECK_THAT(planRecording(memory, machineWith({"cpu"})).obstacle, ContainsSubstring("PEBS"));

    const RecordRequest dispatch{.preset = RecordPreset::DispatchLog};
    CHECK(planRecording(dispatch, machineWith({"vpa_dtl"})).obstacle.empty());
    CHECK_THAT(planRecording(dispatch, machineWith({})).obstacle, ContainsSubstring("POWER"));
}

TEST_CASE("An obstacle names its remedy", "[record]") {
    CHECK(planRecording({}, machineAt(2)).obstacle.empty());
    CHECK_THAT(planRecording({}, machineAt(3)).obstacle,
               ContainsSubstring("is 3") && ContainsSubstring("perf_event_paranoid=2"));
    CHECK_THAT(planRecording({.target = RecordTarget::WholeSystem}, machineAt(1)).obstacle,
               ContainsSubstring("perf_event_paranoid=0"));

    RecordingMachine machine = machineAt(2);
    machine.access = RecordAccess::None;
    CHECK_THAT(planRecording({}, machine).obstacle, ContainsSubstring("container"));
    machine.perf.runs = false;
    CHECK_THAT(planRecording({}, machine).obstacle, ContainsSubstring("does not run"));
    machine.perf = {};
    CHECK_THAT(planRecording({}, machine).obstacle, ContainsSubstring("apt install linux-perf"));

    const std::string refusal = "Consider adjusting /proc/sys/kernel/perf_event_paranoid setting";
    CHECK_THAT(explainFailure(refusal, RecordAccess::WholeSystem, machineAt(2)),
               ContainsSubstring("perf_event_paranoid=0"));
    CHECK_THAT(explainFailure(refusal, RecordAccess::UserCode, machineAt(2)),
               ContainsSubstring("another user's process"));
}

TEST_CASE("A command splits as in a shell, and what needs a shell is refused", "[record]") {
    CHECK(splitCommand("  ").empty());
    const std::string line = R"(./a  'b c' "d \" \e" f\ g '' --x='$y|'z a~)";
    CHECK(splitCommand(line) == Words{"./a", "b c", "d \" \\e", "f g", "", "--x=$y|z", "a~"});
    for (const char* refused :
         {"a | b", "a >f", "a $X", "a \"$X\"", "a *.c", "~/a", "X=1 a", "a 'b"}) {
        INFO(refused);
        CHECK_THROWS_AS(splitCommand(refused), UsageError);
    }
}

TEST_CASE("Processes are listed by owner, the busiest first", "[record]") {
    const TemporaryFolder proc;
    const auto add = [&](const std::string& pid, const std::string& status, std::string_view line) {
        std::filesystem::create_directory(proc / pid);
        proc.write(pid + "/stat", pid + status);
        proc.write(pid + "/cmdline", line);
    };
    using namespace std::string_view_literals;
    add("7", " (calm) S 1 7 7 0 -1 0 0 0 0 0 1 0 0", "calm\0"sv);
    add("8", " (a) b (c) R 1 5 5 0 -1 0 0 0 0 0 150 50 0", "./a\0-x\0"sv);
    add("9", " (kworker) I 2 0 0 0 -1 0 0 0 0 0 9 9 0", "");
    add("10", " (cut", "cut");

    const std::vector<RunningProcess> found = runningProcesses(geteuid(), proc.path());
    REQUIRE(found.size() == 2);
    CHECK(found[0].pid == 8);
    CHECK(found[0].group == 5);
    CHECK(found[0].name == "a) b (c");
    CHECK(found[0].commandLine == "./a -x");
    CHECK(found[0].cpuTime == 2'000'000'000);
    CHECK(runningProcesses(geteuid() + 1, proc.path()).empty());
}

TEST_CASE("A recording only ever gets a new file", "[record]") {
    const TemporaryFolder folder;
    CHECK(freeTraceName(folder.path()) == "perf.data");
    folder.write("perf.data", "precious");
    std::filesystem::create_symlink("absent", folder / "perf-2.data");
    CHECK(freeTraceName(folder.path()) == "perf-3.data");
    CHECK_THROWS_AS(reserveRecordFile(folder / "perf.data"), Error);
    CHECK_THROWS_AS(reserveRecordFile(folder / "perf-2.data"), Error);
    CHECK(readFile(folder / "perf.data") == "precious");

    reserveRecordFile(folder / "new");
    CHECK(status(folder / "new").permissions() == std::filesystem::perms(0600));
    CHECK(settleRecordFile(folder / "new") == RecordedFile::Empty);
    CHECK_FALSE(exists(folder / "new"));

    TraceWriter writer;
    writer.addEvent();
    writer.sample({});
    std::string bytes = writer.bytes();
    CHECK(settleRecordFile(folder.write("whole", bytes)) == RecordedFile::Finished);
    constexpr std::size_t kDataSizeOffset = 48;
    bytes.replace(kDataSizeOffset, 8, 8, '\0');
    CHECK(settleRecordFile(folder.write("killed", bytes)) == RecordedFile::Unfinished);
    CHECK(exists(folder / "killed"));
}

} // namespace perfscope::test
