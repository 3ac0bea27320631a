#include "core/load/standard_fields.h"

#include "core/load/side_band.h"
#include "core/store/payloads.h"
#include "core/store/task_fields.h"

#include <fmt/format.h>

#include <array>
#include <iterator>

namespace perfscope {
namespace {

std::vector<EventId> eventsCarrying(const Trace& trace, std::initializer_list<SampleBit> bits) {
    return trace.eventsWhere(
        [&](const Event& event) { return (event.carried.bits & bitsOf(bits).bits) != 0; });
}

std::vector<EventId> everyEvent(const Trace& trace) {
    return trace.eventsWhere([](const Event&) { return true; });
}

FieldReader columnReader(Column<std::uint64_t> EventColumns::* column) {
    return eachRow([column](const Profile& profile, SampleIndex sample) {
        return profile.trace->value(column, sample);
    });
}

/// `ofFrame` is a function of the Profile and a FrameId.
template <typename OfFrame>
void addLeafField(Trace& trace, Field field, OfFrame ofFrame) {
    field.events = eventsCarrying(trace, {SampleBit::Ip, SampleBit::Callchain});
    field.ofFrame = ofFrame;
    field.read = eachRow([ofFrame](const Profile& profile, SampleIndex sample) -> FieldValue {
        const std::optional<FrameId> leaf = profile.trace->leafFrame(sample);
        return leaf ? ofFrame(profile, *leaf) : FieldValue();
    });
    trace.fields.add(std::move(field));
}

void addIdentityFields(Trace& trace) {
    FieldRegistry& fields = trace.fields;
    fields.add(
        {.name = "event",
         .description = "The event that was sampled",
         .type = FieldType::Text,
         .events = everyEvent(trace),
         .read = eachRow([](const Profile& profile, SampleIndex sample) {
             return indexOf(profile.trace->samples.event[sample]);
         }),
         .appendText =
             [](const Profile& profile, std::uint64_t code, std::string& out) {
                 out += profile.trace->events[static_cast<EventId>(code)].name;
             },
         .appendAlias =
             [](const Profile& profile, std::uint64_t code, std::string& out) {
                 out +=
                     profile.trace->events[profile.trace->wholeOf(static_cast<EventId>(code))].name;
             }});
    fields.add({.name = "time",
                .description = "When the sample was taken, on the trace's clock",
                .unit = Unit::Timestamp,
                .events = eventsCarrying(trace, {SampleBit::Time}),
                .read = eachRow([](const Profile& profile, SampleIndex sample) {
                    const Nanoseconds time = profile.trace->samples.time[sample];
                    return profile.trace->hasTime && time != kNoTime ? FieldValue(time)
                                                                     : std::nullopt;
                })});
    fields.add({.name = "cpu",
                .description = "The CPU that took the sample",
                .events = eventsCarrying(trace, {SampleBit::Cpu}),
                .read = eachRow([](const Profile& profile, SampleIndex sample) {
                    const CpuNumber cpu = profile.trace->samples.cpu[sample];
                    return cpu == kNoCpu ? std::nullopt : FieldValue(cpu);
                })});
    forEachTaskField([&](Field field, auto ofTask) {
        field.events = eventsCarrying(trace, {SampleBit::Tid});
        field.read = eachRow([ofTask](const Profile& profile, SampleIndex sample) {
            const TaskId task = profile.trace->samples.task[sample];
            return task == kNoTask ? std::nullopt : ofTask(task, profile.trace->tasks.tasks[task]);
        });
        fields.add(std::move(field));
    });
    fields.add({.name = "period",
                .description = "How much of the event the sample stands for",
                .unit = Unit::Count,
                .events = everyEvent(trace),
                .read = eachRow([](const Profile& profile, SampleIndex sample) {
                    return profile.trace->period(sample);
                })});
}

/// Writes 16 bytes, and returns the end of those that count. A million callchains take seconds
/// through std::to_chars.
char* writeHexDigits(char* out, std::uint64_t value) {
    static constexpr auto kPairs = [] {
        constexpr std::string_view kDigits = "0123456789abcdef";
        std::array<std::array<char, 2>, 256> pairs{};
        for (std::size_t byte = 0; byte < pairs.size(); ++byte) {
            pairs[byte] = {kDigits[byte / 16], kDigits[byte % 16]};
        }
        return pairs;
    }();
    const auto count = static_cast<int>(blockCount(std::bit_width(value | 1), 4));
    value <<= 64 - 4 * count;
#pragma GCC unroll 8
    for (std::size_t byte = 0; byte < sizeof(value); ++byte) {
        value = std::rotl(value, 8);
        std::memcpy(out + 2 * byte, kPairs[value & 0xff].data(), 2);
    }
    return out + count;
}

void appendCallchainText(const Profile& profile, std::uint64_t code, std::string& out) {
    constexpr std::size_t kLongestAddress = sizeof(" 0x") - 1 + 16;
    const StackTable& stacks = profile.trace->stacks;
    const Callchain chain = Callchain::ofCode(code);
    const std::span<const FrameId> halves = profile.trace->callchainRests[chain.rest];
    const std::span<const FrameId> frames =
        stacks[chain.stack].first(stacks[chain.stack].size() - (halves.empty() ? 0 : 1));
    for (const FrameId frame : frames) {
        __builtin_prefetch(&stacks.frames[frame]);
    }
    const std::size_t start = out.size();
    out.resize(start + (frames.size() + halves.size() / 2) * kLongestAddress);
    char* next = out.data() + start;
    const auto write = [&next](Address address) {
        *next++ = '0';
        *next++ = 'x';
        next = writeHexDigits(next, address);
        *next++ = ' ';
    };
    for (const FrameId frame : frames) {
        write(stacks.frames[frame].address);
    }
    for (std::size_t index = 0; index < halves.size(); index += 2) {
        write(indexOf(halves[index + 1]) << 32 | indexOf(halves[index]));
    }
    out.resize(static_cast<std::size_t>(next - out.data()) - 1);
}

void appendStackText(const Profile& profile, std::uint64_t code, std::string& out) {
    const Names& names = *profile.names;
    const std::span<const FrameId> frames = profile.trace->stacks[static_cast<StackId>(code)];
    const auto append = [&](FunctionId function) {
        appendFunctionLabel(out, *profile.trace, names.functions[function]);
        out += ';';
    };
    std::for_each(frames.rbegin(), frames.rend(), [&](FrameId frame) {
        append(names.functionOf[frame]);
        const std::span<const FunctionId> inlined = names.inlinedAt(frame);
        std::for_each(inlined.rbegin(), inlined.rend(), append);
    });
    out.pop_back();
}

void addCodeFields(Trace& trace) {
    FieldRegistry& fields = trace.fields;
    addLeafField(trace, {"ip", "The address of the sampled instruction", FieldType::Hex},
                 [](const Profile& profile, FrameId frame) {
                     const Frame& found = profile.trace->stacks.frames[frame];
                     return valueIf(found.kind != FrameKind::CutShort, found.address);
                 });
    addLeafField(trace,
                 {.name = "sym",
                  .description = "The function that holds the instruction",
                  .type = FieldType::Function,
                  .needs = NameDepth::Symbols,
                  .appendText =
                      [](const Profile& profile, std::uint64_t code, std::string& out) {
                          appendFunctionLabel(
                              out, *profile.trace,
                              profile.names->functions[static_cast<FunctionId>(code)]);
                      }},
                 [](const Profile& profile, FrameId frame) {
                     const FunctionId function = profile.names->functionOf[frame];
                     return valueIf(profile.names->functions[function].binary.has_value(),
                                    indexOf(function));
                 });
    addLeafField(trace,
                 {.name = "dso",
                  .description = "The mapped file that holds the instruction",
                  .type = FieldType::Text,
                  .appendText =
                      [](const Profile& profile, std::uint64_t code, std::string& out) {
                          out += profile.trace->spaces.binaries[static_cast<BinaryId>(code)].path;
                      }},
                 [](const Profile& profile, FrameId frame) {
                     const MappingId mapping = profile.trace->stacks.frames[frame].mapping;
                     return mapping == kNoMapping
                                ? FieldValue()
                                : indexOf(profile.trace->spaces.mappings[mapping].binary);
                 });
    addLeafField(
        trace,
        {.name = "srcline",
         .description = "The source line of the instruction, in the innermost inlined function",
         .type = FieldType::Text,
         .needs = NameDepth::Lines,
         .appendText =
             [](const Profile& profile, std::uint64_t code, std::string& out) {
                 fmt::format_to(std::back_inserter(out), "{}:{}",
                                profile.names->sourceFiles[code >> 32], bitField(code, 0, 32));
             }},
        [](const Profile& profile, FrameId frame) {
            const auto& lines = profile.names->lineOf;
            const SourceLine place = lines.empty() ? SourceLine() : lines[frame];
            return valueIf(place.line != 0, std::uint64_t{place.file} << 32 | place.line);
        });
    fields.add({.name = "callchain",
                .description = "The recorded addresses, leaf first",
                .type = FieldType::Text,
                .events = eventsCarrying(trace, {SampleBit::Callchain}),
                .hasStackCodes = true,
                .read = eachRow([](const Profile& profile, SampleIndex sample) {
                    const Trace& own = *profile.trace;
                    const CallchainId id =
                        own.value(&EventColumns::callchain, sample).value_or(CallchainId{});
                    return valueIf(id != CallchainId{},
                                   Callchain::of(id, own.samples.stack[sample]).code());
                }),
                .appendText = appendCallchainText});
    fields.add({.name = "stack",
                .description = "The functions after unwinding and inlining, root first",
                .type = FieldType::Stack,
                .needs = NameDepth::Lines,
                .events = eventsCarrying(trace, {SampleBit::Ip, SampleBit::Callchain}),
                .hasStackCodes = true,
                .read = eachRow([](const Profile& profile, SampleIndex sample) {
                    const StackId stack = profile.trace->samples.stack[sample];
                    return valueIf(stack != kEmptyStack, indexOf(stack));
                }),
                .appendText = appendStackText});
}

void addColumnFields(Trace& trace) {
    const auto addHex = [&](const char* name, const char* description, SampleBit bit,
                            Column<std::uint64_t> EventColumns::* column) {
        trace.fields.add({.name = name,
                          .description = description,
                          .type = FieldType::Hex,
                          .events = eventsCarrying(trace, {bit}),
                          .read = columnReader(column)});
    };
    addHex("addr", "The data address", SampleBit::Addr, &EventColumns::addr);
    addHex("phys_addr", "The physical data address", SampleBit::PhysAddr, &EventColumns::physAddr);
    addHex("data_src", "Where the data came from, as the kernel encodes it", SampleBit::DataSrc,
           &EventColumns::dataSrc);
    addHex("transaction", "Transaction flags and abort code", SampleBit::Transaction,
           &EventColumns::transaction);
    trace.fields.add(
        {.name = "weight",
         .description = "The cost that the hardware gave the sample, usually in cycles",
         .unit = Unit::Count,
         .events = eventsCarrying(trace, {SampleBit::Weight, SampleBit::WeightStruct}),
         .read = eachRow([](const Profile& profile, SampleIndex sample) {
             const FieldValue weight = profile.trace->value(&EventColumns::weight, sample);
             const bool hasParts = profile.trace->eventOf(sample).carries(SampleBit::WeightStruct);
             return weight && hasParts ? bitField(*weight, 0, 32) : weight;
         })});
    trace.fields.add({.name = "ins_lat",
                      .description = "The instruction's latency: the second part of the weight",
                      .unit = Unit::Cycles,
                      .events = eventsCarrying(trace, {SampleBit::WeightStruct}),
                      .read = eachRow([](const Profile& profile, SampleIndex sample) {
                          const FieldValue weight =
                              profile.trace->value(&EventColumns::weight, sample);
                          const bool hasParts =
                              profile.trace->eventOf(sample).carries(SampleBit::WeightStruct);
                          return weight && hasParts ? bitField(*weight, 32, 16) : FieldValue();
                      })});
    const auto& paths = trace.cgroupPaths;
    trace.fields.add({.name = "cgroup",
                      .description = "The path of the thread's cgroup",
                      .type = FieldType::Text,
                      .events = eventsCarrying(trace, {SampleBit::Cgroup}),
                      .read = eachRow([&paths](const Profile& profile, SampleIndex sample) {
                          const FieldValue id = profile.trace->value(&EventColumns::cgroup, sample);
                          return id && paths.contains(*id) ? id : std::nullopt;
                      }),
                      .appendText = [&paths](const Profile&, std::uint64_t code, std::string& out) {
                          out += paths.at(code);
                      }});
}

Field recordField(const Trace& trace, Field field, std::initializer_list<SampleBit> bits,
                  std::uint64_t Sample::* member) {
    field.events = eventsCarrying(trace, bits);
    field.read = recordReader(field.events,
                              [member](EventId, const Sample& sample) { return sample.*member; });
    return field;
}

void addRecordFields(Trace& trace) {
    Field id = recordField(trace, {"id", "The descriptor of the event that wrote the sample"},
                           {SampleBit::Id, SampleBit::Identifier}, &Sample::id);
    id.read = [fromRecord = id.read](const Reading& reading, std::span<const SampleIndex> samples,
                                     std::span<FieldValue> values) {
        fromRecord(reading, samples, values);
        for (std::size_t index = 0; index < samples.size(); ++index) {
            if (const FieldValue stored = reading.trace->value(&EventColumns::id, samples[index])) {
                values[index] = stored;
            }
        }
    };
    trace.fields.add(std::move(id));
    trace.fields.add(recordField(trace, {"stream_id", "The inherited copy of that descriptor"},
                                 {SampleBit::StreamId}, &Sample::streamId));
    trace.fields.add(recordField(trace,
                                 {.name = "data_page_size",
                                  .description = "The size of the data's page",
                                  .unit = Unit::Bytes},
                                 {SampleBit::DataPageSize}, &Sample::dataPageSize));
    trace.fields.add(recordField(trace,
                                 {.name = "code_page_size",
                                  .description = "The size of the code's page",
                                  .unit = Unit::Bytes},
                                 {SampleBit::CodePageSize}, &Sample::codePageSize));
}

} // namespace

void addStandardFields(Trace& trace) {
    addIdentityFields(trace);
    addCodeFields(trace);
    addColumnFields(trace);
    addRecordFields(trace);
}

} // namespace perfscope
