#include "core/perfdata/file_header.h"

#include "core/base/units.h"
#include "core/perfdata/foreign_file.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

constexpr std::uint64_t kPipeHeaderBytes = 16;
constexpr std::uint64_t kFeaturelessHeaderBytes = 72;
constexpr std::uint64_t kSectionEntryBytes = 16;
constexpr std::uint64_t kOldestAttrBytes = 64;

FileSection nextSection(ByteCursor& cursor) {
    return {cursor.u64(), cursor.u64()};
}

bool liesWithin(FileSection section, const InputFile& file) {
    return section.offset <= file.size() && section.size <= file.size() - section.offset;
}

ByteOrder byteOrderOf(Bytes start) {
    const std::string_view text = asText(start);
    if (text.starts_with("PERFILE2")) {
        return ByteOrder::little;
    }
    if (text.starts_with("2ELIFREP")) {
        return ByteOrder::big;
    }
    // Before 3.4 the magic was the same in both orders, but the header's size follows it.
    if (text.starts_with("PERFFILE")) {
        return text.substr(sizeof(std::uint64_t)).starts_with('\0') ? ByteOrder::big
                                                                    : ByteOrder::little;
    }
    if (!text.empty() && std::string_view("PERFILE2").starts_with(text)) {
        throw Truncated();
    }
    throw Error(explainForeignFile(text));
}

std::bitset<FileHeader::kFeatureBits> readFeatureBits(ByteCursor cursor, unsigned wordBits) {
    std::bitset<FileHeader::kFeatureBits> bits;
    for (std::size_t first = 0; first < bits.size(); first += wordBits) {
        bits |= decltype(bits)(wordBits == 64 ? cursor.u64() : cursor.u32()) << first;
    }
    return bits;
}

FileHeader parseFileHeader(Bytes start) {
    FileHeader header{.order = byteOrderOf(start)};
    ByteCursor cursor(start.subspan(sizeof(std::uint64_t)), header.order);
    const std::uint64_t size = cursor.u64();
    if (size == kPipeHeaderBytes) {
        header.isPipe = true;
        header.data.offset = size;
        return header;
    }
    header.attrStride = cursor.u64();
    header.attrs = nextSection(cursor);
    header.data = nextSection(cursor);
    nextSection(cursor); // event types, which perf no longer reads
    if (size < kFeaturelessHeaderBytes || header.data.offset < size ||
        header.attrStride < kOldestAttrBytes + kSectionEntryBytes) {
        throw Error("its header is damaged: the sizes in it contradict each other.");
    }
    if (size > kFeaturelessHeaderBytes) {
        header.features = readFeatureBits(cursor, 64);
        // The bitmap is an array of longs, whose width shows on big-endian machines.
        if (const auto narrow = readFeatureBits(cursor, 32);
            !header.has(Feature::HostName) && narrow[static_cast<unsigned>(Feature::HostName)]) {
            header.features = narrow;
        }
    }
    return header;
}

} // namespace

FileHeader readFileHeader(const InputFile& file) {
    constexpr std::uint64_t kSniffedBytes = 4096;
    try {
        return parseFileHeader(file.readUpTo(0, kSniffedBytes));
    } catch (const Truncated&) {
        throw Error(fmt::format("it is cut short within its header, after {}.",
                                formatCount(file.size(), "byte")));
    }
}

void readEventSection(const InputFile& file, const FileHeader& header, EventTable& events,
                      Notices& notices) {
    if (!liesWithin(header.attrs, file)) {
        throw Error("it is cut short or damaged before the end of its list of events.");
    }
    if (header.attrs.size < header.attrStride) {
        throw Error("its header lists no events, so its records cannot be decoded.");
    }
    const std::vector<std::byte> entries = file.readUpTo(header.attrs.offset, header.attrs.size);
    std::uint64_t idBytes = 0;
    for (ByteCursor cursor(entries, header.order); cursor.remaining() >= header.attrStride;) {
        const Bytes attr = cursor.take(header.attrStride - kSectionEntryBytes);
        FileSection ids = nextSection(cursor);
        if (!liesWithin(ids, file) || idBytes + ids.size > file.size()) {
            notices.add(Severity::Damage, "The list of an event's sample ids is damaged.");
            ids = {};
        }
        idBytes += ids.size;
        const std::vector<std::byte> idWords = file.readUpTo(ids.offset, ids.size);
        events.add(parseEventAttr(attr, header.order), Words(idWords, header.order));
    }
}

FeatureSections readFeatureSections(const InputFile& file, const FileHeader& header,
                                    Notices& notices) {
    const std::vector<std::byte> table = file.readUpTo(
        header.data.offset + header.data.size, header.features.count() * kSectionEntryBytes);
    ByteCursor cursor(table, header.order);
    FeatureSections sections;
    std::uint64_t lost = 0;
    bool lastIsLost = false;
    for (unsigned bit = 0; bit < header.features.size(); ++bit) {
        if (!header.features[bit]) {
            continue;
        }
        const bool isListed = cursor.remaining() >= kSectionEntryBytes;
        const FileSection section = isListed ? nextSection(cursor) : FileSection{};
        const auto feature = static_cast<Feature>(bit);
        lastIsLost = !isListed || !liesWithin(section, file);
        if (lastIsLost) {
            ++lost;
        } else {
            const bool isKnown = feature <= Feature::BootId;
            sections[feature] = file.readUpTo(section.offset, isKnown ? section.size : 0);
        }
    }
    if (lastIsLost) {
        notices.add(Severity::Damage,
                    fmt::format("The file is cut short after its records, which are whole. It "
                                "lacks {} on the host, the events or the binaries.",
                                formatCount(lost, "header section")));
    } else if (lost > 0) {
        notices.add(Severity::Warning, "A header section lies outside the file.", lost);
    }
    return sections;
}

} // namespace perfscope
