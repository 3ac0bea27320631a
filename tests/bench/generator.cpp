#include "tests/bench/generator.h"

#include "tests/support/pair_writer.h"
#include "tests/support/subjects.h"

#include <cstring>
#include <fstream>
#include <random>
#include <ranges>

namespace perfscope::test {
namespace {

constexpr Address kFirstMapping = 0x5500'0000'0000;
constexpr std::uint64_t kMappingBytes = 1 << 20;
constexpr std::int32_t kFirstPid = 1000;
constexpr Nanoseconds kStartTime = 1'000'000'000;
constexpr Nanoseconds kSampleInterval = 250'000;
constexpr std::uint64_t kSamplesPerDrain = 256;

/// One for each function that calls any. Other addresses would cut the stacks short.
std::vector<Address> returnSitesOf(const std::filesystem::path& program) {
    const std::vector<ListedInstruction> code = instructionsOf(program);
    std::map<std::string, Address> byFunction;
    for (std::size_t index = 1; index < code.size(); ++index) {
        if (code[index - 1].mnemonic == "call" || code[index - 1].mnemonic == "bl") {
            byFunction.emplace(code[index - 1].function, code[index].address);
        }
    }
    const auto sites = byFunction | std::views::values;
    return {sites.begin(), sites.end()};
}

class Generator {
public:
    Generator(const TraceShape& shape, const std::filesystem::path& path)
        : shape_(shape),
          file_(path, std::ios::binary),
          writer_(shape.kind == "dispatch" ? "ppc64le" : "x86_64") {
        using enum SampleBit;
        file_.exceptions(std::ios::failbit | std::ios::badbit);

        if (shape.kind == "memory") {
            writer_.addEvent({.name = "cpu/mem-loads/P",
                              .type = kRawEvent,
                              .sampleType = usualSampleType({Callchain, Addr, Weight, DataSrc})});
        } else if (shape.kind == "syscalls") {
            writer_.addSystemCalls();
        } else {
            writer_.addEvent({.name = shape.kind == "dispatch" ? "vpa_dtl/dtl_all/" : "cpu-clock"});
        }
        describeProcesses();
        file_ << writer_.bytes({.pipe = true});
        writer_.takeRecords();
    }

    /// Each round drains every CPU's ring once. Once every stack has had its turn, the rounds
    /// so far are written again and again with later times, which is far quicker.
    void writeSamples() {
        constexpr std::size_t kTimeOffset = 32;
        const std::uint64_t perRound = kSamplesPerDrain * shape_.cpus;
        const std::uint64_t distinct =
            std::min(shape_.samples, std::max<std::uint64_t>(shape_.stacks, 1 << 19));
        const std::uint64_t rounds = (distinct + perRound - 1) / perRound;
        for (std::uint64_t number = 0; number < rounds * perRound; ++number) {
            const std::uint64_t tick =
                number / perRound * kSamplesPerDrain + number % kSamplesPerDrain;
            addSample(number, static_cast<std::uint32_t>(number / kSamplesPerDrain % shape_.cpus),
                      tick);
        }
        std::string block = writer_.takeRecords();
        const auto* bytes = reinterpret_cast<const std::byte*>(block.data());
        for (std::uint64_t written = 0; written < shape_.samples;) {
            std::size_t end = 0;
            for (; end < block.size() && written < shape_.samples; ++written) {
                const Nanoseconds time =
                    loadInteger<Nanoseconds>(bytes + end + kTimeOffset, ByteOrder::native) +
                    rounds * kSamplesPerDrain * kSampleInterval;
                std::memcpy(block.data() + end + kTimeOffset, &time, sizeof time);
                end += RecordHeader::at(bytes + end, ByteOrder::native).size;
            }
            file_ << std::string_view(block).substr(0, end);
        }
    }

    void writeDispatches() {
        constexpr std::uint64_t kTicksPerSecond = 512'000'000;
        constexpr std::uint64_t kEntriesPerPoll = 60;
        constexpr std::uint64_t kDispatchLogKind = 7;
        const TraceWriter entry(ByteOrder::big);
        writer_.record(RecordType::AuxtraceInfo, writer_.words({kDispatchLogKind, 0}));
        std::vector<std::uint64_t> ticks(shape_.cpus, kTicksPerSecond);
        std::vector<std::uint64_t> offsets(shape_.cpus);
        for (std::uint64_t poll = 0; poll * kEntriesPerPoll < shape_.samples; ++poll) {
            const auto cpu = static_cast<std::uint32_t>(poll % shape_.cpus);
            std::string payload =
                offsets[cpu] == 0 ? writer_.words({1, kTicksPerSecond, 0, 0, 0, 0}) : "";
            for (std::uint64_t left = kEntriesPerPoll; left > 0; --left) {
                const std::uint64_t queued = below(cpu % 7 == 0 ? 400'000 : 9000);
                const std::uint64_t ceded = below(500'000);
                payload += entry.integer(below(8), 1) + entry.integer(below(5), 1) +
                           entry.integer(cpu + below(2), 2) + entry.u32(queued) + entry.u32(500) +
                           entry.u32(ceded) +
                           entry.words({ticks[cpu], 0, 0xc000'0000'0000'1000 + 4 * below(999), 0});
                ticks[cpu] += queued + ceded + 1000 + below(900'000);
            }
            writer_.auxBuffer(payload, offsets[cpu], cpu, static_cast<std::int32_t>(cpu));
            offsets[cpu] += payload.size();
            file_ << writer_.takeRecords();
        }
    }

private:
    std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

    /// The first threads are the processes' main ones.
    Where thread(std::uint64_t number) const {
        return {static_cast<std::int32_t>(kFirstPid + number % shape_.processes),
                static_cast<std::int32_t>(kFirstPid + number)};
    }

    void describeProcesses() {
        for (std::uint32_t number = 0; number < shape_.threads; ++number) {
            writer_.comm(thread(number), "worker-" + std::to_string(number));
            for (std::uint32_t mapping = 0; mapping < shape_.mappings && number < shape_.processes;
                 ++mapping) {
                writer_.map(thread(number), {kFirstMapping + mapping * kMappingBytes, kMappingBytes,
                                             shape_.program});
            }
        }
    }

    /// The bits of a stack's number choose its callees, so stacks share their outer frames.
    std::vector<Address> callchainOf(std::uint64_t stack) const {
        constexpr std::size_t kDepth = 20;
        std::vector<Address> chain(kDepth + 1, kUserContext);
        for (std::uint64_t level = 0, site = 0; level < kDepth; ++level) {
            site = (site * 31 + 1 + (stack >> level & 1) * 977) % sites_.size();
            chain[kDepth - level] =
                kFirstMapping + site % shape_.mappings * kMappingBytes + sites_[site];
        }
        return chain;
    }

    void addSample(std::uint64_t number, std::uint32_t cpu, std::uint64_t tick) {
        constexpr std::uint64_t kTicksPerSlice = 16;
        // Loads that hit L1, L2, L3 and local RAM, and one that hit a modified line.
        constexpr std::array<std::uint64_t, 5> kSources{0x142, 0x442, 0x842, 0x1042, 0x80'0842};
        Where at = thread((tick / kTicksPerSlice * shape_.cpus + cpu) % shape_.threads);
        at.cpu = cpu;
        at.time = kStartTime + tick * kSampleInterval + below(kSampleInterval / 2);
        if (shape_.kind == "syscalls") {
            const auto call = static_cast<std::int64_t>(tick / 2 % 16);
            tick % 2 == 0 ? writer_.enter(at, call) : writer_.leave(at, call);
            return;
        }
        const std::uint64_t source = below(kSources.size());
        writer_.sample(
            {.at = at,
             .addr = 0x7f00'0000'0000 + (below(4) << 32) + 8 * below(source == 4 ? 4096 : 1 << 24),
             .period = kSampleInterval,
             .callchain = callchainOf(number * 1'000'003 % shape_.stacks),
             .weight = (4 + below(8)) << source,
             .dataSrc = kSources[source]});
    }

    const TraceShape& shape_;
    std::vector<Address> sites_ = returnSitesOf(shape_.program);
    std::ofstream file_;
    PairWriter writer_;
    std::mt19937_64 random_{1};
};

} // namespace

void generateTrace(const TraceShape& shape, const std::filesystem::path& path) {
    Generator generator(shape, path);
    if (shape.kind == "dispatch") {
        generator.writeDispatches();
    } else {
        generator.writeSamples();
    }
}

} // namespace perfscope::test
