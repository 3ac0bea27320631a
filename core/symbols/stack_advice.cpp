#include "core/symbols/stack_advice.h"

#include "core/base/text.h"
#include "core/symbols/frame_naming.h"

#include <fmt/format.h>

#include <ranges>
#include <tuple>

namespace perfscope {
namespace {

constexpr std::uint32_t kLargestDump = 65528;
/// Of all samples: below the first nothing is said of chains and names, and from the second on it
/// is a warning.
constexpr double kNotableShare = 0.01;
constexpr double kHarmfulShare = 0.1;

/// Samples by binary.
using Blame = std::map<BinaryId, std::uint64_t>;

/// Samples by their leaf, and by their outermost functions, of which there are far fewer than
/// stacks.
struct StackEnds {
    struct Root {
        std::span<const FrameId> example;
        std::uint64_t count = 0;
    };

    StackEnds(const Trace& trace, const Names& names)
        : frames(&trace.stacks.frames),
          functionOf(&names.functionOf),
          leaves(names.functions.size()) {}

    void add(std::span<const FrameId> stack, std::uint64_t count) {
        const auto outermost = [&](std::size_t place) {
            return place < stack.size() ? indexOf((*functionOf)[stack[stack.size() - 1 - place]])
                                        : SIZE_MAX;
        };
        const Frame& last = (*frames)[stack.back()];
        const bool isCut = last.kind == FrameKind::CutShort;
        Root& root = roots[{isCut ? last.address + 1 : 0, outermost(isCut ? 1 : 0),
                            outermost(isCut ? 2 : 1)}];
        root = {stack, root.count + count};
        leaves[(*functionOf)[stack.front()]] += count;
    }

    const IdVector<FrameId, Frame>* frames;
    const IdVector<FrameId, FunctionId>* functionOf;
    IdVector<FunctionId, std::uint64_t> leaves;
    absl::flat_hash_map<std::tuple<Address, std::size_t, std::size_t>, Root> roots;
};

class StackSurvey {
public:
    StackSurvey(const Trace& trace, const BinaryImages& images, Names& names)
        : trace_(trace),
          frames_(trace.stacks.frames),
          images_(images),
          names_(names),
          omitsFramePointer_(names.functions.size()) {
        for (const Event& event : trace.events) {
            const bool hasOwnCallers = event.carries(SampleBit::StackUser) ||
                                       event.attr.branchSampleType.has(BranchBit::CallStack);
            dumpSize_ = std::max(dumpSize_, hasOwnCallers ? event.attr.userStackSize : 0);
            hasOnlyChains_ =
                hasOnlyChains_ &&
                (event.sampleCount == 0 || (event.carries(SampleBit::Callchain) && !hasOwnCallers));
        }
        Column<std::uint32_t> counts(trace.stacks.size(), 0);
        for (const StackId stack : trace.samples.stack) {
            ++counts[indexOf(stack)];
        }
        const auto addStacks = [&](StackEnds& sums, std::size_t begin, std::size_t end) {
            for (std::size_t stack = std::max<std::size_t>(begin, 1); stack < end; ++stack) {
                if (counts[stack] > 0) {
                    sums.add(trace.stacks[static_cast<StackId>(stack)], counts[stack]);
                }
            }
        };
        for (const StackEnds& part :
             parallelParts(counts.size(), RowSet::kBlockSize, StackEnds(trace, names), addStacks)) {
            for (const FunctionId leaf : part.leaves.ids()) {
                addLeaf(names.functions[leaf], part.leaves[leaf]);
            }
            for (const auto& [key, root] : part.roots) {
                addRoot(root.example, root.count);
            }
        }
    }

    void addNotices() {
        noteFramePointers();
        noteDumps();
        noteStrippedCode();
    }

private:
    std::optional<BinaryId> binaryOf(FrameId frame) const { return functionOf(frame).binary; }
    const Function& functionOf(FrameId frame) const {
        return names_.functions[names_.functionOf[frame]];
    }

    bool omitsFramePointer(FrameId frame) {
        std::optional<bool>& known = omitsFramePointer_[names_.functionOf[frame]];
        if (!known) {
            known = images_[*binaryOf(frame)]->omitsFramePointerAt(lookupOffsetOf(trace_, frame));
        }
        return *known;
    }

    void addLeaf(const Function& leaf, std::uint64_t count) {
        total_ += count;
        if (leaf.binary) {
            names_.binaries[*leaf.binary].sampleCount += count;
            names_.binaries[*leaf.binary].namedCount += leaf.name.empty() ? 0 : count;
        }
    }

    void addRoot(std::span<const FrameId> stack, std::uint64_t count) {
        const Frame& root = frames_[stack.back()];
        const bool isCut = root.kind == FrameKind::CutShort;
        const std::span<const FrameId> known = stack.first(stack.size() - (isCut ? 1 : 0));
        const std::optional<BinaryId> binary =
            known.empty() ? std::nullopt : binaryOf(known.back());
        if (isCut && root.address != indexOf(CutCause::StrayWord)) {
            countOfCause_[static_cast<CutCause>(root.address)] += count;
            if (binary) {
                blameOfCause_[static_cast<CutCause>(root.address)][*binary] += count;
            }
        } else if (binary && root.mode == CpuMode::User && (isCut || hasOnlyChains_) &&
                   breaksOff(known, *binary, isCut)) {
            withoutFramePointers_[*binary] += count;
        }
    }

    /// A chain also ends, without a stray word, where the frame pointer leads to no memory at all.
    bool breaksOff(std::span<const FrameId> stack, BinaryId binary, bool isCut) {
        const bool isJudged = names_.binaries[binary].status == SymbolStatus::Verified ||
                              !names_.binaries[binary].codeFile.empty();
        // Without the binary, a stray word after true callers may only be the end of its chain.
        const bool hasCallers =
            stack.size() > 1 && frames_[stack[stack.size() - 2]].mode == CpuMode::User;
        if (isJudged ? !omitsFramePointer(stack.back()) : !isCut || hasCallers) {
            return false;
        }
        const std::string& name = functionOf(stack.back()).name;
        if (name.starts_with("__libc_start_") || name == "_start" || name == "start_thread" ||
            name == "_dl_start_user") {
            return false;
        }
        // In a stripped C library, those are what calls into a program that has frame pointers.
        return !name.empty() || !hasCallers || !binaryOf(stack[stack.size() - 2]) ||
               omitsFramePointer(stack[stack.size() - 2]) || !nameOf(binary).starts_with("libc.");
    }

    std::string nameOf(BinaryId binary) const {
        return std::string(baseName(trace_.spaces.binaries[binary].path));
    }
    std::string share(std::uint64_t count) const {
        return formatPercent(fractionOf(count, total_));
    }

    static std::uint64_t sumOf(const Blame& blame) {
        const auto counts = blame | std::views::values;
        return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
    }

    /// "libfoo.so (31.0%), libc.so.6 (9.1%) and others"
    std::string listOf(const Blame& blame) const {
        constexpr std::size_t kMostListed = 3;
        std::vector<std::pair<BinaryId, std::uint64_t>> ranked(blame.begin(), blame.end());
        std::ranges::stable_sort(ranked, std::greater(),
                                 &std::pair<BinaryId, std::uint64_t>::second);
        std::string list;
        for (const auto& [binary, count] : ranked | std::views::take(kMostListed)) {
            list += (list.empty() ? "" : ", ") + nameOf(binary) +
                    (ranked.size() > 1 ? " (" + share(count) + ")" : "");
        }
        return list.empty() ? "unmapped code"
                            : list + (ranked.size() > kMostListed ? " and others" : "");
    }

    void note(std::uint64_t count, std::string text) {
        names_.notices.push_back({.severity = fractionOf(count, total_) >= kHarmfulShare
                                                  ? Severity::Warning
                                                  : Severity::Note,
                                  .text = std::move(text),
                                  .isAboutStacks = true});
    }

    void noteFramePointers() {
        if (const std::uint64_t count = sumOf(withoutFramePointers_);
            fractionOf(count, total_) >= kNotableShare) {
            note(count, fmt::format("{} of the stacks break off in code without frame pointers: "
                                    "{}. Build with -fno-omit-frame-pointer, or record with: {}",
                                    share(count), listOf(withoutFramePointers_),
                                    recordLineWith(trace_.host, "dwarf,32768")));
        }
    }

    std::string explain(CutCause cause) {
        const std::string binaries = listOf(blameOfCause_[cause]);
        switch (cause) {
        case CutCause::DumpTooSmall:
            return dumpSize_ >= kLargestDump
                       ? fmt::format(
                             "It is deeper than the largest dump that perf can take. Build with "
                             "-fno-omit-frame-pointer, and record with: {}",
                             recordLineWith(trace_.host, "fp"))
                       : fmt::format(
                             "It is deeper than the recorded dump of {}. Record with: {}",
                             formatBytes(dumpSize_),
                             recordLineWith(trace_.host, fmt::format("dwarf,{}", kLargestDump)));
        case CutCause::DumpNotCopied:
            return "The kernel could copy only a part of it, as when a page is not in memory or a "
                   "program is starting. A larger dump does not help.";
        case CutCause::NoBinary:
            return fmt::format("Unwinding needs a binary that was not found: {}. Info says why.",
                               binaries);
        case CutCause::Probe:
            return "A uprobe had replaced a return address. With -g, Linux 6.11 and later put it "
                   "back.";
        case CutCause::Unsupported:
            return "Stack dumps are unwound for 64-bit programs on x86-64, AArch64 and POWER only.";
        default:
            return fmt::format("It passes through code that has no right unwind table: {}.",
                               binaries);
        }
    }

    void noteDumps() {
        for (const auto& [cause, count] : countOfCause_) {
            note(count, fmt::format("The stack is cut short in {} ({}). {}",
                                    formatCount(count, "sample"), share(count), explain(cause)));
        }
    }

    void noteStrippedCode() {
        Blame unnamed;
        for (const BinaryId binary : names_.binaries.ids()) {
            if (const BinaryReport& report = names_.binaries[binary];
                report.isStripped && report.namedCount < report.sampleCount) {
                unnamed[binary] = report.sampleCount - report.namedCount;
            }
        }
        if (const std::uint64_t count = sumOf(unnamed);
            fractionOf(count, total_) >= kNotableShare) {
            note(count, fmt::format("{} of the samples are in functions whose names were stripped: "
                                    "{}. Info says how to get them.",
                                    share(count), listOf(unnamed)));
        }
    }

    const Trace& trace_;
    const IdVector<FrameId, Frame>& frames_;
    const BinaryImages& images_;
    Names& names_;
    std::uint32_t dumpSize_ = 0;
    bool hasOnlyChains_ = true;
    std::uint64_t total_ = 0;
    IdVector<FunctionId, std::optional<bool>> omitsFramePointer_;
    Blame withoutFramePointers_;
    std::map<CutCause, std::uint64_t> countOfCause_;
    std::map<CutCause, Blame> blameOfCause_;
};

} // namespace

void adviseOnStacks(const Trace& trace, const BinaryImages& images, Names& names) {
    StackSurvey(trace, images, names).addNotices();
}

std::string recordLineWith(const HostFacts& host, std::string_view callGraph) {
    constexpr std::size_t kLongestLine = 160;
    const std::string start = fmt::format("perf record --call-graph {}", callGraph);
    std::vector<std::string> words = host.commandLine;
    if (words.size() < 2 || words[1] != "record") {
        return start + " …";
    }
    // Only the first can be perf's own. One that is bundled, as in -ag, does no harm.
    const auto old = std::ranges::find_if(words, [](const std::string& word) {
        return word == "--" || word.starts_with("--call-graph") ||
               (word.starts_with('-') && !word.starts_with("--") && word.contains('g'));
    });
    if (old != words.end() && *old == "-g") {
        words.erase(old);
    }
    if (const auto mode = std::ranges::find_if(words,
                                               [](const std::string& word) {
                                                   return word == "--" ||
                                                          word.starts_with("--call-graph");
                                               });
        mode != words.end() && *mode != "--") {
        words.erase(mode, mode + (*mode == "--call-graph" && mode + 1 != words.end() ? 2 : 1));
    }
    std::string line = start;
    for (const std::string& word : words | std::views::drop(2)) {
        line += " " + shellQuoted(word);
    }
    return line.size() <= kLongestLine ? line : start + " …";
}

} // namespace perfscope
