#include "core/query/calls/call_labels.h"

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/query/filter.h"
#include "core/symbols/frame_naming.h"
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

constexpr std::size_t kMarkerCount = 2;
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

IdVector<BinaryId, Counterpart> counterpartsIn(const Trace& trace, const Trace& other) {
    absl::flat_hash_map<std::string_view, std::vector<const Binary*>> othersByName;
    for (const Binary& binary : other.spaces.binaries) {
        othersByName[baseName(binary.path)].push_back(&binary);
    }
    IdVector<BinaryId, Counterpart> counterparts(trace.spaces.binaries.size());
    for (const BinaryId id : trace.spaces.binaries.ids()) {
        const Binary& binary = trace.spaces.binaries[id];
        const auto found = othersByName.find(baseName(binary.path));
        if (found == othersByName.end()) {
            continue;
        }
        const auto hasSameId = [&](const Binary* each) { return each->buildId == binary.buildId; };
        counterparts[id] = {.sharedName = found->first,
                            .isSameBuild = binary.kind == BinaryKind::File &&
                                           !binary.buildId.empty() &&
                                           std::ranges::all_of(found->second, hasSameId)};
    }
    return counterparts;
}

} // namespace

CallLabels::CallLabels(const Profile& profile, const std::optional<Profile>& baseline,
                       const std::stop_token& stop)
    : profiles_{profile, baseline.value_or(profile)}, sources_(kMarkerCount) {
    if (hasOtherTrace()) {
        matchByName(stop);
    } else {
        numberFunctions();
    }
}

void CallLabels::numberFunctions() {
    const auto& functions = profile().names->functions;
    sources_.reserve(kMarkerCount + functions.size());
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
        const auto counterparts = counterpartsIn(trace, *profiles_[1 - indexOf(side)].trace);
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
                source.isWholeBinary = !counterparts[*function.binary].isSameBuild;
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
    return isMarker(label) ? nullptr : &profile(source.side).names->functions[source.function];
}

std::string CallLabels::name(Label label) const {
    if (isMarker(label)) {
        return std::string(label == kCutShortLabel ? kCutShortName : "[no stack]");
    }
    if (sources_[label].isWholeBinary) {
        return "[unnamed in " + std::string(baseName(binaryPath(label))) + "]";
    }
    return sources_[label].isBySignature ? signatureOf(*function(label))
                                         : functionLabel(traceOf(label), *function(label));
}

std::string CallLabels::caption(Label label) const {
    return shortName(name(label)) + (isInlined(label) ? kInlinedMark : "");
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
    return !isMarker(label) && function(label)->inlined;
}

bool CallLabels::isCalled(Label label, std::string_view text) const {
    return isMarker(label) || sources_[label].isWholeBinary
               ? name(label) == text
               : perfscope::isCalled(traceOf(label), *function(label), text);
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
        const std::string lower = absl::AsciiStrToLower(name(label));
        return std::ranges::any_of(
            parts, [&](const std::string& part) { return lower.find(part) != std::string::npos; });
    });
}

std::string functionCaption(const Trace& trace, const Function& function) {
    return shortName(functionLabel(trace, function)) + (function.inlined ? kInlinedMark : "");
}

} // namespace perfscope
