// The targets that need a whole trace.
#include "core/perfdata/recording.h"
#include "core/symbols/symbolizer.h"
#include "tests/fuzz/targets.h"
#include "tests/support/environment.h"
#include "tests/support/exercise.h"
#include "tests/support/pair_writer.h"
#include "tests/support/random_trace.h"

#include <sys/utsname.h>

#include <array>
#include <bit>
#include <fstream>

namespace perfscope::test {
namespace {

std::filesystem::path savedInput(Bytes input) {
    static const TemporaryFolder folder;
    std::filesystem::remove(folder / "perf.data");
    return folder.write("perf.data", asText(input));
}

void fuzzContainer(Bytes input) {
    Notices notices;
    Progress progress;
    const Recording recording =
        readRecording(openTraceInput(savedInput(input), notices, progress), notices, progress);
    const ByteOrder order = recording.file.byteOrder;
    Sample sample;
    for (const SampleChunk& chunk : recording.chunks) {
        const std::vector<std::byte> bytes = recording.records->read(chunk.begin, chunk.size);
        for (Bytes rest = bytes; !rest.empty();) {
            const auto header = RecordHeader::at(rest.data(), order);
            insist(header.isPlausible() && header.size <= rest.size());
            const Bytes record = rest.first(header.size);
            const EventId event =
                recording.events.eventOfSample(record.subspan(RecordHeader::kSize), order);
            if (event != kNoEvent && header.type == RecordType::Sample) {
                parseSample(recording.events[event].attr, record, order, sample);
            }
            rest = rest.subspan(header.size);
        }
    }
}

void fuzzLoad(Bytes input) {
    const Profile profile = loadProfile(savedInput(input));
    insist(exerciseQueries(profile) == profile.trace->samples.size());
}

std::vector<std::string> traceSeeds() {
    std::vector<std::string> seeds;
    for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
        const TraceWriter writer = randomTrace(1, 12, order);
        seeds.insert(seeds.end(), {writer.bytes(), writer.bytes({.pipe = true}),
                                   writer.bytes({.compression = RecordType::Compressed2})});
    }
    seeds.push_back(serverWithSlowRequests().bytes());
    return seeds;
}

/// A process that has mapped the files that this one has, with their real frame rules.
struct UnwindingGround {
    UnwindingGround() {
        TraceWriter writer;
        writer.addEvent();
        std::ifstream maps("/proc/self/maps");
        for (std::string line; std::getline(maps, line);) {
            const std::size_t path = line.find('/');
            if (line.contains(" r-xp ") && path != std::string::npos) {
                const Address start = std::stoull(line, nullptr, 16);
                const Address end = std::stoull(line.substr(line.find('-') + 1), nullptr, 16);
                const FileOffset offset =
                    std::stoull(line.substr(line.find(" r-xp ") + 6), nullptr, 16);
                writer.map({}, {start, end - start, line.substr(path), offset});
                code.emplace_back(start, end - start);
            }
        }
        utsname machine{};
        uname(&machine);
        writer.setFeature(6, writer.text(machine.machine));
        Progress progress;
        const std::string bytes = writer.bytes();
        loaded = loadTrace(savedInput(std::as_bytes(std::span(bytes))), {}, progress);
        unwinder = loaded.symbolizer->codeReaders({})();
    }

    /// Most random words are addresses of nothing, so the low bits choose what a word points at.
    std::uint64_t plausible(std::uint64_t word) const {
        constexpr Address kStack = 0x7ffe'0000'0000;
        const auto [start, size] = code[bitField(word, 2, 6) % code.size()];
        const std::array choices{word, start + (word >> 8) % size,
                                 kStack + 8 * bitField(word, 8, 8), kStack};
        return choices[word % choices.size()];
    }

    std::vector<std::pair<Address, std::uint64_t>> code;
    LoadedTrace loaded;
    std::unique_ptr<CodeReader> unwinder;
};

void fuzzUnwinding(Bytes input) {
    static const UnwindingGround ground;
    ByteCursor cursor(input, ByteOrder::native);
    const std::uint64_t mask = cursor.u64();
    std::vector<std::uint64_t> words;
    while (cursor.remaining() >= sizeof(std::uint64_t)) {
        words.push_back(ground.plausible(cursor.u64()));
    }
    ByteCursor parts(std::as_bytes(std::span(words)), ByteOrder::native);
    Sample sample{.present = bitsOf({SampleBit::RegsUser, SampleBit::StackUser})};
    sample.userRegisters = {mask, parts.words(static_cast<std::uint64_t>(std::popcount(mask)))};
    sample.userStack = parts.rest();
    std::vector<UnwoundFrame> frames;
    ground.unwinder->unwind(sample, ground.loaded.trace->spaces.versionAt(ProcessId{0}, 1), frames);
}

const Registration<FuzzTarget> kContainerTarget({.name = "container",
                                                 .run = fuzzContainer,
                                                 .seeds = traceSeeds});
const Registration<FuzzTarget> kLoadTarget({.name = "load", .run = fuzzLoad, .seeds = traceSeeds});
const Registration<FuzzTarget> kUnwindingTarget({.name = "unwinding", .run = fuzzUnwinding});

} // namespace
} // namespace perfscope::test
