#include "core/symbols/jit/jitdump.h"

#include "core/base/text.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include <algorithm>

namespace perfscope {
namespace {

constexpr std::uint32_t kJitdumpMagic = 0x4A695444;
constexpr std::size_t kJitHeaderSize = 40;
constexpr std::size_t kJitRecordHeaderSize = 16;
constexpr std::size_t kPidAndTidSize = 8;
/// V8, known by what it pads its header with, adds the size of an ELF header to each line's
/// address.
constexpr std::uint32_t kV8Padding = 0xDEADBEEF;
constexpr std::uint64_t kV8LineShift = 0x40;

enum class JitRecord : std::uint32_t { Load, Move, DebugInfo, Close, Unwinding };

class JitdumpParser {
public:
    JitdumpParser(Bytes file, Jitdump& dump, std::uint64_t lineShift)
        : file_(file), dump_(dump), lineShift_(lineShift) {}

    void readRecord(ByteCursor& records) {
        const auto type = static_cast<JitRecord>(records.u32());
        const std::uint64_t size = records.u32();
        const std::uint64_t time = records.u64();
        ByteCursor body(records.take(size - kJitRecordHeaderSize), records.order());
        switch (type) {
        case JitRecord::Load:
            readLoad(body, time);
            break;
        case JitRecord::Move:
            readMove(body, time);
            break;
        case JitRecord::DebugInfo:
            readLines(body);
            break;
        case JitRecord::Unwinding:
            readFrameTable(body);
            break;
        case JitRecord::Close:
            break;
        }
    }

private:
    void readLoad(ByteCursor& body, std::uint64_t time) {
        body.skip(kPidAndTidSize + sizeof(Address));
        const Address address = body.u64();
        const std::uint64_t size = body.u64();
        const std::uint64_t serial = body.u64();
        JitFunction function{.name = body.terminatedText(), .size = size};
        function.codeOffset = static_cast<FileOffset>(body.take(size).data() - file_.data());
        function.frameTable = std::exchange(frameTable_, {});
        if (linesAddress_ == address) {
            function.lines = std::exchange(lines_, {});
        }
        bySerial_[serial] = dump_.functions.size();
        dump_.placements.push_back({dump_.functions.size(), time, address});
        dump_.functions.push_back(std::move(function));
    }

    void readMove(ByteCursor& body, std::uint64_t time) {
        body.skip(kPidAndTidSize + 2 * sizeof(Address));
        const Address address = body.u64();
        body.skip(sizeof(std::uint64_t)); // size
        if (const auto moved = bySerial_.find(body.u64()); moved != bySerial_.end()) {
            dump_.placements.push_back({moved->second, time, address});
        }
    }

    /// They come before the code that they describe.
    void readLines(ByteCursor& body) {
        linesAddress_ = body.u64();
        // Node.js 20 writes freed memory for file names. Such lines are dropped, and no more.
        try {
            lines_ = lineEntries(body);
        } catch (const Truncated&) {
            lines_.clear();
        }
    }

    /// So does this. An index of the table follows it.
    void readFrameTable(ByteCursor& body) {
        const std::uint64_t size = body.u64();
        const std::uint64_t indexSize = body.u64();
        body.skip(sizeof(std::uint64_t)); // mapped size
        frameTable_ = body.rest().first(
            std::min<std::uint64_t>(size - std::min(size, indexSize), body.remaining()));
    }

    std::vector<JitLine> lineEntries(ByteCursor& body) const {
        constexpr std::string_view kSameFile = "\xff";
        std::vector<JitLine> lines;
        for (std::uint64_t count = body.u64(); count > 0; --count) {
            JitLine entry{.offset = body.u64() - linesAddress_ - lineShift_, .line = body.u32()};
            body.skip(sizeof(std::uint32_t)); // column
            entry.file = body.terminatedText();
            if (entry.file == kSameFile && !lines.empty()) {
                entry.file = lines.back().file;
            }
            if (entry.file.empty() || std::ranges::any_of(entry.file, absl::ascii_iscntrl)) {
                return {};
            }
            lines.push_back(entry);
        }
        if (body.remaining() > sizeof(std::uint64_t)) {
            return {};
        }
        std::ranges::stable_sort(lines, {}, &JitLine::offset);
        return lines;
    }

    Bytes file_;
    Jitdump& dump_;
    std::uint64_t lineShift_;
    absl::flat_hash_map<std::uint64_t, std::size_t> bySerial_;
    Address linesAddress_ = 0;
    std::vector<JitLine> lines_;
    Bytes frameTable_;
};

} // namespace

const JitFunction* Jitdump::functionAt(FileOffset offset) const {
    const auto next = std::ranges::upper_bound(functions, offset, {}, &JitFunction::codeOffset);
    const JitFunction* before = next == functions.begin() ? nullptr : &*std::prev(next);
    return before != nullptr && offset - before->codeOffset < before->size ? before : nullptr;
}

bool isJitdumpPath(std::string_view path) {
    return baseName(path).starts_with("jit-") && path.ends_with(".dump");
}

std::optional<Jitdump> parseJitdump(Bytes bytes) {
    if (bytes.size() < kJitHeaderSize) {
        return std::nullopt;
    }
    const bool isLittle = ByteCursor(bytes, ByteOrder::little).u32() == kJitdumpMagic;
    Jitdump dump{.byteOrder = isLittle ? ByteOrder::little : ByteOrder::big};
    ByteCursor header(bytes, dump.byteOrder);
    if (header.u32() != kJitdumpMagic) {
        return std::nullopt;
    }
    header.skip(sizeof(std::uint32_t)); // version
    const std::uint32_t headerSize = header.u32();
    dump.elfMachine = header.u32();
    const std::uint64_t lineShift = header.u32() == kV8Padding ? kV8LineShift : 0;
    header.skip(sizeof(std::uint32_t)); // pid
    dump.startTime = header.u64();
    dump.countsTicks = (header.u64() & 1) != 0;
    try {
        ByteCursor records(bytes, dump.byteOrder);
        records.skip(headerSize);
        for (JitdumpParser parser(bytes, dump, lineShift); records.remaining() != 0;) {
            parser.readRecord(records);
        }
    } catch (const Truncated&) {
        // A runtime that is killed leaves its last record unfinished.
        return dump;
    }
    return dump;
}

} // namespace perfscope
