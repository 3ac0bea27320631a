#include "core/symbols/jit/script_names.h"

#include "core/base/text.h"
#include "core/store/trace.h"
#include "core/symbols/jit/jitdump.h"

namespace perfscope {
namespace {

/// V8's, then CPython's.
constexpr auto kScriptPrefixes = std::to_array<std::string_view>(
    {"JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:", "py::"});
/// V8's, .NET's, then HotSpot's.
constexpr auto kRuntimePrefixes = std::to_array<std::string_view>(
    {"Builtin:", "BytecodeHandler:", "Handler:", "Stub:", "stub<", "Interpreter", "StubRoutines",
     "vtable ", "itable ", "I2C/C2I ", "call_stub"});
constexpr std::string_view kV8Tiers = "*~^+";
constexpr auto kDotNetTiers = std::to_array<std::string_view>(
    {"[QuickJitted]", "[OptimizedTier1]", "[OptimizedTier1OSR]", "[Optimized]", "[MinOptJitted]",
     "[PreJIT]", "[InstrumentedTier]", "[InstrumentedTierOptimized]"});

} // namespace

std::optional<std::string> scriptFunctionName(std::string_view logged) {
    const auto begins = [&](std::string_view prefix) { return logged.starts_with(prefix); };
    if (logged.empty() || std::ranges::any_of(kRuntimePrefixes, begins)) {
        return std::nullopt;
    }
    if (const auto* prefix = std::ranges::find_if(kScriptPrefixes, begins);
        prefix != kScriptPrefixes.end()) {
        logged.remove_prefix(prefix->size());
        logged.remove_prefix(std::min(logged.find_first_not_of(kV8Tiers), logged.size()));
    }
    for (const std::string_view tier : kDotNetTiers) {
        logged.remove_suffix(logged.ends_with(tier) ? tier.size() : 0);
    }
    return (logged.empty() || logged.front() == ' ' ? "(anonymous)" : "") + std::string(logged);
}

bool isMadeAtRunTime(const Binary& binary) {
    // `perf inject --jit` makes a file of each function.
    return binary.kind == BinaryKind::Anonymous || isJitdumpPath(binary.path) ||
           baseName(binary.path).starts_with("jitted-");
}

bool hasScriptFunctions(const Profile& profile) {
    return std::ranges::any_of(profile.names->functions, [&](const Function& function) {
        return function.binary &&
               isMadeAtRunTime(profile.trace->spaces.binaries[*function.binary]) &&
               scriptFunctionName(function.name);
    });
}

} // namespace perfscope
