// The functions and source lines of a trace's frames. Naming is slow and can be redone with
// other files, so each result is a value of its own beside the trace.
#pragma once

#include "core/base/ids.h"
#include "core/base/notices.h"
#include "core/store/mappings.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perfscope {

struct NamedBinaries;
struct Trace;

enum class NameDepth {
    /// Binaries and offsets only.
    None,
    Symbols,
    /// Inlined functions and source lines too.
    Lines,
};

struct Function {
    /// Demangled. Empty when no symbol holds the frame: it is then a function of the unwind tables
    /// or, without a size, all the rest of its binary.
    std::string name;
    /// Absent when no mapping holds the frame.
    std::optional<BinaryId> binary;
    /// Where it starts, as Mapping::offsetOf counts, and its size if known. 0 when inlined.
    FileOffset offset = 0;
    std::uint64_t size = 0;
    bool inlined = false;
    /// Empty where `name` is the symbol itself.
    std::string mangledName;
    /// "work(int)". Empty unless another function of its binary in the trace has the same name.
    std::string distinctName;
    /// "open" for "__GI___libc_open". Empty where programs know it by `name`.
    std::string publicName;

    bool isRestOfBinary() const { return name.empty() && binary && size == 0; }
};

struct SourceLine {
    /// Indexes Names::sourceFiles.
    std::uint32_t file = 0;
    /// 0 when unknown.
    std::uint32_t line = 0;
};

enum class SymbolStatus { NotNeeded, Verified, Unverified, Missing, Mismatched };

struct BinaryReport {
    SymbolStatus status = SymbolStatus::NotNeeded;
    /// The file that holds the code, and the one that holds its DWARF; empty where none does.
    std::string codeFile;
    std::string debugFile;
    /// Where the symbols came from, or why there are none.
    std::string explanation;
    /// That of the file, which the trace may not have recorded.
    BuildId buildId;
    /// Only the functions that it exports have names.
    bool isStripped = false;
    /// The samples that were taken in it, and those of them that a symbol holds.
    std::uint64_t sampleCount = 0;
    std::uint64_t namedCount = 0;
};

struct DataSymbol {
    std::string_view name;
    /// Where it starts, as Mapping::offsetOf counts.
    FileOffset offset = 0;
    std::uint64_t size = 0;
};

struct Names {
    NameDepth depth = NameDepth::None;
    IdVector<FunctionId, Function> functions;
    /// The symbol that holds each frame.
    IdVector<FrameId, FunctionId> functionOf;

    /// With NameDepth::Lines: frame f has inlinedFunctions[inlinedStart[f], inlinedStart[f + 1]).
    std::vector<std::uint32_t> inlinedStart;
    std::vector<FunctionId> inlinedFunctions;
    /// For each of those: its call, in the next function outwards.
    std::vector<SourceLine> inlinedCalls;
    /// With NameDepth::Lines: the line of each frame's innermost function.
    IdVector<FrameId, SourceLine> lineOf;
    std::vector<std::string> sourceFiles;

    IdVector<BinaryId, BinaryReport> binaries;
    std::vector<Notice> notices;
    /// Other files are at hand than when the stacks were made, so loading again improves them.
    bool outdatesStacks = false;
    /// The variable at an offset of a binary. Safe from any thread; empty with NameDepth::None.
    std::function<std::optional<DataSymbol>(BinaryId, FileOffset)> dataSymbolAt;
    /// For reading code; see core/symbols/function_code.h. Null with NameDepth::None.
    std::shared_ptr<const NamedBinaries> files;

    /// The functions inlined into functionOf[frame] at that address, innermost first.
    std::span<const FunctionId> inlinedAt(FrameId frame) const {
        if (inlinedStart.empty()) {
            return {};
        }
        const std::uint32_t start = inlinedStart[indexOf(frame)];
        return std::span(inlinedFunctions).subspan(start, inlinedStart[indexOf(frame) + 1] - start);
    }
};

/// The distinct name, or the name; without one "libfoo.so+0x1a20" or "[libfoo.so]", and "[unknown]"
/// outside every mapping.
void appendFunctionLabel(std::string& out, const Trace& trace, const Function& function);
std::string functionLabel(const Trace& trace, const Function& function);
/// What views show: the public name where there is one, and else the label.
std::string shownName(const Trace& trace, const Function& function);
/// "[libfoo.so]"
std::string binaryLabel(const Binary& binary);

} // namespace perfscope
