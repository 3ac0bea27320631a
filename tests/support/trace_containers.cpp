// The part of TraceWriter that wraps the records in a file or a pipe, and loads the result.
#include "core/query/describe.h"
#include "tests/support/environment.h"
#include "tests/support/trace_writer.h"

#include <zstd.h>

#include <algorithm>
#include <fstream>
#include <numeric>

namespace perfscope::test {
namespace {

constexpr unsigned kTracingDataFeature = 1;
constexpr unsigned kEventNamesFeature = 12;
constexpr unsigned kCompressionFeature = 27;

std::uint64_t mirrored(std::uint64_t bits) {
    std::uint64_t result = 0;
    for (unsigned bit = 0; bit < 64; ++bit) {
        result |= (bits >> bit & 1) << (63 - bit);
    }
    return result;
}

} // namespace

std::string TraceWriter::attr(const EventSpec& event, std::uint32_t size) const {
    const std::uint64_t flags =
        order_ == ByteOrder::big ? mirrored(event.flags.bits) : event.flags.bits;
    std::string bytes = u32(event.type) + u32(size) +
                        words({event.config, event.period, event.sampleType.bits,
                               event.readFormat.bits, flags, 0, 0, 0, event.branchSampleType.bits,
                               event.userRegisterMask, 0, event.interruptRegisterMask});
    bytes.resize(size);
    return bytes;
}

std::string TraceWriter::tracingData() const {
    using namespace std::string_literals;
    const auto sized = [&](const std::string& part) { return words({part.size()}) + part; };
    std::string data = "\x17\x08\x44tracing0.6\0"s + integer(order_ == ByteOrder::big ? 1 : 0, 1) +
                       integer(8, 1) + u32(4096) + "header_page\0"s +
                       sized(
                           "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                           "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
                           "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
                           "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n") +
                       "header_event\0"s + sized("") + u32(0) + u32(formatsBySystem_.size());
    for (const auto& [system, format] : formatsBySystem_) {
        data += system + '\0' + u32(1) + sized(format);
    }
    return data + u32(0) + u32(0) + words({0});
}

std::map<unsigned, std::string> TraceWriter::allFeatures(const FileForm& form) const {
    std::string names = u32(events_.size()) + u32(form.attrSize);
    for (const EventSpec& event : events_) {
        names += attr(event, form.attrSize) + u32(event.ids.size()) + text(event.name) +
                 words(event.ids);
    }
    std::map<unsigned, std::string> features = features_;
    features.try_emplace(kEventNamesFeature, names);
    if (!formatsBySystem_.empty()) {
        features.try_emplace(kTracingDataFeature, tracingData());
    }
    if (form.compression) {
        features.try_emplace(kCompressionFeature,
                             u32(0) + u32(1) + u32(1) + u32(1) + u32(1U << 20));
    }
    return features;
}

// The pieces ignore the bounds of records, and the frame stays open, as with perf.
std::string TraceWriter::compressed(RecordType type) const {
    constexpr std::size_t kPieceBytes = 30'011;
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> stream(ZSTD_createCCtx(),
                                                                      ZSTD_freeCCtx);
    std::string result;
    for (std::size_t start = 0; start < records_.size(); start += kPieceBytes) {
        std::string packed(2 * kPieceBytes, '\0');
        ZSTD_inBuffer input{records_.data() + start, std::min(kPieceBytes, records_.size() - start),
                            0};
        ZSTD_outBuffer output{packed.data(), packed.size(), 0};
        ZSTD_compressStream2(stream.get(), &output, &input, ZSTD_e_flush);
        packed.resize(output.pos);
        result +=
            framed(type, type == RecordType::Compressed2 ? words({packed.size()}) + padded(packed)
                                                         : packed);
        result += framed(RecordType::FinishedRound, "");
    }
    return result;
}

std::string TraceWriter::asPipe(const FileForm& form, const std::string& records) const {
    std::string bytes = words({kMagic, 16});
    for (const EventSpec& event : events_) {
        bytes += framed(RecordType::HeaderAttr, attr(event, form.attrSize) + words(event.ids));
    }
    for (const auto& [number, contents] : allFeatures(form)) {
        const std::string body = padded(contents);
        bytes += number == kTracingDataFeature
                     ? framed(RecordType::HeaderTracingData, u32(body.size()) + u32(0)) + body
                     : framed(RecordType::HeaderFeature, words({number}) + contents);
    }
    return bytes + records;
}

std::string TraceWriter::asFile(const FileForm& form, const std::string& records) const {
    constexpr std::uint64_t kHeaderBytes = 104;
    std::string ids;
    std::string attrs;
    for (const EventSpec& event : events_) {
        attrs +=
            attr(event, form.attrSize) + words({kHeaderBytes + ids.size(), 8 * event.ids.size()});
        ids += words(event.ids);
    }
    const std::map<unsigned, std::string> features = allFeatures(form);
    const std::uint64_t dataStart = kHeaderBytes + ids.size() + attrs.size();
    std::vector<std::uint64_t> featureBits(4);
    std::string table;
    std::string sections;
    for (const auto& [number, contents] : features) {
        featureBits[number / 64] |= std::uint64_t{1} << number % 64;
        table += words(
            {dataStart + records.size() + 16 * features.size() + sections.size(), contents.size()});
        sections += contents;
    }
    return words({kMagic, kHeaderBytes, form.attrSize + 16, kHeaderBytes + ids.size(), attrs.size(),
                  dataStart, records.size(), 0, 0}) +
           words(featureBits) + ids + attrs + records + table + sections;
}

std::string TraceWriter::bytes(const FileForm& form) const {
    // A file whose data section is empty counts as unfinished.
    const std::string records = (form.compression ? compressed(*form.compression) : records_) +
                                framed(RecordType::FinishedRound, "");
    return form.pipe ? asPipe(form, records) : asFile(form, records);
}

void TraceWriter::save(const std::filesystem::path& path, const FileForm& form) const {
    std::ofstream(path, std::ios::binary) << bytes(form);
}

Profile TraceWriter::load(const LoadOptions& options, const FileForm& form) const {
    return loadBytes(bytes(form), options);
}

Profile loadProfile(const std::filesystem::path& path, const LoadOptions& options) {
    Progress progress;
    return loadTrace(path, options, progress).named(NameDepth::Lines, progress);
}

Profile loadBytes(std::string_view bytes, const LoadOptions& options) {
    const TemporaryFolder folder;
    return loadProfile(folder.write("perf.data", bytes), options);
}

std::vector<std::string> columnOf(const Profile& profile, std::string_view field) {
    const Field found = profile.trace->fields.require(field);
    std::vector<SampleIndex> samples(profile.trace->samples.size());
    std::ranges::iota(samples, 0);
    std::vector<FieldValue> values(samples.size());
    found.read({profile}, samples, values);
    std::vector<std::string> cells;
    cells.reserve(values.size());
    for (const FieldValue value : values) {
        cells.push_back(value ? found.plain(profile, *value) : "");
    }
    return cells;
}

bool hasNotice(const Profile& profile, std::string_view part) {
    return std::ranges::any_of(allNotices(profile), [&](const Notice& notice) {
        return notice.describe().contains(part);
    });
}

} // namespace perfscope::test
