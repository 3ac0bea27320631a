// A tracepoint's print format, as libtraceevent evaluates it.
#pragma once

#include "core/decoders/tracepoints/tracepoint_formats.h"
#include "core/store/profile.h"

#include <array>
#include <memory>
#include <mutex>

namespace perfscope {

/// One conversion of a print format, such as "%s", and the C expression that fills it.
struct PrintPiece {
    std::string conversion;
    std::string argument;
    /// No text lies between it and the one before.
    bool continues = false;
};

std::vector<PrintPiece> piecesOfPrintFormat(std::string_view printFormat);

/// Parsed when it is first used. Safe from any thread.
class PrintFormat {
public:
    /// `text` is the format's own, or another over the same fields.
    PrintFormat(const TracepointFormats& formats, const TracepointFormat& format, std::string text);
    ~PrintFormat();

    /// Absent where the library cannot evaluate it, or would read beyond the payload.
    std::optional<std::string> print(const Profile& profile, Bytes payload) const;

private:
    class Parsed;
    /// The library's handles are not safe to share.
    struct Slot {
        std::mutex mutex;
        std::unique_ptr<Parsed> parsed;
    };
    static constexpr std::size_t kSlotCount = 8;

    const TracepointFormats& formats_;
    const TracepointFormat& format_;
    std::string text_;
    mutable std::array<Slot, kSlotCount> slots_;
};

/// To hold while the library parses, since its tokenizer keeps its state in globals.
std::mutex& traceEventParserMutex();

} // namespace perfscope
