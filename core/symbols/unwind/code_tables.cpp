#include "core/symbols/unwind/code_tables.h"

#include "core/symbols/unwind/frame_rules.h"
#include "core/symbols/unwind/return_sites.h"

namespace perfscope {

class CodeTables::Reader : public CodeReader {
public:
    explicit Reader(std::shared_ptr<CodeTables> tables)
        : tables_(std::move(tables)), spaces_(tables_->trace_.spaces) {}

    void unwind(const Sample& sample, SpaceVersion version,
                std::vector<UnwoundFrame>& frames) override {
        const std::optional<CutCause> cause = tables_->architecture_ == nullptr
                                                  ? CutCause::Unsupported
                                                  : walk(sample, version, frames);
        if (cause) {
            frames.push_back({indexOf(*cause), FrameKind::CutShort});
        }
    }

    ReturnSite returnSite(const Mapping& mapping, Address address) override {
        if (!mapping.executable) {
            return returnSiteIn(*tables_->images_[mapping.binary], mapping, address);
        }
        // Every process that runs a binary asks about the same places.
        const FileOffset offset = mapping.offsetOf(address);
        CachedSite& cached =
            sites_[(offset + (indexOf(mapping.binary) << 32)) * kGoldenRatio >> (64 - kCacheBits)];
        if (cached.binary != mapping.binary || cached.offset != offset) [[unlikely]] {
            cached = {offset, mapping.binary,
                      returnSiteIn(tables_->imageToRead(mapping.binary), mapping, address)};
        }
        return cached.site;
    }

    LinkState linkAt(SpaceVersion version, Address address) override {
        const UnwindArchitecture* architecture = tables_->architecture_;
        const FrameRule* rule = architecture != nullptr ? ruleAt(version, address) : nullptr;
        if (rule == nullptr ||
            (rule->kind != FrameRule::Kind::Call && rule->kind != FrameRule::Kind::Assumed)) {
            return LinkState::Unknown;
        }
        const bool hasFrame =
            rule->cfa != ValueRule{ValueRule::Kind::RegisterPlus, architecture->stackPointer, 0};
        if (rule->returnAddress.kind == ValueRule::Kind::RegisterPlus) {
            return hasFrame ? LinkState::InRegisterDespiteFrame : LinkState::InRegister;
        }
        // POWER saves it before it makes the frame, and until then has called nothing.
        return hasFrame ? LinkState::Saved : LinkState::Unknown;
    }

    bool omitsFramePointer(const Mapping& mapping, Address address) override {
        return tables_->imageToRead(mapping.binary).omitsFramePointerAt(mapping.offsetOf(address));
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

    struct CachedSite {
        FileOffset offset = 0;
        BinaryId binary{UINT32_MAX};
        ReturnSite site = ReturnSite::Impossible;
    };

    const FrameRule* ruleAt(SpaceVersion version, Address address) {
        cache_.resize(std::size_t{1} << kCacheBits);
        CachedRule& cached = cache_[address * kGoldenRatio >> (64 - kCacheBits)];
        if (cached.address != address || cached.space != version.space ||
            version.number < cached.validFrom || version.number >= cached.validTo) {
            const MappingLookup found = spaces_.find(version, address);
            const FrameRule* rule = nullptr;
            if (found.mapping != kNoMapping && spaces_.mappings[found.mapping].executable) {
                const Mapping& mapping = spaces_.mappings[found.mapping];
                if (!tables_->imageToRead(mapping.binary).binary().isProbeTrampoline()) {
                    rule = &tables_->rules_[mapping.binary]->at(mapping.offsetOf(address));
                }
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

    CutCause whyStuck(const Sample& sample, const FrameState& state, const FrameRule& rule) const {
        if (rule.kind == FrameRule::Kind::Missing) {
            return CutCause::NoBinary;
        }
        if (rule.kind == FrameRule::Kind::Assumed || !state.isPastDump(rule)) {
            return CutCause::NoTable;
        }
        return sample.userStack.size() >= tables_->fullDump_ ? CutCause::DumpTooSmall
                                                             : CutCause::DumpNotCopied;
    }

    /// Absent when it reached the root.
    std::optional<CutCause> walk(const Sample& sample, SpaceVersion version,
                                 std::vector<UnwoundFrame>& frames) {
        const UnwindArchitecture& architecture = *tables_->architecture_;
        FrameState state = initialState(sample);
        if (!state.value(architecture.programCounter)) {
            return CutCause::Unsupported;
        }
        frames.push_back({*state.value(architecture.programCounter), FrameKind::Exact});
        const FrameRule* rule = ruleAt(version, frames.back().address);
        if (sample.userRegisters.is32Bit || !state.value(architecture.stackPointer)) {
            return CutCause::Unsupported;
        }
        for (std::size_t depth = 0; rule != nullptr && depth < kMostFrames; ++depth) {
            const bool isSignal = rule->kind == FrameRule::Kind::Signal;
            if (isSignal) {
                // A handler returns to the trampoline's first instruction, which no call precedes.
                frames.back().kind = FrameKind::Exact;
            }
            if (rule->kind == FrameRule::Kind::Root) {
                return std::nullopt;
            }
            if (!state.step(*rule)) {
                return whyStuck(sample, state, *rule);
            }
            const Address address = *state.value(architecture.programCounter);
            if (address == 0) {
                // Where a table marks no root, the ABI does so with a zero return address.
                return rule->kind == FrameRule::Kind::Call ? std::nullopt
                                                           : std::optional(CutCause::NoTable);
            }
            rule = ruleAt(version, isSignal ? address : address - 1);
            if (rule != nullptr) {
                frames.push_back({address, isSignal ? FrameKind::Exact : FrameKind::Return});
            }
        }
        return spaces_.isInProbeTrampoline(version, *state.value(architecture.programCounter))
                   ? CutCause::Probe
                   : CutCause::NoTable;
    }

    std::shared_ptr<CodeTables> tables_;
    const AddressSpaces& spaces_;
    std::vector<CachedRule> cache_;
    std::vector<CachedSite> sites_ = std::vector<CachedSite>(std::size_t{1} << kCacheBits);
};

CodeTables::CodeTables(const Trace& trace, BinaryImages images)
    : trace_(trace),
      images_(std::move(images)),
      architecture_(unwindArchitecture(trace.host.architecture)),
      wasRead_(images_.size()) {
    // The rest of a sample takes its room from the largest dumps.
    constexpr std::size_t kSurelyFitting = 60'000;
    for (const auto& image : images_) {
        rules_.add(architecture_ != nullptr ? std::make_unique<FrameRules>(*image, *architecture_)
                                            : nullptr);
    }
    for (const Event& event : trace.events) {
        fullDump_ =
            std::max(fullDump_, std::min<std::size_t>(event.attr.userStackSize, kSurelyFitting));
    }
}

CodeTables::~CodeTables() = default;

std::unique_ptr<CodeReader> CodeTables::makeReader() {
    return std::make_unique<Reader>(shared_from_this());
}

const BinaryImage& CodeTables::imageToRead(BinaryId binary) {
    if (std::atomic<bool>& wasRead = wasRead_[indexOf(binary)]; !wasRead) {
        wasRead = true;
    }
    return *images_[binary];
}

std::map<BinaryId, std::string> CodeTables::codeThatWasRead() const {
    std::map<BinaryId, std::string> identities;
    for (const BinaryId binary : images_.ids()) {
        if (wasRead_[indexOf(binary)] && images_[binary]->isElf()) {
            identities[binary] = images_[binary]->codeIdentity();
        }
    }
    return identities;
}

} // namespace perfscope
