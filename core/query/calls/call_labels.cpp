#include "core/query/calls/call_labels.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/query/filter.h"
#include "core/symbols/frame_naming.h"
#include "core/symbols/jit/script_names.h"
#include "core/symbols/namesakes.h"
#include "core/symbols/short_name.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace perfscope {
namespace {

constexpr const char* kInlinedMark = " (inlined)";
constexpr std::size_t kLabelsPerBlock = 4096;

bool isCutShort(const Function& function) {
    return !function.binary && function.name == kCutShortName;
}

/// What a binary has in common with those of the other trace.
struct Counterpart {
    /// Empty when the other trace runs no binary of that name: two builds of a program often have
    /// different file names, so the functions of all such binaries may match one another.
    std::string_view sharedName;
    /// Offsets mean the same in both.
    bool isSameBuild = false;
};

IdVector<BinaryId, Counterpart> counterpartsIn(const Profile& profile, const Profile& other) {
    const auto buildOf = [](const Profile& side, BinaryId id) -> const BuildId& {
        const BuildId& recorded = side.trace->spaces.binaries[id].buildId;
        return recorded.empty() ? side.names->binaries[id].buildId : recorded;
    };
    const Trace& trace = *profile.trace;
    absl::flat_hash_map<std::string_view, std::vector<BinaryId>> othersByName;
    for (const BinaryId id : other.trace->spaces.binaries.ids()) {
        othersByName[baseName(other.trace->spaces.binaries[id].path)].push_back(id);
    }
    IdVector<BinaryId, Counterpart> counterparts(trace.spaces.binaries.size());
    for (const BinaryId id : trace.spaces.binaries.ids()) {
        const Binary& binary = trace.spaces.binaries[id];
        const auto found = othersByName.find(baseName(binary.path));
        if (found == othersByName.end()) {
            continue;
        }
        const auto hasSameId = [&](BinaryId each) {
            return buildOf(other, each) == buildOf(profile, id);
        };
        counterparts[id] = {.sharedName = found->first,
                            .isSameBuild = binary.kind == BinaryKind::File &&
                                           !buildOf(profile, id).empty() &&
                                           std::ranges::all_of(found->second, hasSameId)};
    }
    return counterparts;
}

} // namespace

CallLabels::CallLabels(const Profile& profile, const std::optional<Profile>& baseline,
                       const std::stop_token& stop, const StackShape& shape)
    : profiles_{profile, baseline.value_or(profile)}, group_(shape.group) {
    for (const std::string_view marker :
         std::initializer_list<std::string_view>{kCutShortName, "[no stack]", "[native code]"}) {
        addNamed({std::string(marker)}, {});
    }
    if (hasOtherTrace()) {
        matchByName(stop);
    } else {
        numberFunctions();
    }
    if (group_ != RootGroup::None) {
        addGroups();
    }
    if (shape.onlyScripts) {
        keepOnlyScripts();
    }
}

Label CallLabels::addNamed(OwnText text, Source source) {
    source.text = texts_.size();
    texts_.push_back(std::move(text));
    return sources_.add(source);
}

void CallLabels::addGroups() {
    absl::flat_hash_map<std::string, Label> byName;
    unknownRoot_ = addNamed({"[unknown task]"}, {});
    for (std::size_t side = 0; side < (hasOtherTrace() ? 2 : 1); ++side) {
        const TaskTable& tasks = profiles_[side].trace->tasks;
        for (const TaskId id : tasks.tasks.ids()) {
            const Task& task = tasks.tasks[id];
            OwnText text{tasks.label(task.command),
                         task.comm ? "comm == " + quoteForFilter(*task.comm) : "!(comm ~ \"*\")"};
            if (group_ == RootGroup::Process) {
                text = {tasks.label(tasks.processOf(id)), fmt::format("pid == {}", task.pid)};
            } else if (group_ == RootGroup::Thread) {
                text = {tasks.label(task.thread), fmt::format("tid == {}", task.tid)};
            }
            const auto [entry, isNew] = byName.try_emplace(text.name);
            rootOf_[side].add(isNew ? entry->second = addNamed(std::move(text), {})
                                    : entry->second);
        }
    }
}

void CallLabels::keepOnlyScripts() {
    absl::flat_hash_map<std::string, Label> byName;
    for (const Side side : {Side::Current, Side::Baseline}) {
        for (const FunctionId id : labelOf_[indexOf(side)].ids()) {
            const Function& function = profile(side).names->functions[id];
            const std::optional<std::string> name =
                function.binary &&
                        isMadeAtRunTime(profile(side).trace->spaces.binaries[*function.binary])
                    ? scriptFunctionName(function.name)
                    : std::nullopt;
            Label& label = labelOf_[indexOf(side)][id];
            if (name) {
                const auto [entry, isNew] = byName.try_emplace(*name);
                label = isNew ? entry->second = addNamed({*name}, {id, side}) : entry->second;
            } else if (label != kCutShortLabel) {
                label = kNativeLabel;
            }
        }
    }
}

void CallLabels::numberFunctions() {
    const auto& functions = profile().names->functions;
    sources_.reserve(sources_.size() + functions.size());
    labelOf_[0].reserve(functions.size());
    for (const FunctionId id : functions.ids()) {
        labelOf_[0].push_back(isCutShort(functions[id]) ? kCutShortLabel : sources_.add({id}));
    }
}

void CallLabels::matchByName(const std::stop_token& stop) {
    // The function's name, the binary's, and the offset of unnamed code.
    using Key = std::tuple<std::string, std::string_view, std::optional<FileOffset>>;
    absl::flat_hash_set<std::string_view> sharedNames;
    for (const Profile& side : profiles_) {
        for (const Function& function : side.names->functions) {
            if (!function.distinctName.empty()) {
                sharedNames.insert(function.name);
            }
        }
    }
    absl::flat_hash_map<Key, Label> labels{
        {Key(std::string(kCutShortName), std::string_view(), std::nullopt), kCutShortLabel}};
    for (const Side side : {Side::Current, Side::Baseline}) {
        const Trace& trace = *profile(side).trace;
        const auto counterparts = counterpartsIn(profile(side), profiles_[1 - indexOf(side)]);
        const auto& functions = profile(side).names->functions;
        for (const FunctionId id : functions.ids()) {
            throwIfStopped(stop);
            const Function& function = functions[id];
            Source source{
                .function = id, .side = side, .isBySignature = sharedNames.contains(function.name)};
            Key key{source.isBySignature ? signatureOf(function) : function.name, {}, std::nullopt};
            if (function.binary && !function.name.empty()) {
                std::get<1>(key) = counterparts[*function.binary].sharedName;
            } else if (function.binary) {
                source.isWholeBinary =
                    function.isRestOfBinary() || !counterparts[*function.binary].isSameBuild;
                key = {{},
                       baseName(trace.spaces.binaries[*function.binary].path),
                       source.isWholeBinary ? std::nullopt : std::optional(function.offset)};
            }
            const auto [place, isNew] = labels.try_emplace(key);
            if (isNew) {
                place->second = sources_.add(source);
            } else if (!function.inlined && sources_[place->second].side == side &&
                       isInlined(place->second)) {
                sources_[place->second] = source;
            }
            labelOf_[indexOf(side)].push_back(place->second);
        }
    }
}

const Function* CallLabels::function(Label label) const {
    const Source& source = sources_[label];
    return source.function ? &profile(source.side).names->functions[*source.function] : nullptr;
}

std::string CallLabels::name(Label label) const {
    const Source& source = sources_[label];
    if (source.text || source.isWholeBinary) {
        return source.text ? texts_[*source.text].name : binaryLabel(*binary(label));
    }
    return source.isBySignature ? signatureOf(*function(label))
                                : functionLabel(traceOf(label), *function(label));
}

std::string CallLabels::shownName(Label label) const {
    return sources_[label].text || function(label)->publicName.empty()
               ? name(label)
               : function(label)->publicName;
}

std::string CallLabels::caption(Label label) const {
    return shortName(shownName(label)) + (isInlined(label) ? kInlinedMark : "");
}

std::string CallLabels::groupFilter(Label label) const {
    return sources_[label].text ? texts_[*sources_[label].text].filter : "";
}

const Binary* CallLabels::binary(Label label) const {
    const Function* named = function(label);
    return named != nullptr && named->binary ? &traceOf(label).spaces.binaries[*named->binary]
                                             : nullptr;
}

std::string_view CallLabels::binaryPath(Label label) const {
    const Binary* holder = binary(label);
    return holder != nullptr ? std::string_view(holder->path) : std::string_view();
}

bool CallLabels::isInlined(Label label) const {
    return function(label) != nullptr && function(label)->inlined;
}

bool CallLabels::isCalled(Label label, std::string_view text) const {
    const Source& source = sources_[label];
    return ((source.text || source.isWholeBinary) && name(label) == text) ||
           (source.function && !source.isWholeBinary &&
            perfscope::isCalled(traceOf(label), *function(label), text));
}

std::string CallLabels::binaryTag(Label label) const {
    const Binary& own = *binary(label);
    if (own.kind == BinaryKind::Anonymous) {
        return fmt::format("pid {}", own.pid);
    }
    constexpr std::size_t kBuildIdDigits = 8;
    bool sharesName = false;
    for (const Binary& other : traceOf(label).spaces.binaries) {
        if (&other != &own && other.path == own.path) {
            return fmt::format("{} {}", baseName(own.path), own.buildId.substr(0, kBuildIdDigits));
        }
        sharesName = sharesName || (&other != &own && baseName(other.path) == baseName(own.path));
    }
    return std::string(sharesName ? own.path : baseName(own.path));
}

std::string CallLabels::binaryFilter(Label label) const {
    const Binary& own = *binary(label);
    return own.kind == BinaryKind::Anonymous ? fmt::format("pid == {}", own.pid)
                                             : "dso == " + quoteForFilter(own.path);
}

LabelSet CallLabels::where(const std::function<bool(Label)>& test) const {
    LabelSet found(size());
    parallelBlocks(size(), kLabelsPerBlock, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            const auto label = static_cast<Label>(index);
            found[label] = test(label) ? 1 : 0;
        }
    });
    return found;
}

LabelSet CallLabels::matching(std::string_view text) const {
    const std::vector<std::string> parts =
        absl::StrSplit(absl::AsciiStrToLower(std::string(text)), '|', absl::SkipEmpty());
    return where([&](Label label) {
        const std::string lower = absl::AsciiStrToLower(
            name(label) + '|' + (function(label) != nullptr ? function(label)->publicName : ""));
        return std::ranges::any_of(parts,
                                   [&](const std::string& part) { return lower.contains(part); });
    });
}

std::string functionCaption(const Trace& trace, const Function& function) {
    return shortName(shownName(trace, function)) + (function.inlined ? kInlinedMark : "");
}

} // namespace perfscope
