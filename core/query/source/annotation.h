// One function's instructions and source lines, each with its cost.
#pragma once

#include "core/query/source/function_ranking.h"
#include "core/query/source/source_files.h"

#include <map>
#include <set>

namespace perfscope {

struct AnnotatedInstruction {
    /// As objdump shows it.
    Address address = 0;
    /// Empty when the code is not at hand; only the sampled addresses are then listed.
    std::string text;
    CodeCost cost;
    /// Its own line, then those of the calls through which it was inlined. Files index
    /// Annotation::files.
    std::vector<SourceLine> lines;
    /// The functions inlined here, innermost first.
    std::vector<std::string> inlined;
    /// For a direct jump within the function, the instruction that it goes to.
    std::optional<std::size_t> jumpsTo;
    /// For a direct call or jump to another function, that function's name.
    std::string callee;
    /// The values that `ip` has in its samples.
    std::set<Address> sampledAt;
};

struct AnnotatedFile {
    std::string recordedPath;
    SourceText text;
    /// It was edited after the binary was built, so its lines may have moved.
    bool isNewerThanBinary = false;
    /// The lines that have code in the function.
    std::map<std::uint32_t, CodeCost> lines;
    CodeCost cost;
};

struct Annotation {
    FunctionId function{};
    Unit unit = Unit::Count;
    std::uint64_t selectionCost = 0;
    CodeCost cost;
    std::vector<AnnotatedInstruction> instructions;
    std::vector<AnnotatedFile> files;
    /// Where a reader should start: the hottest instruction, and its line in the function that
    /// was asked for. The line is 0 when unknown.
    std::size_t hottestInstruction = 0;
    SourceLine hottestLine;
    /// Why there are no instructions' texts or no lines; empty when nothing is missing.
    std::string problem;
};

/// `folders` are where the user says that sources are. Needs at least NameDepth::Symbols.
Annotation annotate(const Profile& profile, const Costs& costs, const FunctionChoice& choice,
                    std::span<const std::filesystem::path> folders,
                    const std::stop_token& stop = {});

} // namespace perfscope
