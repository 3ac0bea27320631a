// Writes perf.data for tests and benchmarks. It shares no layout code with the reader.
#pragma once

#include "core/load/loader.h"
#include "core/perfdata/sample.h"

#include <array>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace perfscope::test {

using perfscope::bitsOf;

/// IDENTIFIER, IP, TID, TIME, CPU and PERIOD, with `more`.
BitSet<SampleBit> usualSampleType(std::initializer_list<SampleBit> more = {});

struct EventSpec {
    std::string name = "cpu-clock";
    std::uint32_t type = kSoftwareEvent;
    std::uint64_t config = 0;
    std::uint64_t period = 1;
    BitSet<SampleBit> sampleType = usualSampleType({SampleBit::Callchain});
    BitSet<ReadBit> readFormat;
    BitSet<AttrFlag> flags = bitsOf({AttrFlag::SampleIdAll});
    BitSet<BranchBit> branchSampleType;
    std::uint64_t userRegisterMask = 0;
    std::uint64_t interruptRegisterMask = 0;
    /// With none, the writer gives it one.
    std::vector<std::uint64_t> ids;
};

/// The task, time and CPU of a record, and the number of its event.
struct Where {
    std::int32_t pid = 100;
    std::int32_t tid = 100;
    Nanoseconds time = 0;
    std::uint32_t cpu = 0;
    std::size_t event = 0;
    /// Defaults to the event's id number `cpu`, modulo their count.
    std::optional<std::uint64_t> id;
};

/// Only what the event's sample type selects is written.
struct SampleSpec {
    Where at;
    CpuMode mode = CpuMode::User;
    /// Defaults to the first address of the callchain.
    std::optional<Address> ip;
    Address addr = 0;
    std::uint64_t period = 1;
    /// Laid out for the event's read format.
    std::vector<std::uint64_t> read;
    std::vector<Address> callchain;
    std::string raw;
    std::vector<std::array<std::uint64_t, 3>> branches;
    std::vector<std::uint64_t> userRegisters;
    std::string userStack;
    std::uint64_t weight = 0;
    std::uint64_t dataSrc = 0;
    std::uint64_t transaction = 0;
    std::vector<std::uint64_t> interruptRegisters;
    Address physAddr = 0;
    std::uint64_t cgroup = 0;
    std::uint64_t dataPageSize = 0;
    std::uint64_t codePageSize = 0;
};

struct MappingSpec {
    Address start = 0;
    std::uint64_t size = 0;
    std::string path;
    FileOffset offset = 0;
    /// In hex.
    std::string buildId;
    bool executable = true;
    bool shared = false;
    /// Only without a build id.
    std::uint64_t inode = 0;
};

struct FileForm {
    bool pipe = false;
    /// RecordType::Compressed or Compressed2 packs the records with zstd.
    std::optional<RecordType> compression;
    std::uint32_t attrSize = 136;
};

/// Records land in the file in the order of the calls.
class TraceWriter {
public:
    explicit TraceWriter(ByteOrder order = ByteOrder::little) : order_(order) {}

    /// Bytes in the file's order, for bodies, payloads and features.
    std::string integer(std::uint64_t value, std::size_t size) const;
    std::string u32(std::uint64_t value) const { return integer(value, 4); }
    std::string words(const std::vector<std::uint64_t>& values) const;
    /// A feature's length-prefixed string.
    std::string text(std::string_view value) const;

    /// Returns the event's number.
    std::size_t addEvent(EventSpec event = {});
    /// `fields` holds the lines of a format that follow the 8 bytes of common fields, such as
    /// "\tfield:int pid;\toffset:8;\tsize:4;\tsigned:1;\n". Samples carry RAW and a callchain.
    std::size_t addTracepoint(const std::string& name, const std::string& fields,
                              const std::string& printFormat = "\"\"");
    void setFeature(unsigned number, std::string contents);

    void record(RecordType type, const std::string& body, std::uint16_t misc = 0);
    /// A kernel record with its trailer.
    void sideBand(RecordType type, std::string body, const Where& at, std::uint16_t misc = 0);
    void sample(const SampleSpec& sample);
    void comm(const Where& at, const std::string& name, bool isExec = false);
    /// A pid of -1 maps it in the kernel.
    void map(const Where& at, const MappingSpec& mapping);
    void fork(const Where& child, std::int32_t parentPid, std::int32_t parentTid);
    void exit(const Where& at);
    void lost(const Where& at, std::uint64_t count);
    void auxBuffer(std::string payload, std::uint64_t streamOffset, std::uint32_t ring,
                   std::int32_t cpu, std::uint64_t reference = 0);

    /// The records so far, which the writer forgets.
    std::string takeRecords() { return std::exchange(records_, {}); }
    std::string bytes(const FileForm& form = {}) const;
    void save(const std::filesystem::path& path, const FileForm& form = {}) const;
    /// Saves to a temporary file and loads that.
    Profile load(const LoadOptions& options = {}, const FileForm& form = {}) const;

private:
    /// "PERFILE2" when written little-endian.
    static constexpr std::uint64_t kMagic = 0x3245'4c49'4652'4550;

    static std::string padded(std::string bytes);
    std::uint64_t idOf(const Where& at) const;
    /// One of the fields that samples and trailers share, if the event has it.
    std::string wordFor(SampleBit bit, const Where& at) const;
    std::string framed(RecordType type, const std::string& body, std::uint16_t misc = 0) const;
    std::string attr(const EventSpec& event, std::uint32_t size) const;
    std::string tracingData() const;
    std::map<unsigned, std::string> allFeatures(const FileForm& form) const;
    std::string compressed(RecordType type) const;
    std::string asPipe(const FileForm& form, const std::string& records) const;
    std::string asFile(const FileForm& form, const std::string& records) const;

    ByteOrder order_;
    std::vector<EventSpec> events_;
    std::map<unsigned, std::string> features_;
    std::multimap<std::string, std::string> formatsBySystem_;
    std::string records_;
};

/// Loads with every name and line.
Profile loadProfile(const std::filesystem::path& path, const LoadOptions& options = {});
Profile loadBytes(std::string_view bytes, const LoadOptions& options = {});

/// The field of every sample, as `perfscope samples` prints it; empty where it is absent.
std::vector<std::string> columnOf(const Profile& profile, std::string_view field);
bool hasNotice(const Profile& profile, std::string_view part);

} // namespace perfscope::test
