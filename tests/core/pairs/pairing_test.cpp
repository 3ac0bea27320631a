#include "core/decoders/pairs/paired_spans.h"
#include "tests/support/catch.h"
#include "tests/support/pair_writer.h"

#include <random>

namespace perfscope::test {
namespace {

Where by(std::int32_t tid, Nanoseconds time, std::uint32_t cpu = 0) {
    return PairWriter::on(tid, time, cpu);
}

std::string pairsIn(const TraceWriter& writer,
                    const std::vector<std::string>& fields = {"name", "time", "end", "open"},
                    const LoadOptions& options = {}) {
    return listedRows(writer.load(options), "spans", fields, {.filter = "kind != \"state\""});
}

PairWriter withSystemCalls(const std::string& architecture = "x86_64") {
    PairWriter writer(architecture);
    writer.addSystemCalls();
    return writer;
}

PairWriter withBlockRequests() {
    PairWriter writer;
    for (const char* name : {"issue", "complete", "requeue"}) {
        writer.declare(std::string("block:block_rq_") + name,
                       {"dev", "sector", "nr_sector", "rwbs[16]", "error"});
    }
    return writer;
}

void blockEvent(PairWriter& writer, const std::string& name, Nanoseconds time, std::int64_t sector,
                std::int64_t count, const std::string& direction = "W") {
    writer.emit("block:block_rq_" + name, by(name == "issue" ? 101 : 0, time),
                {254 << 20, sector, count, direction, 0});
}

} // namespace

TEST_CASE("System calls pair by thread, with their names and errors", "[pairs]") {
    PairWriter writer("x86_64", GENERATE(ByteOrder::little, ByteOrder::big));
    writer.addSystemCalls();
    writer.enter(by(101, 100), kFdatasync);
    writer.enter(by(102, 110, 1), kRead);
    writer.leave(by(102, 120, 1), kRead, -11);
    writer.leave(by(101, 400, 1), kFdatasync);
    CHECK(pairsIn(writer, {"kind", "name", "tid", "cpu", "duration", "error", "trace.ret"}) ==
          "syscall fdatasync 101 0 300 - 0, syscall read 102 1 10 EAGAIN -11");
}

TEST_CASE("A system call is named for the recorded architecture", "[pairs]") {
    const auto [architecture, number, name] =
        GENERATE(table<std::string, std::int64_t, std::string>({{"x86_64", 288, "accept4"},
                                                                {"aarch64", 63, "read"},
                                                                {"ppc64le", 148, "fdatasync"},
                                                                {"s390x", 4, "write"},
                                                                {"x86_64", 9999, "syscall_9999"},
                                                                {"vax", 1, "syscall_1"}}));
    PairWriter writer = withSystemCalls(architecture);
    writer.call(101, {100, 200}, number);
    CHECK(pairsIn(writer, {"name"}) == name);
}

TEST_CASE("The calls at the ends of a thread's recording are open", "[pairs]") {
    PairWriter writer = withSystemCalls();
    writer.call(102, {50, 60}, kWrite);
    writer.leave(by(101, 100), 59);
    writer.call(101, {200, 300}, kRead);
    writer.enter(by(101, 400), 231);
    writer.exit(by(101, 450));
    writer.call(102, {900, 1000}, kWrite);
    CHECK(pairsIn(writer) ==
          "execve 50 100 1, read 200 300 0, exit_group 400 450 1, write 50 60 0, write 900 1000 0");
}

TEST_CASE("Records that perf wrote twice make one span", "[pairs]") {
    PairWriter writer = withSystemCalls();
    for (int copy = 0; copy < 2; ++copy) {
        writer.call(101, {100, 200}, kRead);
        writer.call(101, {300, 400}, kWrite);
    }
    CHECK(pairsIn(writer) == "read 100 200 0, write 300 400 0");
}

TEST_CASE("A missed exit never joins two system calls", "[pairs]") {
    PairWriter writer = withSystemCalls();
    writer.enter(by(101, 100), kRead);
    writer.call(101, {5000, 5010}, kRead);
    writer.enter(by(101, 6000), kWrite);
    writer.leave(by(101, 9000), kRead);
    CHECK(pairsIn(writer) ==
          "read 100 100 1, read 5000 5010 0, write 6000 6000 1, read 9000 9000 1");
}

TEST_CASE("A call with lost records inside is open, and ends where they begin", "[pairs]") {
    PairWriter writer = withSystemCalls();
    writer.call(101, {100, 200}, kRead);
    writer.enter(by(101, 1000), kRead);
    writer.call(102, {1100, 1200}, kWrite);
    writer.lost(by(102, 900'000), 40);
    writer.leave(by(101, 900'100), kRead);
    writer.call(101, {900'200, 900'300}, kRead);
    CHECK(pairsIn(writer) ==
          "read 100 200 0, read 1000 1200 1, read 900200 900300 0, write 1100 1200 0");
}

TEST_CASE("The odd system calls pair as the kernel means them", "[pairs]") {
    PairWriter writer = withSystemCalls();
    SECTION("rt_sigreturn exits without its number, and has no result") {
        writer.enter(by(101, 100), 15);
        writer.leave(by(101, 110), -1, -4);
        CHECK(pairsIn(writer, {"name", "duration", "error"}) == "rt_sigreturn 10 -");
    }
    SECTION("a restart code is no error") {
        writer.call(101, {100, 200}, 35, -516);
        CHECK(pairsIn(writer, {"name", "error"}) == "nanosleep -");
    }
    SECTION("execve returns in the first thread of its process") {
        writer.enter(by(102, 100), 59);
        writer.leave(by(100, 700), 59);
        CHECK(pairsIn(writer) == "execve 100 700 0");
    }
}

TEST_CASE("A call that both kinds of tracepoint show counts once", "[pairs]") {
    const bool withRaw = GENERATE(false, true);
    PairWriter writer;
    writer.declare("syscalls:sys_enter_fdatasync", {"__syscall_nr", "fd"});
    writer.declare("syscalls:sys_exit_fdatasync", {"__syscall_nr", "ret"});
    if (withRaw) {
        writer.addSystemCalls();
        writer.call(101, {100, 300}, kFdatasync, -5);
    }
    writer.emit("syscalls:sys_enter_fdatasync", by(101, 100), {kFdatasync, 3});
    writer.emit("syscalls:sys_exit_fdatasync", by(101, 300), {kFdatasync, -5});
    CHECK(pairsIn(writer, {"name", "duration", "error"}) == "fdatasync 200 EIO");
}

TEST_CASE("Sampled tracepoints are not paired", "[pairs]") {
    PairWriter writer = withSystemCalls();
    for (const std::size_t event : {0, 1}) {
        writer.sample({.at = PairWriter::on(101, 100 + event, 0, event),
                       .period = 50,
                       .raw = writer.words({0, 0, 0, 0}) + writer.u32(0)});
    }
    const Profile profile = writer.load();
    CHECK_FALSE(profile.trace->decoded.pairs);
    CHECK(hasNotice(profile, "cannot be paired"));
}

TEST_CASE("Probes nest, and a skipped return leaves its call open", "[pairs]") {
    PairWriter writer;
    for (const char* name : {"outer", "outer__return", "inner", "inner__return"}) {
        writer.declare(std::string("probe_app:") + name);
    }
    Nanoseconds time = 0;
    for (const char* name :
         {"outer", "inner", "inner", "inner__return", "inner__return", "inner", "outer__return"}) {
        writer.emit(std::string("probe_app:") + name, by(101, time += 100));
    }
    CHECK(pairsIn(writer, {"kind", "name", "time", "duration", "self_ns", "open"}) ==
          "call outer 100 600 300 0, call inner 200 300 200 0, call inner 300 100 100 0, "
          "call inner 600 0 0 1");
}

TEST_CASE("Interrupts belong to their CPU, and have a self time and a delay", "[pairs]") {
    PairWriter writer;
    writer.declare("irq:irq_handler_entry", {"irq", "name[16]"});
    writer.declare("irq:irq_handler_exit", {"irq", "ret"});
    for (const char* name : {"raise", "entry", "exit"}) {
        writer.declare(std::string("irq:softirq_") + name, {"vec"});
    }
    writer.emit("irq:softirq_raise", by(101, 40), {3});
    writer.emit("irq:softirq_raise", by(101, 70), {3});
    writer.emit("irq:softirq_entry", by(101, 100), {3});
    writer.emit("irq:softirq_entry", by(102, 110, 1), {3});
    writer.emit("irq:irq_handler_entry", by(101, 200), {24, "eth0"});
    writer.emit("irq:irq_handler_exit", by(101, 230), {24, 1});
    writer.emit("irq:softirq_exit", by(102, 250, 1), {3});
    writer.emit("irq:softirq_exit", by(101, 400), {3});
    CHECK(pairsIn(writer, {"kind", "name", "cpu", "duration", "self_ns", "delay_ns"}) ==
          "softirq NET_RX 0 300 270 60, softirq NET_RX 1 140 140 -, irq eth0 0 30 30 -");
}

TEST_CASE("A work item pairs by its thread, wherever that runs", "[pairs]") {
    PairWriter writer;
    writer.declare("workqueue:workqueue_execute_start", {"work", "function"});
    writer.declare("workqueue:workqueue_execute_end", {"work", "function"});
    writer.emit("workqueue:workqueue_execute_start", by(101, 100, 0), {0x70, 0x500});
    writer.emit("workqueue:workqueue_execute_start", by(102, 150, 1), {0x70, 0x500});
    writer.emit("workqueue:workqueue_execute_end", by(101, 300, 1), {0x70, 0x500});
    writer.emit("workqueue:workqueue_execute_end", by(102, 900, 0), {0x70, 0x500});
    CHECK(pairsIn(writer, {"kind", "tid", "duration"}) == "work 101 200, work 102 750");
}

TEST_CASE("Block requests pair by device, sector and direction", "[pairs]") {
    PairWriter writer = withBlockRequests();
    blockEvent(writer, "issue", 100, 800, 8);
    SECTION("the issuer and the device are those of the beginning") {
        blockEvent(writer, "complete", 300, 800, 8);
        CHECK(pairsIn(writer, {"name", "tid", "device", "duration"}) == "write 101 254,0 200");
    }
    SECTION("a sector that recurs completes in order") {
        blockEvent(writer, "issue", 150, 800, 8);
        blockEvent(writer, "complete", 300, 800, 8);
        blockEvent(writer, "complete", 500, 800, 8);
        CHECK(pairsIn(writer) == "write 100 300 0, write 150 500 0");
    }
    SECTION("a missed completion does not take a later request's") {
        blockEvent(writer, "issue", 9000, 800, 8);
        blockEvent(writer, "complete", 9100, 800, 8);
        blockEvent(writer, "complete", 9500, 800, 8, "R");
        CHECK(pairsIn(writer) == "write 100 100 1, write 9000 9100 0, read 9500 9500 1");
    }
    SECTION("it may complete in pieces") {
        blockEvent(writer, "complete", 300, 800, 2);
        blockEvent(writer, "complete", 400, 802, 6);
        CHECK(pairsIn(writer) == "write 100 400 0");
    }
    SECTION("a requeued request is still one") {
        blockEvent(writer, "requeue", 150, 800, 8);
        blockEvent(writer, "issue", 200, 800, 8);
        blockEvent(writer, "complete", 400, 800, 8);
        CHECK(pairsIn(writer) == "write 100 400 0");
    }
    SECTION("a flush has either sector") {
        blockEvent(writer, "issue", 200, 0, 0, "FF");
        blockEvent(writer, "complete", 250, -1, 0, "FF");
        blockEvent(writer, "complete", 400, 800, 8);
        CHECK(pairsIn(writer) == "write 100 400 0, flush 200 250 0");
    }
}

TEST_CASE("A mutex that spins and then sleeps is one wait", "[pairs]") {
    PairWriter writer;
    writer.declare("lock:contention_begin", {"lock_addr", "flags"});
    writer.declare("lock:contention_end", {"lock_addr", "ret"});
    writer.emit("lock:contention_begin", by(101, 100), {0x70, 0x21});
    writer.emit("lock:contention_begin", by(101, 150), {0x70, 0x20});
    writer.emit("lock:contention_begin", by(101, 160), {0x78, 0x01});
    writer.emit("lock:contention_end", by(101, 170), {0x78, 0});
    writer.emit("lock:contention_end", by(101, 900), {0x70, 0});
    CHECK(pairsIn(writer) == "mutex 100 900 0, spinlock 160 170 0");
}

TEST_CASE("A KVM span runs from an exit to the next entry", "[pairs]") {
    PairWriter writer;
    writer.declare("kvm:kvm_entry");
    writer.declare("kvm:kvm_exit", {"exit_reason", "isa"},
                   R"("reason %s", (REC->isa == 1) ? __print_symbolic(REC->exit_reason, )"
                   R"({ 12, "HLT" }) : __print_symbolic(REC->exit_reason, { 12, "other" }))");
    writer.emit("kvm:kvm_entry", by(101, 100));
    writer.emit("kvm:kvm_exit", by(101, 200), {12, 1});
    writer.emit("kvm:kvm_entry", by(101, 700));
    CHECK(pairsIn(writer) == "HLT 200 700 0");
}

TEST_CASE("Any two events pair by the key that the user gives", "[pairs]") {
    PairWriter writer;
    writer.declare("app:sent", {"id"});
    writer.declare("app:answered", {"request"});
    writer.emit("app:sent", by(101, 100), {7});
    writer.emit("app:sent", by(102, 200), {8});
    writer.emit("app:answered", by(101, 300), {8});
    writer.emit("app:answered", by(102, 700), {7});
    const auto pairedBy = [&](const std::string& text) {
        return pairsIn(writer, {"kind", "name", "tid", "duration"},
                       {.pairs = {PairRequest::parse(text)}});
    };
    CHECK(pairedBy("app:sent,app:answered") == "pair app:sent 101 200, pair app:sent 102 500");
    CHECK(pairedBy("app:sent,app:answered,trace.id=trace.request") ==
          "pair app:sent 101 600, pair app:sent 102 100");
    CHECK_THROWS_WITH(pairedBy("app:sent,app:answered,trace.id"),
                      ContainsSubstring("app:answered has no field trace.id"));
    CHECK_THROWS_WITH(pairedBy("app:snt,app:answered"),
                      ContainsSubstring("Did you mean \"app:sent\""));
    CHECK_THROWS_AS(pairedBy("app:sent"), UsageError);
}

TEST_CASE("Whatever records are missing, no closed call is false", "[pairs][property]") {
    std::mt19937_64 random(GENERATE(range(0, 20)));
    PairWriter writer = withSystemCalls();
    std::set<std::pair<Nanoseconds, Nanoseconds>> whole;
    Nanoseconds time = 1000;
    for (int count = 0; count < 300; ++count) {
        const TimeRange call{time + 1 + random() % 100, time + 200 + random() % 50'000};
        time = call.end;
        const auto tid = static_cast<std::int32_t>(101 + random() % 2);
        if (random() % 20 == 0) {
            // The loss takes this call's exit and the next one's entry.
            writer.enter(by(tid, call.begin), kRead);
            writer.lost(by(tid, time + 100'000), 2);
            writer.leave(by(tid, time += 100'001), kRead);
        } else {
            writer.call(tid, call, kRead);
            whole.emplace(call.begin, call.end);
        }
    }
    const Profile profile = writer.load();
    std::set<std::pair<Nanoseconds, Nanoseconds>> closed;
    for (const PairedTrack& track : profile.trace->decoded.pairs->sets[PairKind::Syscall].tracks) {
        for (const PairedSpan& span : track.spans) {
            if (!span.doubts.isOpen()) {
                closed.emplace(track.rangeOf(span).begin, track.rangeOf(span).end);
            }
        }
    }
    CHECK(closed == whole);
}

} // namespace perfscope::test
