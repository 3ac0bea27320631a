#include "core/load/importer.h"

#include "core/base/registry.h"
#include "core/decoders/decoder.h"
#include "core/query/report.h"
#include "tests/support/catch.h"
#include "tests/support/results.h"
#include "tests/support/trace_writer.h"

#include <absl/strings/str_split.h>

namespace perfscope::test {
namespace {

/// Reads "#names", and then the name of a sampled function on each line.
class NameListImporter : public Importer {
public:
    NameListImporter(const TraceInput& input, Trace& trace) : trace_(trace) {
        const std::vector<std::byte> bytes = input.file->readUpTo(0, 1000);
        names_ = absl::StrSplit(std::string(asText(bytes)), '\n', absl::SkipEmpty());
        names_.erase(names_.begin());
        Event event;
        event.name = "calls";
        event.carried = bitsOf({SampleBit::Ip, SampleBit::Tid, SampleBit::Time, SampleBit::Period});
        trace.events.add(event);
        trace.hasTime = true;
    }

    void addSamples(const ImportContext& context) override {
        constexpr Address kStart = 0x1000;
        AddressSpaces& spaces = trace_.spaces;
        const BinaryId binary = spaces.addBinary({.path = "/script.py"});
        const ProcessId process = context.tasks.rename(0, 7, 7, "script").process;
        const Address end = kStart + names_.size();
        spaces.map(spaces.spaceOf(process, 0), 0, kStart, end,
                   spaces.addMapping({.binary = binary, .start = kStart, .end = end}));
        spaces.seal();
        const SampleSlot first = context.samples.reserve(EventId{0}, names_.size());
        for (std::size_t index = 0; index < names_.size(); ++index) {
            trace_.givenNames[binary][index] = names_[index];
            context.samples.write(first + index, {.present = trace_.events[EventId{0}].carried,
                                                  .mode = CpuMode::User,
                                                  .ip = kStart + index,
                                                  .pid = 7,
                                                  .tid = 7,
                                                  .time = 100 - index,
                                                  .period = 1});
        }
    }

private:
    Trace& trace_;
    std::vector<std::string> names_;
};

const Registration<ImporterType> kNameListImporter(
    {.recognises = [](std::string_view start) { return start.starts_with("#names\n"); },
     .make = [](const TraceInput& input, Trace& trace, Progress&) -> std::unique_ptr<Importer> {
         return std::make_unique<NameListImporter>(input, trace);
     }});

TEST_CASE("Another format needs only an importer, and may name its own frames", "[load]") {
    const Profile profile = loadBytes("#names\nparse\ndraw\nparse\nmain\n");
    CHECK(columnOf(profile, "sym") == std::vector<std::string>{"main", "parse", "draw", "parse"});
    const ResultTable report = makeReport({profile}, {.by = {"comm", "sym"}});
    CHECK(shownIn(report, "sym") == std::vector<std::string>{"parse", "draw", "main"});
    CHECK(valueIn(report, 0, "samples") == 2);
}

TEST_CASE("A decoder comes after those whose products it needs", "[load]") {
    using enum Product;
    std::vector<Product> order;
    for (const DecoderType& type : inOrderOfNeeds({{Tracepoints, {Memory}},
                                                   {Memory, {Accesses}},
                                                   {Dispatches},
                                                   {Accesses},
                                                   {Accesses}})) {
        order.push_back(type.gives);
    }
    CHECK(order == std::vector{Accesses, Accesses, Memory, Tracepoints, Dispatches});
}

} // namespace

} // namespace perfscope::test
