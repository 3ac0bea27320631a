#include "tests/support/trace_writer.h"

#include "core/decoders/memory/transaction.h"

#include <absl/strings/escaping.h>

#include <algorithm>

namespace perfscope::test {
namespace {

constexpr std::uint16_t kMiscBit13 = 1U << 13;
constexpr std::uint16_t kMiscBit14 = 1U << 14;

std::uint16_t miscOf(CpuMode mode) {
    return static_cast<std::uint16_t>(mode);
}

} // namespace

BitSet<SampleBit> usualSampleType(std::initializer_list<SampleBit> more) {
    using enum SampleBit;
    return {bitsOf({Identifier, Ip, Tid, Time, Cpu, Period}).bits | bitsOf(more).bits};
}

std::string TraceWriter::padded(std::string bytes) {
    bytes.resize((bytes.size() + 7) / 8 * 8);
    return bytes;
}

std::string TraceWriter::integer(std::uint64_t value, std::size_t size) const {
    std::string bytes(size, '\0');
    for (std::size_t index = 0; index < size; ++index) {
        bytes[order_ == ByteOrder::little ? index : size - 1 - index] =
            static_cast<char>(value >> 8 * index);
    }
    return bytes;
}

std::string TraceWriter::words(const std::vector<std::uint64_t>& values) const {
    std::string bytes;
    for (const std::uint64_t value : values) {
        bytes += integer(value, 8);
    }
    return bytes;
}

std::string TraceWriter::text(std::string_view value) const {
    const std::string bytes = padded(std::string(value) + '\0');
    return u32(bytes.size()) + bytes;
}

std::size_t TraceWriter::addEvent(EventSpec event) {
    constexpr std::uint64_t kFirstMadeUpId = 1'000'000;
    if (event.ids.empty()) {
        event.ids = {kFirstMadeUpId + events_.size()};
    }
    events_.push_back(std::move(event));
    return events_.size() - 1;
}

std::size_t TraceWriter::addTracepoint(const std::string& name, const std::string& fields,
                                       const std::string& printFormat) {
    const std::size_t colon = name.find(':');
    const std::size_t number = 300 + events_.size();
    formatsBySystem_.emplace(
        name.substr(0, colon),
        "name: " + name.substr(colon + 1) + "\nID: " + std::to_string(number) +
            "\nformat:\n"
            "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
            "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n" +
            fields + "\nprint fmt: " + printFormat + "\n");
    return addEvent({.name = name,
                     .type = kTracepointEvent,
                     .config = number,
                     .sampleType = usualSampleType({SampleBit::Callchain, SampleBit::Raw})});
}

void TraceWriter::setFeature(unsigned number, std::string contents) {
    features_[number] = std::move(contents);
}

std::uint64_t TraceWriter::idOf(const Where& at) const {
    const std::vector<std::uint64_t>& ids = events_.at(at.event).ids;
    return at.id.value_or(ids[at.cpu % ids.size()]);
}

std::string TraceWriter::framed(RecordType type, const std::string& body,
                                std::uint16_t misc) const {
    return u32(static_cast<std::uint32_t>(type)) + integer(misc, 2) + integer(body.size() + 8, 2) +
           body;
}

void TraceWriter::record(RecordType type, const std::string& body, std::uint16_t misc) {
    records_ += framed(type, body, misc);
}

std::string TraceWriter::wordFor(SampleBit bit, const Where& at) const {
    if (!events_.at(at.event).sampleType.has(bit)) {
        return {};
    }
    switch (bit) {
    case SampleBit::Tid:
        return u32(at.pid) + u32(at.tid);
    case SampleBit::Time:
        return integer(at.time, 8);
    case SampleBit::Cpu:
        return u32(at.cpu) + u32(0);
    default:
        return integer(idOf(at), 8);
    }
}

void TraceWriter::sideBand(RecordType type, std::string body, const Where& at, std::uint16_t misc) {
    using enum SampleBit;
    body = padded(std::move(body));
    if (events_.at(at.event).flags.has(AttrFlag::SampleIdAll)) {
        for (const SampleBit bit : {Tid, Time, Id, StreamId, Cpu, Identifier}) {
            body += wordFor(bit, at);
        }
    }
    record(type, body, misc);
}

void TraceWriter::sample(const SampleSpec& sample) {
    using enum SampleBit;
    const EventSpec& event = events_.at(sample.at.event);
    std::string body;
    const auto put = [&](SampleBit bit, std::uint64_t word) {
        body += event.sampleType.has(bit) ? integer(word, 8) : "";
    };
    const auto putAll = [&](SampleBit bit, const std::vector<std::uint64_t>& values) {
        body += event.sampleType.has(bit) ? words(values) : "";
    };
    const auto putRegisters = [&](SampleBit bit, const std::vector<std::uint64_t>& values) {
        put(bit, values.empty() ? 0 : 2);
        putAll(bit, values);
    };
    const auto firstAddress = std::ranges::find_if(
        sample.callchain, [](Address address) { return address < kFirstContextMarker; });

    body += wordFor(Identifier, sample.at);
    put(Ip, sample.ip.value_or(firstAddress == sample.callchain.end() ? 0 : *firstAddress));
    body += wordFor(Tid, sample.at) + wordFor(Time, sample.at);
    put(Addr, sample.addr);
    body += wordFor(Id, sample.at) + wordFor(StreamId, sample.at) + wordFor(Cpu, sample.at);
    put(Period, sample.period);
    putAll(Read, sample.read);
    put(Callchain, sample.callchain.size());
    putAll(Callchain, sample.callchain);
    if (event.sampleType.has(Raw)) {
        const std::string raw = padded("size" + sample.raw).substr(4);
        body += u32(raw.size()) + raw;
    }
    put(BranchStack, sample.branches.size());
    if (event.branchSampleType.has(BranchBit::HardwareIndex)) {
        put(BranchStack, 0);
    }
    for (const auto& branch : sample.branches) {
        putAll(BranchStack, {branch.begin(), branch.end()});
    }
    putRegisters(RegsUser, sample.userRegisters);
    if (event.sampleType.has(StackUser)) {
        const std::string dump = padded(sample.userStack);
        body +=
            words({dump.size()}) + (dump.empty() ? "" : dump + words({sample.userStack.size()}));
    }
    put(event.sampleType.has(Weight) ? Weight : WeightStruct, sample.weight);
    put(DataSrc, sample.dataSrc);
    put(Transaction, sample.transaction);
    putRegisters(RegsIntr, sample.interruptRegisters);
    put(PhysAddr, sample.physAddr);
    put(Cgroup, sample.cgroup);
    put(DataPageSize, sample.dataPageSize);
    put(CodePageSize, sample.codePageSize);
    record(RecordType::Sample, body, miscOf(sample.mode));
}

void TraceWriter::comm(const Where& at, const std::string& name, bool isExec) {
    sideBand(RecordType::Comm, u32(at.pid) + u32(at.tid) + name + '\0', at,
             isExec ? kMiscBit13 : 0);
}

void TraceWriter::map(const Where& at, const MappingSpec& mapping) {
    const std::string id = absl::HexStringToBytes(mapping.buildId);
    std::string identity = integer(id.size(), 1) + std::string(3, '\0') + id;
    identity = id.empty() ? words({0, mapping.inode}) : identity;
    identity.resize(24);
    const auto misc = static_cast<std::uint16_t>(
        miscOf(at.pid == -1 ? CpuMode::Kernel : CpuMode::User) | (id.empty() ? 0 : kMiscBit14) |
        (mapping.executable ? 0 : kMiscBit13));
    sideBand(RecordType::Mmap2,
             u32(at.pid) + u32(at.tid) + words({mapping.start, mapping.size, mapping.offset}) +
                 identity + u32(mapping.executable ? 5 : 3) + u32(mapping.shared ? 1 : 2) +
                 mapping.path + '\0',
             at, misc);
}

void TraceWriter::fork(const Where& child, std::int32_t parentPid, std::int32_t parentTid) {
    sideBand(
        RecordType::Fork,
        u32(child.pid) + u32(parentPid) + u32(child.tid) + u32(parentTid) + words({child.time}),
        child);
}

void TraceWriter::exit(const Where& at) {
    sideBand(RecordType::Exit, u32(at.pid) + u32(1) + u32(at.tid) + u32(1) + words({at.time}), at);
}

void TraceWriter::lost(const Where& at, std::uint64_t count) {
    sideBand(RecordType::Lost, words({idOf(at), count}), at);
}

void TraceWriter::auxBuffer(std::string payload, std::uint64_t streamOffset, std::uint32_t ring,
                            std::int32_t cpu, std::uint64_t reference) {
    payload = padded(std::move(payload));
    record(RecordType::Auxtrace, words({payload.size(), streamOffset, reference}) + u32(ring) +
                                     u32(-1) + u32(cpu) + u32(0));
    records_ += payload;
}

} // namespace perfscope::test
