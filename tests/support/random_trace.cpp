#include "tests/support/random_trace.h"

#include <random>

namespace perfscope::test {
namespace {

constexpr std::uint32_t kRandomCpus = 4;
constexpr Address kRandomKernelStart = 0xffff'ffff'8100'0000;

class RandomTraceMaker {
public:
    RandomTraceMaker(unsigned seed, ByteOrder order) : random_(seed), writer_(order) {
        using enum SampleBit;
        writer_.addEvent({.ids = {11, 12, 13, 14}});
        writer_.addEvent({.name = "mem-loads",
                          .type = kRawEvent,
                          .sampleType = usualSampleType(
                              {Addr, WeightStruct, DataSrc, RegsIntr, BranchStack, DataPageSize}),
                          .interruptRegisterMask = 0b101});
        writer_.addTracepoint("demo:tick",
                              "\tfield:int level;\toffset:8;\tsize:4;\tsigned:1;\n"
                              "\tfield:char label[8];\toffset:12;\tsize:8;\tsigned:0;\n");
        writer_.setFeature(3, writer_.text("host"));
        writer_.setFeature(6, writer_.text("x86_64"));
        writer_.map({.pid = -1},
                    {kRandomKernelStart, 1 << 20, "[kernel.kallsyms]_text", kRandomKernelStart});
        writer_.comm({}, "first");
        writer_.map({}, {0x1000, 0x8000, "/missing/first"});
    }

    TraceWriter make(std::size_t sampleCount) {
        for (Nanoseconds roundStart = 1000; sampleCount > 0; roundStart += 1000) {
            changeSomeProcess(roundStart);
            for (std::uint32_t cpu = 0; cpu < kRandomCpus; ++cpu) {
                for (Nanoseconds time = roundStart + below(50);
                     time < roundStart + 1000 && sampleCount > 0;
                     time += below(200), --sampleCount) {
                    addSample(time, cpu);
                }
            }
        }
        return std::move(writer_);
    }

private:
    std::uint64_t below(std::uint64_t limit) { return random_() % limit; }
    std::int32_t somePid() { return 100 + static_cast<std::int32_t>(below(processCount_)); }

    void changeSomeProcess(Nanoseconds time) {
        const std::int32_t pid = somePid();
        const Where at{pid, pid, time};
        const std::string name = "name" + std::to_string(below(5));
        switch (below(5)) {
        case 0: {
            const std::int32_t child = 100 + static_cast<std::int32_t>(processCount_++);
            writer_.fork({child, child, time}, pid, pid);
            break;
        }
        case 1:
            writer_.comm(at, name, below(3) == 0);
            break;
        case 2:
            writer_.lost(at, 1 + below(9));
            break;
        default:
            writer_.map(at, {0x1000 * below(8), 0x1000 * (1 + below(4)), "/missing/" + name});
        }
    }

    void addSample(Nanoseconds time, std::uint32_t cpu) {
        const std::int32_t pid = somePid();
        SampleSpec sample{.at = {pid, pid, time, cpu, below(3)},
                          .addr = below(1 << 20),
                          .period = 1 + below(1000),
                          .raw = writer_.words({0}) + writer_.u32(below(7) - 3) +
                                 std::string(below(3), 'x') + std::string(8, '\0'),
                          .branches = {{0x1000 + below(99), 0x2000, 0}},
                          .weight = below(500) | below(500) << 32,
                          .dataSrc = below(1 << 30),
                          .interruptRegisters = {below(9), below(9)},
                          .dataPageSize = 4096};
        if (below(4) == 0) {
            sample.mode = CpuMode::Kernel;
            sample.callchain = {kKernelContext, kRandomKernelStart + below(4)};
        }
        sample.callchain.push_back(kUserContext);
        for (std::uint64_t left = 1 + below(5); left > 0; --left) {
            sample.callchain.push_back(0x1010 + 0x1000 * below(9));
        }
        writer_.sample(sample);
    }

    std::mt19937_64 random_;
    TraceWriter writer_;
    std::uint64_t processCount_ = 1;
};

} // namespace

TraceWriter randomTrace(unsigned seed, std::size_t sampleCount, ByteOrder order) {
    return RandomTraceMaker(seed, order).make(sampleCount);
}

std::vector<std::string> everyRow(const Profile& profile) {
    std::vector<std::string> rows(profile.trace->samples.size());
    for (const Field& field : profile.trace->fields.all()) {
        const std::vector<std::string> cells = columnOf(profile, field.name);
        for (std::size_t row = 0; row < rows.size(); ++row) {
            rows[row] += cells[row].empty() ? "" : field.name + "=" + cells[row] + " ";
        }
    }
    return rows;
}

} // namespace perfscope::test
