// The packets of Intel PT, as far as PEBS records and their times need them told apart.
#pragma once

#include "core/perfdata/byte_cursor.h"

#include <optional>

namespace perfscope {

enum class PtKind : std::uint8_t {
    Invalid,
    /// The bytes end inside it.
    Incomplete,
    Pad,
    Psb,
    Tsc,
    Tma,
    Mtc,
    Cyc,
    Cbr,
    Overflow,
    BlockBegin,
    BlockItem,
    BlockEnd,
    /// A BlockEnd that announces a FUP.
    BlockEndWithIp,
    Fup,
    /// TIP, TIP.PGE and TIP.PGD.
    Tip,
    /// Any other packet that cannot be part of a block.
    Foreign,
    /// Any other packet that can.
    Neutral,
};

struct PtPacket {
    PtKind kind = PtKind::Invalid;
    std::uint8_t size = 0;
    /// A block item's id, or the form of an IP.
    std::uint8_t detail = 0;
    /// The bytes after the opcode, or a CYC's count.
    std::uint64_t payload = 0;
};

inline constexpr std::size_t kPsbBytes = 16;

/// `bytes` is not empty. `itemBytes` is the size of the open block's items, or 0 outside a block,
/// where the same bytes mean something else.
PtPacket parsePtPacket(Bytes bytes, unsigned itemBytes);

/// The IP that a FUP or TIP stands for; absent when it is suppressed.
std::optional<std::uint64_t> expandIp(const PtPacket& packet, std::uint64_t lastIp);

/// The offset of the first synchronisation point.
std::optional<std::size_t> findPsb(Bytes bytes);

} // namespace perfscope
