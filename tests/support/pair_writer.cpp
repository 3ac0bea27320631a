#include "tests/support/pair_writer.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

namespace perfscope::test {
namespace {

constexpr std::size_t kTextFieldBytes = 16;
constexpr unsigned kArchitectureFeature = 6;

} // namespace

PairWriter::PairWriter(const std::string& architecture, ByteOrder order) : SchedulerWriter(order) {
    setFeature(kArchitectureFeature, text(architecture));
}

void PairWriter::declare(const std::string& name, const std::vector<std::string>& fields,
                         const std::string& printFormat) {
    std::string layout;
    std::size_t offset = sizeof(std::uint64_t);
    for (const std::string& field : fields) {
        const bool isText = field.ends_with("[16]");
        const bool isArray = field.ends_with("[2]");
        const std::size_t size = isText || isArray ? kTextFieldBytes : sizeof(std::int64_t);
        layout += fmt::format("\tfield:{} {};\toffset:{};\tsize:{};\tsigned:1;\n",
                              isText ? "char" : "long", field, offset, size);
        offset += size;
    }
    declared_[name] = addTracepoint(name, layout, printFormat);
}

void PairWriter::emit(const std::string& name, Where at, const std::vector<Value>& values,
                      const std::vector<Address>& frames) {
    at.event = declared_.at(name);
    std::string raw = words({0});
    for (const Value& value : values) {
        if (const auto* number = std::get_if<std::int64_t>(&value)) {
            raw += words({static_cast<std::uint64_t>(*number)});
        } else {
            raw += (std::get<std::string>(value) + std::string(kTextFieldBytes, '\0'))
                       .substr(0, kTextFieldBytes);
        }
    }
    std::vector<Address> callchain{kUserContext};
    callchain.append_range(frames);
    sample({.at = at, .callchain = callchain, .raw = raw + u32(0)});
}

void PairWriter::addSystemCalls() {
    declare("raw_syscalls:sys_enter", {"id", "args[2]"}, R"("NR %ld", REC->id)");
    declare("raw_syscalls:sys_exit", {"id", "ret"}, R"("NR %ld = %ld", REC->id, REC->ret)");
}

void PairWriter::enter(const Where& at, std::int64_t number, std::int64_t first,
                       std::int64_t second) {
    emit("raw_syscalls:sys_enter", at, {number, first, second});
}

void PairWriter::leave(const Where& at, std::int64_t number, std::int64_t result) {
    emit("raw_syscalls:sys_exit", at, {number, result});
}

void PairWriter::call(std::int32_t tid, TimeRange time, std::int64_t number, std::int64_t result) {
    enter(on(tid, time.begin), number);
    leave(on(tid, time.end), number, result);
}

PairWriter serverWithSlowRequests() {
    constexpr Nanoseconds kMillisecond = 1'000'000;
    constexpr Nanoseconds kTick = 100'000;
    PairWriter writer;
    const std::size_t clock = writer.addClock(false);
    writer.addSchedulerTracepoints();
    writer.addSystemCalls();
    writer.declare("probe:serve");
    writer.declare("probe:serve__return");
    writer.name(101, "server");
    writer.name(102, "indexer");
    writer.name(103, "hog");
    writer.map(PairWriter::on(101, 0), {.start = 0x1000, .size = 0x9000, .path = "/no/app"});
    const auto run = [&](std::int32_t tid, std::uint32_t cpu, TimeRange time, Address site) {
        for (Nanoseconds at = time.begin + kTick / 2; at < time.end; at += kTick) {
            writer.sample({.at = PairWriter::on(tid, at, cpu, clock),
                           .period = kTick,
                           .callchain = {kUserContext, site}});
        }
    };
    const auto serve = [&](Nanoseconds begin, Nanoseconds delay) {
        writer.emit("probe:serve", PairWriter::on(101, begin));
        run(101, 0, {begin + delay, begin + delay + kTick}, 0x1000);
        writer.emit("probe:serve__return", PairWriter::on(101, begin + delay + kTick));
    };
    writer.schedSwitch(kMillisecond, 0, 0, Leaving::Preempted, 101);
    for (Nanoseconds request = 0; request < 20; ++request) {
        serve(2 * kMillisecond + request * 2 * kTick, 0);
    }

    serve(10 * kMillisecond, 4 * kMillisecond);
    run(101, 0, {10 * kMillisecond, 14 * kMillisecond}, 0x2000);

    serve(20 * kMillisecond, 5 * kMillisecond);
    writer.schedSwitch(20 * kMillisecond + 1, 0, 101, Leaving::Sleeping, 0, 0x3000);
    writer.waking(25 * kMillisecond, 0, 0, 101, true);
    writer.schedSwitch(25 * kMillisecond, 0, 0, Leaving::Preempted, 101);

    writer.schedSwitch(29 * kMillisecond, 1, 0, Leaving::Preempted, 102);
    serve(30 * kMillisecond, 7 * kMillisecond);
    writer.enter(PairWriter::on(101, 30 * kMillisecond), kFutex, 0x7700, 128);
    writer.schedSwitch(30 * kMillisecond, 0, 101, Leaving::Sleeping, 103, 0x4000);
    run(102, 1, {29 * kMillisecond, 36 * kMillisecond}, 0x5000);
    writer.waking(36 * kMillisecond, 1, 102, 101);
    writer.schedSwitch(36 * kMillisecond + 1, 1, 102, Leaving::Dead, 0);
    writer.schedSwitch(37 * kMillisecond, 0, 103, Leaving::Dead, 101);
    writer.leave(PairWriter::on(101, 37 * kMillisecond), kFutex);
    writer.schedSwitch(40 * kMillisecond, 0, 101, Leaving::Dead, 0);
    return writer;
}

std::string listedRows(const Profile& profile, std::string_view table,
                       const std::vector<std::string>& fields, const Selection& selection) {
    const Table& found = requireTable(*profile.trace, table);
    const RowSet rows = selectRows(profile, found, selection);
    std::vector<RowIndex> scratch;
    const RowSet::Block block = rows.slice(0, rows.size(), scratch);
    std::vector<std::string> lines(block.size());
    for (const std::string& name : fields) {
        const Field field = found.fields().require(name);
        std::vector<FieldValue> values(block.size());
        field.read(readingOf(profile, selection, {}), block, values);
        for (std::size_t index = 0; index < values.size(); ++index) {
            lines[index] += (name == fields.front() ? "" : " ") +
                            (values[index] ? field.plain(profile, *values[index]) : "-");
        }
    }
    return absl::StrJoin(lines, ", ");
}

} // namespace perfscope::test
