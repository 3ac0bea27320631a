#include "core/query/source/annotation.h"

#include "core/base/text.h"
#include "core/query/source/disassembler.h"
#include "core/symbols/frame_naming.h"
#include "core/symbols/short_name.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <tuple>

namespace perfscope {
namespace {

constexpr std::uint64_t kLargestShownFunction = 1 << 20;

class Annotator {
public:
    Annotator(const Profile& profile, const FunctionChoice& choice)
        : profile_(profile),
          choice_(choice),
          function_(profile.names->functions[choice.function]),
          image_(*profile.names->files->images[*function_.binary]),
          result_{.function = choice.function} {}

    Annotation run(const Costs& costs, std::span<const std::filesystem::path> folders,
                   const std::stop_token& stop) {
        for (const FrameId frame : profile_.names->functionOf.ids()) {
            if (profile_.names->functionOf[frame] == choice_.function) {
                frames_.push_back(frame);
            }
        }
        listInstructions();
        addLines(folders, stop);
        addCosts(costs, stop);
        findHottest();
        return std::move(result_);
    }

private:
    void listInstructions() {
        if (function_.size == 0) {
            listSampledInstructions();
            return;
        }
        const MachineCode code = readMachineCode(image_, function_.offset,
                                                 std::min(function_.size, kLargestShownFunction));
        const std::vector<DecodedInstruction> decoded = disassemble(code);
        for (const DecodedInstruction& instruction : decoded) {
            offsets_.push_back(function_.offset + instruction.position);
            result_.instructions.push_back({code.address + instruction.position, instruction.text});
        }
        for (std::size_t index = 0; index < decoded.size(); ++index) {
            if (decoded[index].target) {
                nameTarget(result_.instructions[index],
                           function_.offset + *decoded[index].target - code.address, code);
            }
        }
        std::set<FileOffset> undecoded;
        for (const FrameId frame : frames_) {
            if (const FileOffset offset = offsetOf(frame);
                decoded.empty() || offset - function_.offset >= code.bytes.size()) {
                undecoded.insert(offset);
            }
        }
        for (const FileOffset offset : undecoded) {
            offsets_.push_back(offset);
            result_.instructions.push_back({code.address + offset - function_.offset});
        }
        if (decoded.empty()) {
            result_.problem = code.bytes.empty()
                                  ? whyNoCode()
                                  : "Only x86, AArch64 and POWER code can be disassembled.";
        }
    }

    /// Without bounds, an instruction is known to begin only where a sample stopped.
    void listSampledInstructions() {
        constexpr std::uint64_t kLongestInstruction = 15;
        std::map<FileOffset, bool> isStart;
        for (const FrameId frame : frames_) {
            isStart[offsetOf(frame)] |=
                profile_.trace->stacks.frames[frame].kind == FrameKind::Exact;
        }
        bool hasCode = false;
        for (const auto& [offset, begins] : isStart) {
            const MachineCode code = readMachineCode(image_, offset, kLongestInstruction);
            const std::vector<DecodedInstruction> decoded =
                begins ? disassemble(code) : std::vector<DecodedInstruction>();
            hasCode = hasCode || !code.bytes.empty();
            offsets_.push_back(offset);
            result_.instructions.push_back(
                {code.address, decoded.empty() ? "" : decoded.front().text});
        }
        result_.problem = hasCode ? "No symbol or unwind table gives the bounds of these "
                                    "functions, so only the sampled instructions are listed."
                                  : whyNoCode();
    }

    std::string whyNoCode() const {
        switch (image_.binary().kind) {
        case BinaryKind::Kernel:
            return "The kernel's code and lines are in its vmlinux file. Give it with --vmlinux.";
        case BinaryKind::Anonymous:
            return "A JIT map holds names only. A jitdump file holds code and lines too.";
        case BinaryKind::KernelSymbol:
            return "The kernel made this code at run time, and the trace does not hold it.";
        default:
            return fmt::format("No file holds the code of {}. Locate it in Info.",
                               baseName(image_.binary().path));
        }
    }

    void nameTarget(AnnotatedInstruction& instruction, FileOffset target, const MachineCode& code) {
        if (target - function_.offset < code.bytes.size()) {
            instruction.jumpsTo = instructionAt(target);
        } else if (const auto symbol =
                       image_.isElf() ? image_.symbols().find(target) : std::nullopt) {
            const NamedRange callee = image_.symbols().describe(*symbol, target);
            instruction.callee = callee.name;
            instruction.text += fmt::format(
                "  <{}>", shortName(callee.publicName.empty() ? callee.name : callee.publicName));
        } else if (const auto bounds = image_.functionBoundsAt(target)) {
            instruction.callee = functionLabel(
                *profile_.trace,
                {.binary = function_.binary, .offset = bounds->start, .size = bounds->size});
            instruction.text += fmt::format("  <{}>", instruction.callee);
        }
    }

    FileOffset offsetOf(FrameId frame) const { return lookupOffsetOf(*profile_.trace, frame); }

    std::size_t instructionAt(FileOffset offset) const {
        return static_cast<std::size_t>(std::ranges::upper_bound(offsets_, offset) -
                                        offsets_.begin()) -
               1;
    }

    void addLines(std::span<const std::filesystem::path> folders, const std::stop_token& stop) {
        const CodePlaces code = readCodePlaces(image_, offsets_, stop);
        NumberedTexts files;
        for (std::size_t index = 0; index < offsets_.size(); ++index) {
            AnnotatedInstruction& instruction = result_.instructions[index];
            const auto addLine = [&](SourceLine line) {
                if (line.line != 0) {
                    line.file = files.add(code.files.texts()[line.file]);
                    result_.files.resize(files.texts().size());
                    result_.files[line.file].lines[line.line];
                }
                instruction.lines.push_back(line);
            };
            const CodePlace& place = code.places[index];
            addLine(place.line);
            for (const auto& call : std::views::reverse(place.inlined)) {
                addLine(call.callSite);
                instruction.inlined.push_back(code.functions.texts()[call.function]);
            }
        }
        for (std::size_t index = 0; index < result_.files.size(); ++index) {
            AnnotatedFile& file = result_.files[index];
            file.recordedPath = files.texts()[index];
            file.text = readSourceFile(file.recordedPath, folders,
                                       image_.finder().places().options().symfs);
            file.isNewerThanBinary =
                file.text.path == file.recordedPath && isNewerThanBinary(file.text.path);
        }
        if (result_.files.empty() && result_.problem.empty()) {
            result_.problem = fmt::format(
                "{} has no source lines for this function. {}", baseName(image_.binary().path),
                code.problem.empty() ? "Build it with -g, or install its debug package."
                                     : code.problem);
        }
    }

    bool isNewerThanBinary(const std::filesystem::path& source) const {
        const auto& binary = image_.files().debug;
        const auto built = binary ? regularFileStatus(binary->file().name()) : std::nullopt;
        const auto edited = regularFileStatus(source);
        return built && edited && edited->st_mtim.tv_sec > built->st_mtim.tv_sec;
    }

    void addCosts(const Costs& costs, const std::stop_token& stop) {
        result_.unit = costs.unit;
        IdVector<FrameId, AnnotatedInstruction*> instructionOf(profile_.names->functionOf.size());
        for (const FrameId frame : frames_) {
            instructionOf[frame] = &result_.instructions[instructionAt(offsetOf(frame))];
        }
        std::vector<CodeCost*> passed;
        for (const StackCost& cost : costs.stacks) {
            throwIfStopped(stop);
            result_.selectionCost += cost.amount;
            passed.clear();
            const std::span<const FrameId> frames = profile_.trace->stacks[cost.stack];
            for (const FrameId& frame : frames) {
                if (AnnotatedInstruction* instruction = instructionOf[frame]) {
                    const bool isLeaf = &frame == frames.data();
                    pass(*instruction, isLeaf ? cost.amount : 0, passed);
                    if (isLeaf) {
                        instruction->sampledAt.insert(profile_.trace->stacks.frames[frame].address);
                    }
                }
            }
            std::ranges::sort(passed);
            passed.erase(std::ranges::unique(passed).begin(), passed.end());
            for (CodeCost* counted : passed) {
                counted->total += cost.amount;
            }
        }
    }

    /// Adds the self cost, and lists the totals that a stack through this instruction adds to.
    void pass(AnnotatedInstruction& instruction, std::uint64_t self,
              std::vector<CodeCost*>& passed) {
        const auto add = [&](CodeCost& cost) {
            cost.self += self;
            passed.push_back(&cost);
        };
        add(result_.cost);
        add(instruction.cost);
        for (const SourceLine line : instruction.lines) {
            if (line.line != 0) {
                add(result_.files[line.file].cost);
                add(result_.files[line.file].lines[line.line]);
            }
            self = 0;
        }
    }

    void findHottest() {
        // The position in `lines` of the function that was asked for; past the end outside it.
        const auto levelOf = [&](const AnnotatedInstruction& instruction) -> std::size_t {
            const auto level = std::ranges::find(instruction.inlined, choice_.inlined);
            const bool isOutside = !choice_.inlined.empty() && level == instruction.inlined.end();
            return isOutside ? instruction.lines.size() : level - instruction.inlined.begin();
        };
        const auto hottest = std::ranges::max_element(
            result_.instructions, {}, [&](const AnnotatedInstruction& instruction) {
                return std::tuple(levelOf(instruction) < instruction.lines.size(),
                                  instruction.cost.self, instruction.cost.total);
            });
        if (hottest != result_.instructions.end()) {
            result_.hottestInstruction =
                static_cast<std::size_t>(hottest - result_.instructions.begin());
            result_.hottestLine =
                hottest->lines[std::min(levelOf(*hottest), hottest->lines.size() - 1)];
        }
    }

    const Profile& profile_;
    const FunctionChoice& choice_;
    const Function& function_;
    const BinaryImage& image_;
    Annotation result_;
    std::vector<FrameId> frames_;
    /// Of each instruction, ascending.
    std::vector<FileOffset> offsets_;
};

} // namespace

Annotation annotate(const Profile& profile, const Costs& costs, const FunctionChoice& choice,
                    std::span<const std::filesystem::path> folders, const std::stop_token& stop) {
    return Annotator(profile, choice).run(costs, folders, stop);
}

} // namespace perfscope
