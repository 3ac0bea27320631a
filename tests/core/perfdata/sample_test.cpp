#include "core/perfdata/sample.h"

#include "tests/support/catch.h"
#include "tests/support/trace_writer.h"

namespace perfscope::test {
namespace {

struct ParsedSample {
    ParsedSample(const EventAttr& attr, const std::vector<std::uint64_t>& body,
                 ByteOrder order = ByteOrder::little)
        : record(std::string(8, '\0') + TraceWriter(order).words(body)) {
        parseSample(attr, std::as_bytes(std::span(record)), order, sample);
    }

    std::string record;
    Sample sample;
};

TEST_CASE("SIMD registers do not shift the fields after them", "[perfdata]") {
    const ParsedSample parsed(
        {.sampleType = bitsOf({SampleBit::RegsUser, SampleBit::Weight}), .userRegisterMask = 0b110},
        {2 | 4, 11, 22, /* two vectors of two words, one predicate */ 2, 2, 1, 1, 1, 2, 3, 4, 5,
         77});
    CHECK(parsed.sample.userRegisters.value(2) == 22U);
    CHECK_FALSE(parsed.sample.userRegisters.value(0));
    CHECK(parsed.sample.userRegisters.simd.size() == 5);
    CHECK(parsed.sample.weight == 77);
}

TEST_CASE("A single counter's id follows its times", "[perfdata]") {
    const ParsedSample parsed({.sampleType = bitsOf({SampleBit::Read}),
                               .readFormat = bitsOf({ReadBit::TimeEnabled, ReadBit::TimeRunning,
                                                     ReadBit::Id, ReadBit::Lost})},
                              {500, 10, 9, 42, 3});
    const CounterValue counter = parsed.sample.counters[0];
    CHECK(counter.value == 500);
    CHECK(counter.id == 42U);
    CHECK(counter.lost == 3U);
    CHECK(parsed.sample.counters.timeRunning == 9U);
}

TEST_CASE("Branch flags read the same from either end of the word", "[perfdata]") {
    const bool isBig = GENERATE(false, true);
    const std::uint64_t flags = isBig ? 1ULL << 63 | 300ULL << 44 : 1 | 300 << 4;
    const ParsedSample parsed(
        {.sampleType = bitsOf({SampleBit::BranchStack, SampleBit::DataSrc}),
         .branchSampleType = bitsOf({BranchBit::HardwareIndex, BranchBit::Counters})},
        {1, 0, 0x10, 0x20, flags, 5, 66}, isBig ? ByteOrder::big : ByteOrder::little);
    const Branch branch = parsed.sample.branches[0];
    CHECK(branch.to == 0x20);
    CHECK(branch.mispredicted);
    CHECK_FALSE(branch.predicted);
    CHECK(branch.cycles == 300);
    CHECK(parsed.sample.dataSrc == 66);
}

TEST_CASE("Counts that pass the end of a sample are refused", "[perfdata]") {
    const SampleBit bit = GENERATE(SampleBit::Callchain, SampleBit::BranchStack,
                                   SampleBit::StackUser, SampleBit::Aux, SampleBit::Read);
    const std::uint64_t count = GENERATE(9ULL, 1ULL << 61, ~0ULL);
    CHECK_THROWS_AS(
        ParsedSample({.sampleType = bitsOf({bit}), .readFormat = bitsOf({ReadBit::Group})},
                     {count, 0}),
        Truncated);
}

TEST_CASE("A field from a newer kernel hides those that may lie after it", "[perfdata]") {
    const ParsedSample parsed(
        {.sampleType = bitsOf({SampleBit::Ip, SampleBit::Weight, SampleBit{26}})}, {0x10, 1, 2});
    CHECK(parsed.sample.ip == 0x10);
    CHECK_FALSE(parsed.sample.has(SampleBit::Weight));
}

} // namespace
} // namespace perfscope::test
