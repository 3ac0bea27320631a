// The parsers that take plain bytes.
#include "core/decoders/dtl/dtl_stream.h"
#include "core/decoders/ibs/ibs_access.h"
#include "core/decoders/offcpu/offcpu_payload.h"
#include "core/decoders/pt/pebs_stream.h"
#include "core/decoders/tracepoints/print_format.h"
#include "core/decoders/tracepoints/tracepoint_formats.h"
#include "core/query/selection.h"
#include "core/symbols/jit/jitdump.h"
#include "tests/fuzz/targets.h"
#include "tests/support/random_trace.h"

#include <algorithm>

namespace perfscope::test {
namespace {

ByteOrder nextOrder(ByteCursor& cursor) {
    return cursor.u8() % 2 == 0 ? ByteOrder::little : ByteOrder::big;
}

Bytes nextPiece(ByteCursor& cursor) {
    const std::size_t size = cursor.u16();
    return cursor.take(std::min(size, cursor.remaining()));
}

void fuzzPt(Bytes input) {
    ByteCursor cursor(input, ByteOrder::little);
    const PtClockRates rates{cursor.u8() % 16U, cursor.u32(), cursor.u32(), cursor.u8()};
    PebsStreamParser parser(
        rates,
        [&](const PebsRecord&, const PebsContext& context) {
            insist(context.position + context.size <= input.size());
        },
        cursor.u8() % 2 == 0);
    for (const std::uint64_t reference = cursor.u64(); cursor.remaining() > 2;) {
        parser.feed(nextPiece(cursor), reference);
    }
    parser.interrupt();
}

void fuzzDtl(Bytes input) {
    constexpr std::size_t kSlotBytes = 48;
    ByteCursor cursor(input, ByteOrder::little);
    const ByteOrder order = nextOrder(cursor);
    std::vector<DtlPoll> polls(cursor.u8() % 4U);
    for (DtlPoll& poll : polls) {
        poll = {cursor.u64(), cursor.u64(), cursor.u8() % 2 == 0};
    }
    std::vector<DtlPayload> payloads;
    while (cursor.remaining() > kSlotBytes) {
        payloads.push_back({cursor.u64(), nextPiece(cursor)});
    }
    insist(parseDtlStream(payloads, polls, order).entries.size() <= input.size() / kSlotBytes);
}

void fuzzIbs(Bytes input) {
    ByteCursor cursor(input, ByteOrder::little);
    const ByteOrder order = nextOrder(cursor);
    auto nextFlag = [bits = cursor.u16(), next = 0U]() mutable {
        return bitField(bits, next++, 1) != 0;
    };
    const IbsCpu cpu{nextFlag(), nextFlag(), nextFlag(), nextFlag(), nextFlag(),
                     nextFlag(), nextFlag(), nextFlag(), nextFlag()};
    const IbsKind kind = nextFlag() ? IbsKind::Op : IbsKind::Fetch;
    const std::optional<IbsSample> sample = IbsSample::parse(cursor.rest(), order, kind, cpu);
    if (sample && kind == IbsKind::Op) {
        accessOfIbsOp(*sample);
    }
}

void fuzzOffCpu(Bytes input) {
    ByteCursor cursor(input, ByteOrder::little);
    const ByteOrder order = nextOrder(cursor);
    if (const auto payload = parseOffCpuPayload(cursor.rest(), order);
        payload && payload->callchain.size() > 1) {
        insist(payload->callchain.size() * sizeof(Address) < input.size());
        const volatile Address last = payload->callchain[payload->callchain.size() - 1];
        static_cast<void>(last);
    }
}

void fuzzJitdump(Bytes input) {
    if (const std::optional<Jitdump> dump = parseJitdump(input)) {
        for (const JitPlacement& placement : dump->placements) {
            const JitFunction& function = dump->functions.at(placement.function);
            insist(function.codeOffset + function.size <= input.size());
            dump->functionAt(function.codeOffset);
        }
    }
}

void fuzzFilter(Bytes input) {
    static const Profile profile = randomTrace(1, 40).load();
    const std::string text(asText(input));
    const std::size_t matching = selectSamples(profile, {.filter = text}).size();
    if (text.find_first_not_of(" \t\n\v\f\r") != std::string::npos) {
        const std::size_t others = selectSamples(profile, {.filter = "!(" + text + ")"}).size();
        insist(matching + others == profile.trace->samples.size());
    }
}

std::vector<std::string> filterSeeds() {
    return {"cpu == 1 && weight > 0x10", "!(comm ~ \"n*[0-3]\") || trace.level <= -1",
            "stack !~ '*a;b*' && time >= 0.000001", "dso != x && period & 4 && mem.none < 2"};
}

constexpr std::size_t kPayloadBytes = 48;

/// A payload, and then its print format.
void fuzzPrintFormat(Bytes input) {
    static const Profile profile = [] {
        TraceWriter writer;
        writer.addTracepoint("app:note",
                             "\tfield:long a;\toffset:8;\tsize:8;\tsigned:1;\n"
                             "\tfield:void * p;\toffset:16;\tsize:8;\tsigned:0;\n"
                             "\tfield:u8 b[16];\toffset:24;\tsize:16;\tsigned:0;\n"
                             "\tfield:__data_loc char[] s;\toffset:40;\tsize:4;\tsigned:0;\n");
        return writer.load();
    }();
    ByteCursor cursor(input, ByteOrder::little);
    const Bytes payload = cursor.take(kPayloadBytes);
    const TracepointFormats& formats = *profile.trace->decoded.tracepoints;
    PrintFormat(formats, formats.byEvent.begin()->second, std::string(asText(cursor.rest())))
        .print(profile, payload);
}

std::vector<std::string> printFormatSeeds() {
    std::vector<std::string> seeds{
        R"x("%s %ld %08lx", __get_str(s), REC->a / 2, (unsigned long)REC->p + 1)x",
        R"x("%s", REC->a & 1 ? __print_flags(REC->a, "|", { 1 << 2, "A" }, { (u8)3, "B" }) : "-")x",
        R"x("%s %s", __print_symbolic(REC->a, { -1, "A" }), __print_hex(REC->b, REC->a))x",
        R"x("%s %d", __print_array(__get_dynamic_array(s), __get_dynamic_array_len(s) / 4, 4), REC->b[1])x",
        R"x("%pS %pI4 %pI6c %pM %pISpc %pUl %.*s %s", REC->p, REC->b, REC->b, REC->b, REC->b, REC->b, 2, REC->b, __get_bitmask(s))x"};
    for (std::string& seed : seeds) {
        seed.insert(0, kPayloadBytes, '\0');
    }
    return seeds;
}

const Registration<FuzzTarget> kPtTarget({.name = "pt", .run = fuzzPt});
const Registration<FuzzTarget> kDtlTarget({.name = "dtl", .run = fuzzDtl});
const Registration<FuzzTarget> kIbsTarget({.name = "ibs", .run = fuzzIbs});
const Registration<FuzzTarget> kOffCpuTarget({.name = "offcpu", .run = fuzzOffCpu});
const Registration<FuzzTarget> kJitdumpTarget({.name = "jitdump", .run = fuzzJitdump});
const Registration<FuzzTarget> kFormatTarget({.name = "format",
                                              .run = fuzzPrintFormat,
                                              .seeds = printFormatSeeds});
const Registration<FuzzTarget> kFilterTarget({.name = "filter",
                                              .run = fuzzFilter,
                                              .seeds = filterSeeds});

} // namespace
} // namespace perfscope::test
