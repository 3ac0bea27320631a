#include "core/symbols/unwind/unwinder.h"

#include "core/base/units.h"
#include "core/symbols/unwind/frame_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace perfscope {

class UnwindTables::Walker {
public:
    explicit Walker(std::shared_ptr<UnwindTables> tables) : tables_(std::move(tables)) {}

    void operator()(const Sample& sample, SpaceVersion version, std::vector<UnwoundFrame>& frames) {
        if (tables_->architecture_ == nullptr || !walk(sample, version, frames)) {
            frames.push_back({.kind = FrameKind::CutShort});
        }
    }

private:
    static constexpr unsigned kCacheBits = 14;
    /// A dump holds at most 64 KiB, so only rules that go in circles get this far.
    static constexpr std::size_t kMostFrames = 8192;

    struct CachedRule {
        Address address = 0;
        /// Null where no code is mapped.
        const FrameRule* rule = nullptr;
        SpaceId space{};
        std::uint32_t validFrom = 0;
        std::uint32_t validTo = 0;
    };

    const FrameRule* ruleAt(SpaceVersion version, Address address) {
        CachedRule& cached = cache_[address * kGoldenRatio >> (64 - kCacheBits)];
        if (cached.address != address || cached.space != version.space ||
            version.number < cached.validFrom || version.number >= cached.validTo) {
            const AddressSpaces& spaces = tables_->trace_.spaces;
            const MappingLookup found = spaces.find(version, address);
            const FrameRule* rule = nullptr;
            if (found.mapping != kNoMapping && spaces.mappings[found.mapping].executable) {
                const Mapping& mapping = spaces.mappings[found.mapping];
                rule = &tables_->rules_[mapping.binary]->at(mapping.offsetOf(address));
            }
            cached = {address, rule, version.space, found.validFrom, found.validTo};
        }
        return cached.rule;
    }

    FrameState initialState(const Sample& sample) const {
        const UnwindArchitecture& architecture = *tables_->architecture_;
        FrameState state(architecture, sample.userStack, tables_->trace_.file.byteOrder);
        const Registers& registers = sample.userRegisters;
        std::uint64_t mask = registers.mask;
        for (std::size_t index = 0; mask != 0 && index < registers.values.size(); ++index) {
            const auto number = static_cast<std::size_t>(std::countr_zero(mask));
            if (number < architecture.slotOfPerfRegister.size() &&
                architecture.slotOfPerfRegister[number]) {
                state.setInitial(*architecture.slotOfPerfRegister[number], registers.values[index]);
            }
            mask &= mask - 1;
        }
        return state;
    }

    /// Returns whether it reached the root.
    bool walk(const Sample& sample, SpaceVersion version, std::vector<UnwoundFrame>& frames) {
        const UnwindArchitecture& architecture = *tables_->architecture_;
        FrameState state = initialState(sample);
        if (!state.value(architecture.programCounter)) {
            return false;
        }
        frames.push_back({*state.value(architecture.programCounter), FrameKind::Exact});
        const FrameRule* rule = ruleAt(version, frames.back().address);
        if (sample.userRegisters.is32Bit || !state.value(architecture.stackPointer)) {
            return false;
        }
        for (std::size_t depth = 0; rule != nullptr && depth < kMostFrames; ++depth) {
            const bool isSignal = rule->kind == FrameRule::Kind::Signal;
            if (isSignal) {
                // A handler returns to the trampoline's first instruction, which no call precedes.
                frames.back().kind = FrameKind::Exact;
            }
            if (rule->kind == FrameRule::Kind::Root || !state.step(*rule)) {
                return rule->kind == FrameRule::Kind::Root;
            }
            const Address address = *state.value(architecture.programCounter);
            if (address == 0) {
                // Where a table marks no root, the ABI does so with a zero return address.
                return rule->kind == FrameRule::Kind::Call;
            }
            rule = ruleAt(version, isSignal ? address : address - 1);
            if (rule != nullptr) {
                frames.push_back({address, isSignal ? FrameKind::Exact : FrameKind::Return});
            }
        }
        return false;
    }

    std::shared_ptr<UnwindTables> tables_;
    std::vector<CachedRule> cache_ = std::vector<CachedRule>(std::size_t{1} << kCacheBits);
};

UnwindTables::UnwindTables(const Trace& trace, BinaryImages images)
    : trace_(trace),
      images_(std::move(images)),
      architecture_(unwindArchitecture(trace.host.architecture)) {
    for (const auto& image : images_) {
        rules_.add(architecture_ != nullptr ? std::make_unique<FrameRules>(*image, *architecture_)
                                            : nullptr);
    }
}

UnwindTables::~UnwindTables() = default;

StackUnwinder UnwindTables::makeUnwinder() {
    return Walker(shared_from_this());
}

std::optional<Notice> cutShortNotice(const Trace& trace) {
    const StackTable& stacks = trace.stacks;
    if (std::ranges::find(stacks.frames, FrameKind::CutShort, &Frame::kind) ==
        stacks.frames.end()) {
        return std::nullopt;
    }
    const auto count = std::ranges::count_if(trace.samples.stack, [&](StackId stack) {
        return !stacks[stack].empty() &&
               stacks.frames[stacks[stack].back()].kind == FrameKind::CutShort;
    });
    const bool canUnwind = unwindArchitecture(trace.host.architecture) != nullptr;
    return Notice{Severity::Note,
                  fmt::format("The stack is cut short in {}. {}", formatCount(count, "sample"),
                              canUnwind ? "Its outer frames lie beyond the recorded dump, which "
                                          "--call-graph dwarf,65528 enlarges, or behind a binary "
                                          "that was not found."
                                        : "Stack dumps are unwound for x86-64, AArch64 and 64-bit "
                                          "POWER only.")};
}

} // namespace perfscope
