#include "core/symbols/unwind/frame_rule.h"

#include <absl/container/inlined_vector.h>
#include <dwarf.h>

namespace perfscope {
namespace {

std::optional<std::uint64_t> combine(std::uint8_t code, std::uint64_t left, std::uint64_t right) {
    constexpr unsigned kWordBits = 64;
    const auto order = static_cast<std::int64_t>(left) <=> static_cast<std::int64_t>(right);
    switch (code) {
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_and:
        return left & right;
    case DW_OP_or:
        return left | right;
    case DW_OP_xor:
        return left ^ right;
    case DW_OP_shl:
        return right < kWordBits ? left << right : 0;
    case DW_OP_shr:
        return right < kWordBits ? left >> right : 0;
    case DW_OP_eq:
        return std::is_eq(order);
    case DW_OP_ne:
        return std::is_neq(order);
    case DW_OP_lt:
        return std::is_lt(order);
    case DW_OP_le:
        return std::is_lteq(order);
    case DW_OP_gt:
        return std::is_gt(order);
    case DW_OP_ge:
        return std::is_gteq(order);
    default:
        return std::nullopt;
    }
}

} // namespace

void FrameState::setInitial(RegisterSlot slot, std::uint64_t value) {
    set(slot, value);
    if (slot == architecture_.stackPointer) {
        stackStart_ = value;
    }
}

void FrameState::set(RegisterSlot slot, std::optional<std::uint64_t> value) {
    const std::uint64_t bit = std::uint64_t{1} << slot;
    known_ = value ? known_ | bit : known_ & ~bit;
    values_[slot] = value.value_or(0);
}

std::optional<std::uint64_t> FrameState::load(Address address) const {
    const std::uint64_t offset = address - stackStart_;
    if (offset >= stack_.size() || stack_.size() - offset < sizeof(std::uint64_t)) {
        return std::nullopt;
    }
    return loadInteger<std::uint64_t>(stack_.data() + offset, order_);
}

std::optional<std::uint64_t> FrameState::operandOf(const DwarfOperation& operation,
                                                   Address cfa) const {
    const auto registerPlus = [&](std::uint64_t number, std::uint64_t offset) {
        const std::optional<RegisterSlot> slot = architecture_.slotOf(number);
        const std::optional<std::uint64_t> base = slot ? value(*slot) : std::nullopt;
        return base ? std::optional(*base + offset) : std::nullopt;
    };
    const std::uint8_t code = operation.code;
    if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
        return code - DW_OP_lit0;
    }
    if (code >= DW_OP_breg0 && code <= DW_OP_breg31) {
        return registerPlus(code - DW_OP_breg0, operation.first);
    }
    if (code >= DW_OP_const1u && code <= DW_OP_consts) {
        return operation.first;
    }
    if (code == DW_OP_bregx) {
        return registerPlus(operation.first, operation.second);
    }
    return code == DW_OP_call_frame_cfa ? std::optional(cfa) : std::nullopt;
}

[[gnu::noinline]] std::optional<std::uint64_t> FrameState::evaluate(
    const DwarfExpression& expression, Address cfa) const {
    constexpr std::size_t kUsualDepth = 8;
    absl::InlinedVector<std::uint64_t, kUsualDepth> stack;
    for (const DwarfOperation& operation : expression) {
        std::optional<std::uint64_t> result = operandOf(operation, cfa);
        if (!result && !stack.empty()) {
            const std::uint64_t top = stack.back();
            stack.pop_back();
            if (operation.code == DW_OP_drop) {
                continue;
            }
            if (operation.code == DW_OP_dup) {
                result = stack.emplace_back(top);
            } else if (operation.code == DW_OP_deref) {
                result = load(top);
            } else if (operation.code == DW_OP_plus_uconst) {
                result = top + operation.first;
            } else if (!stack.empty()) {
                result = combine(operation.code, stack.back(), top);
                stack.pop_back();
            }
        }
        if (!result) {
            return std::nullopt;
        }
        stack.push_back(*result);
    }
    return stack.empty() ? std::nullopt : std::optional(stack.back());
}

std::optional<std::uint64_t> FrameState::apply(const FrameRule& rule, ValueRule where,
                                               Address cfa) const {
    switch (where.kind) {
    case ValueRule::Kind::SavedAtCfaPlus:
        return load(cfa + where.operand);
    case ValueRule::Kind::RegisterPlus: {
        const std::optional<std::uint64_t> base = value(where.base);
        return base ? std::optional(*base + where.operand) : std::nullopt;
    }
    case ValueRule::Kind::SavedAtExpression: {
        const std::optional<Address> address = evaluate(rule.expressions[where.operand], cfa);
        return address ? load(*address) : std::nullopt;
    }
    case ValueRule::Kind::Expression:
        return evaluate(rule.expressions[where.operand], cfa);
    case ValueRule::Kind::Unknown:
        break;
    }
    return std::nullopt;
}

void FrameState::restorePushed(const FrameRule& rule, Address cfa) {
    for (const auto& [slot, offset] : rule.pushed) {
        // Tables do not record an epilogue's pops. A place below the dump was popped already.
        if (cfa + offset >= stackStart_) {
            set(slot, load(cfa + offset));
        }
    }
}

bool FrameState::isPastDump(const FrameRule& rule) const {
    // A rule that cannot even be worked out wanted a register or a word that was saved out there.
    const std::optional<Address> cfa = apply(rule, rule.cfa, 0);
    return !cfa || (*cfa >= stackStart_ && !apply(rule, rule.returnAddress, *cfa));
}

[[gnu::flatten]] bool FrameState::step(const FrameRule& rule) {
    const std::optional<Address> cfa = apply(rule, rule.cfa, 0);
    const std::optional<Address> target =
        cfa ? apply(rule, rule.returnAddress, *cfa) : std::nullopt;
    const Address stackPointer = values_[architecture_.stackPointer];
    if (!target || (*cfa < stackPointer && rule.kind != FrameRule::Kind::Signal)) {
        return false;
    }
    // Every rule reads the callee's registers, so none is written before all are known.
    std::vector<std::optional<std::uint64_t>> computed(rule.computed.size());
    for (std::size_t index = 0; index < computed.size(); ++index) {
        computed[index] = apply(rule, rule.computed[index].second, *cfa);
    }
    values_[architecture_.stackPointer] = *cfa;
    if (architecture_.link) {
        set(*architecture_.link, std::nullopt);
    }
    restorePushed(rule, *cfa);
    for (std::size_t index = 0; index < computed.size(); ++index) {
        set(rule.computed[index].first, computed[index]);
    }
    const Address previous = values_[architecture_.programCounter];
    set(architecture_.programCounter, *target & architecture_.addressMask);
    return *cfa != stackPointer || previous != values_[architecture_.programCounter];
}

} // namespace perfscope
