// How to get from a frame to its caller at one code address, and the machine that does it.
#pragma once

#include "core/perfdata/byte_cursor.h"
#include "core/symbols/unwind/architecture.h"

#include <array>
#include <compare>
#include <vector>

namespace perfscope {

/// One step of a DWARF expression, with its operands decoded.
struct DwarfOperation {
    std::uint8_t code = 0;
    std::uint64_t first = 0;
    std::uint64_t second = 0;

    auto operator<=>(const DwarfOperation&) const = default;
};
using DwarfExpression = std::vector<DwarfOperation>;

/// Where a value of the caller is. The CFA is the stack pointer at the call.
struct ValueRule {
    enum class Kind : std::uint8_t {
        Unknown,
        SavedAtCfaPlus,
        RegisterPlus,
        SavedAtExpression,
        Expression
    };

    Kind kind = Kind::Unknown;
    RegisterSlot base = 0;
    /// The offset, or the position in FrameRule::expressions.
    std::int32_t operand = 0;

    auto operator<=>(const ValueRule&) const = default;
};

struct FrameRule {
    enum class Kind : std::uint8_t {
        /// The code is unknown, so the stack is cut short here.
        Missing,
        Call,
        /// No table describes the code, and the rule is what the ABI makes likely.
        Assumed,
        /// The kernel made the frame; the "return address" is the interrupted instruction.
        Signal,
        Root,
    };

    Kind kind = Kind::Missing;
    ValueRule cfa;
    ValueRule returnAddress;
    /// The registers that lie at an offset from the CFA, as nearly all do, and those that take
    /// more to find. The rest keep their values.
    std::vector<std::pair<RegisterSlot, std::int32_t>> pushed;
    std::vector<std::pair<RegisterSlot, ValueRule>> computed;
    std::vector<DwarfExpression> expressions;

    auto operator<=>(const FrameRule&) const = default;
};

/// The registers of one frame, and the dump of the stack.
class FrameState {
public:
    FrameState(const UnwindArchitecture& architecture, Bytes stack, ByteOrder order)
        : architecture_(architecture), stack_(stack), order_(order) {}

    /// The dump starts at the stack pointer that is set here.
    void setInitial(RegisterSlot slot, std::uint64_t value);
    std::optional<std::uint64_t> value(RegisterSlot slot) const {
        return (known_ >> slot & 1) != 0 ? std::optional(values_[slot]) : std::nullopt;
    }

    /// Becomes the caller's frame. False when the dump or the registers do not hold it.
    bool step(const FrameRule& rule);
    /// Whether the step failed because the dump ends too soon.
    bool isPastDump(const FrameRule& rule) const;

private:
    void set(RegisterSlot slot, std::optional<std::uint64_t> value);
    std::optional<std::uint64_t> load(Address address) const;
    void restorePushed(const FrameRule& rule, Address cfa);
    std::optional<std::uint64_t> apply(const FrameRule& rule, ValueRule where, Address cfa) const;
    std::optional<std::uint64_t> evaluate(const DwarfExpression& expression, Address cfa) const;
    /// The result of an operation that takes nothing from the expression's stack.
    std::optional<std::uint64_t> operandOf(const DwarfOperation& operation, Address cfa) const;

    const UnwindArchitecture& architecture_;
    Bytes stack_;
    ByteOrder order_;
    Address stackStart_ = 0;
    std::uint64_t known_ = 0;
    std::array<std::uint64_t, kRegisterSlotCount> values_{};
};

} // namespace perfscope
