#include "core/perfdata/record_scanner.h"

#include <algorithm>

namespace perfscope {
namespace {

constexpr std::size_t kWindowBytes = std::size_t{256} << 10;
constexpr std::string_view kEndsInRecord = "The data ends in the middle of a record";
constexpr std::string_view kTornStream = "The compressed records are damaged or cut short";

std::string_view explainImplausible(Bytes bytes) {
    const std::string_view start = asText(bytes.first(RecordHeader::kSize));
    const bool isText = std::ranges::all_of(start, [](char byte) { return byte >= '\t'; });
    return isText ? "Text, such as perf's own messages, is mixed into the records"
                  : "A record's header is damaged";
}

} // namespace

RecordScanner::RecordScanner(Recording& recording, RecordCollector& collector, Progress& progress)
    : recording_(recording), collector_(collector), progress_(progress) {}

RecordScanner::Result RecordScanner::scan(const std::shared_ptr<InputFile>& file, FileOffset begin,
                                          FileOffset end) {
    const std::size_t number = recording_.records->add(file);
    end_ = end;
    problem_.clear();
    std::vector<std::byte> buffer(std::min<std::uint64_t>(kWindowBytes, end - begin));
    FileOffset position = begin;
    while (position < end && problem_.empty()) {
        const std::size_t wanted = std::min<std::uint64_t>(buffer.size(), end - position);
        const Bytes window = file->readUpTo(position, std::span(buffer).first(wanted));
        const FileOffset next = scanWindow(window, {number, position});
        if (next == position && problem_.empty()) {
            problem_ = kEndsInRecord;
        }
        progress_.advance(next - position);
        position = next;
    }
    if (unpacker_ && !unpacker_->finish() && problem_.empty()) {
        problem_ = kTornStream;
    }
    unpacker_.reset();
    return {position, problem_};
}

FileOffset RecordScanner::scanWindow(Bytes window, RecordLocation start) {
    const ByteOrder order = recording_.file.byteOrder;
    std::uint64_t offset = 0;
    while (offset + RecordHeader::kSize <= window.size() && problem_.empty()) {
        const auto header = RecordHeader::at(window.data() + offset, order);
        if (!header.isPlausible()) [[unlikely]] {
            problem_ = explainImplausible(window.subspan(offset));
            break;
        }
        if (offset + header.size > window.size()) {
            break;
        }
        const Bytes record = window.subspan(offset, header.size);
        const ByteCursor body(record.subspan(RecordHeader::kSize), order);
        try {
            switch (header.type) {
            case RecordType::Compressed:
            case RecordType::Compressed2:
                unpack(header, body);
                break;
            case RecordType::Auxtrace:
            case RecordType::HeaderTracingData:
                offset += readPayload(header, body, start + offset + header.size);
                break;
            default:
                collector_.add(header, record, start + offset);
                offset += collector_.addMoreSamples(window.subspan(offset + header.size),
                                                    start + offset + header.size);
            }
            offset += header.size;
        } catch (const Truncated&) {
            problem_ = "A record is shorter than its contents need";
        }
    }
    return start.offset() + offset;
}

void RecordScanner::unpack(RecordHeader header, ByteCursor body) {
    if (!spool_.file) {
        spool_.file = InputFile::temporary();
        spool_.number = recording_.records->add(spool_.file);
        recording_.file.hasCompressedRecords = true;
    }
    if (!unpacker_) {
        unpacker_.emplace(collector_, spool_, body.order());
    }
    const Bytes packed =
        header.type == RecordType::Compressed2 ? body.take(body.u64()) : body.rest();
    if (!unpacker_->add(packed)) {
        problem_ = kTornStream;
    }
    progress_.advance(0);
}

std::uint64_t RecordScanner::readPayload(RecordHeader header, ByteCursor body,
                                         RecordLocation payload) {
    ++recording_.file.recordCount;
    const bool isAux = header.type == RecordType::Auxtrace;
    const std::uint64_t claimed = isAux ? body.u64() : body.u32();
    const std::uint64_t size = std::min(claimed, end_ - payload.offset());
    if (isAux) {
        recording_.aux.buffers.push_back({.payload = payload,
                                          .size = size,
                                          .streamOffset = body.u64(),
                                          .reference = body.u64(),
                                          .ring = body.u32(),
                                          .tid = body.i32(),
                                          .cpu = checkedCpu(body.u32())});
    } else {
        recording_.tracingData = recording_.records->read(payload, size);
    }
    if (size < claimed) {
        problem_ = kEndsInRecord;
    }
    return size;
}

} // namespace perfscope
