#include "core/perfdata/foreign_file.h"

#include <algorithm>
#include <array>

namespace perfscope {
namespace {

using namespace std::string_view_literals;

struct ForeignSignature {
    std::size_t offset;
    std::string_view magic;
    std::string_view explanation;
};

constexpr std::array kForeignSignatures{
    ForeignSignature{0, "\x17\x08\x44tracing"sv,
                     "it is an ftrace trace.dat, not a perf.data. Open it with KernelShark, or "
                     "record the same events with `perf record -e`."},
    ForeignSignature{0, "\177ELF"sv,
                     "it is an ELF program, not a perf.data. Record it first: `perf record -g "
                     "PROGRAM`."},
    ForeignSignature{257, "ustar"sv,
                     "it is a tar archive, not a perf.data. Unpack it and open the trace inside. "
                     "A bundle from `perf archive` holds only binaries."},
    ForeignSignature{0, "PK\3\4"sv,
                     "it is a zip archive, not a perf.data. Unpack it and open the trace inside."},
    ForeignSignature{0, "DTiJ"sv,
                     "it is a jitdump file, not a perf.data. Keep it beside the trace, and open "
                     "the trace."},
    ForeignSignature{0, "version https://git-lfs"sv,
                     "it is a Git LFS pointer, not the trace itself. Run `git lfs pull`."},
    ForeignSignature{0, "\xff\xfeP\0E\0R\0F\0"sv,
                     "it is a perf.data that was converted to UTF-16 text, which destroys it. "
                     "Copy the original again as a binary file."},
};

bool looksLikeText(std::string_view start) {
    return std::ranges::none_of(start, [](char byte) { return byte >= 0 && byte < '\t'; });
}

} // namespace

std::string explainForeignFile(std::string_view start) {
    if (start.empty()) {
        return "it is empty. Perhaps perf failed to start, or the disk was full.";
    }
    for (const ForeignSignature& signature : kForeignSignatures) {
        if (start.substr(std::min(signature.offset, start.size())).starts_with(signature.magic)) {
            return std::string(signature.explanation);
        }
    }
    if (start.contains("PERFILE2")) {
        return "other output comes before the perf.data in it. Record again with `-o FILE`, or "
               "keep messages out of the stream.";
    }
    if (looksLikeText(start)) {
        return "it is text, such as `perf script` or `perf report` prints, not a perf.data. Open "
               "the file that `perf record` wrote.";
    }
    return "it is not a perf.data: it does not begin with PERFILE2.";
}

} // namespace perfscope
