#include "core/decoders/pt/pt_packet.h"

#include <algorithm>
#include <array>

namespace perfscope {
namespace {

constexpr std::string_view kPsbPattern =
    "\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82";
constexpr std::uint8_t kExtendedOpcode = 0x02;
constexpr std::uint8_t kMaintenanceOpcode = 0xc3;
constexpr std::byte kMaintenanceMark{0x88};
/// By the top three bits of an IP packet. 0 stands for the invalid forms.
constexpr std::array<std::uint8_t, 8> kIpPacketBytes{1, 3, 5, 7, 7, 0, 9, 0};
constexpr std::uint8_t kSignExtendedForm = 3;

struct PtShape {
    PtKind kind = PtKind::Invalid;
    std::uint8_t size = 0;
};
using PtShapes = std::array<PtShape, 256>;

/// By the first byte, outside a block.
constexpr PtShapes kPlainShapes = [] {
    using enum PtKind;
    PtShapes shapes{};
    for (std::size_t opcode = 0; opcode < shapes.size(); ++opcode) {
        const std::size_t low = opcode & 0x1f;
        const std::uint8_t ipBytes = kIpPacketBytes[opcode >> 5];
        if (opcode % 2 == 0) {
            shapes[opcode] = {Foreign, 1}; // short TNT
        } else if (opcode % 4 == 3) {
            shapes[opcode] = {Cyc, 1};
        } else if (ipBytes != 0 && (low == 0x1d || low == 0x0d || low == 0x11 || low == 0x01)) {
            shapes[opcode] = {low == 0x1d ? Fup : Tip, ipBytes};
        }
    }
    shapes[0x00] = {Pad, 1};
    shapes[0x19] = {Tsc, 8};
    shapes[0x59] = {Mtc, 2};
    shapes[0x99] = {Foreign, 2}; // MODE
    return shapes;
}();

/// By the byte after kExtendedOpcode.
constexpr PtShapes kExtendedShapes = [] {
    using enum PtKind;
    PtShapes shapes{};
    shapes[0x82] = {Psb, kPsbBytes};
    shapes[0x73] = {Tma, 7};
    shapes[0x03] = {Cbr, 4};
    shapes[0xf3] = {Overflow, 2};
    shapes[0x63] = {BlockBegin, 3};
    shapes[0x33] = {BlockEnd, 2};
    shapes[0xb3] = {BlockEndWithIp, 2};
    shapes[0x23] = {Foreign, 2};                 // PSBEND
    shapes[0xa3] = shapes[0x43] = {Foreign, 8};  // long TNT, PIP
    shapes[0xc8] = {Foreign, 7};                 // VMCS
    shapes[0x83] = {Foreign, 2};                 // TraceStop
    shapes[0x12] = shapes[0x92] = {Foreign, 6};  // PTWRITE of 4 bytes
    shapes[0x32] = shapes[0xb2] = {Foreign, 10}; // PTWRITE of 8 bytes
    shapes[0xc2] = {Foreign, 10};                // MWAIT
    shapes[0x13] = {Foreign, 4};                 // CFE
    shapes[0x53] = {Foreign, 11};                // EVD
    shapes[kMaintenanceOpcode] = {Neutral, 11};
    shapes[0x62] = shapes[0xe2] = {Neutral, 2}; // EXSTOP
    shapes[0x22] = {Neutral, 4};                // PWRE
    shapes[0xa2] = {Neutral, 7};                // PWRX
    return shapes;
}();

PtPacket packetOfShape(Bytes bytes, PtShape shape, std::size_t opcodeBytes, std::uint8_t detail) {
    if (shape.kind == PtKind::Invalid || shape.size > bytes.size()) {
        return {shape.kind == PtKind::Invalid ? PtKind::Invalid : PtKind::Incomplete};
    }
    const std::size_t payloadBytes = std::min(shape.size - opcodeBytes, sizeof(std::uint64_t));
    std::array<std::byte, sizeof(std::uint64_t)> padded{};
    const std::byte* payload = bytes.data() + opcodeBytes;
    if (bytes.size() < opcodeBytes + padded.size()) {
        std::copy_n(payload, payloadBytes, padded.begin());
        payload = padded.data();
    }
    const auto word = loadInteger<std::uint64_t>(payload, ByteOrder::little);
    return {shape.kind, shape.size, detail,
            payloadBytes == 0 ? 0 : bitField(word, 0, 8 * payloadBytes)};
}

PtPacket parseCyc(Bytes bytes) {
    constexpr std::uint8_t kLongestCyc = 10;
    const auto first = std::to_integer<std::uint64_t>(bytes[0]);
    PtPacket packet{.kind = PtKind::Cyc, .size = 1, .payload = first >> 3};
    bool continues = (first & 4) != 0;
    for (unsigned shift = 5; continues; shift += 7) {
        if (packet.size == kLongestCyc || packet.size == bytes.size()) {
            return {packet.size == kLongestCyc ? PtKind::Invalid : PtKind::Incomplete};
        }
        const auto next = std::to_integer<std::uint64_t>(bytes[packet.size++]);
        packet.payload |= next >> 1 << shift;
        continues = (next & 1) != 0;
    }
    return packet;
}

PtPacket parseExtended(Bytes bytes) {
    if (bytes.size() < 2) {
        return {PtKind::Incomplete};
    }
    const auto opcode = std::to_integer<std::uint8_t>(bytes[1]);
    const PtPacket packet = packetOfShape(bytes, kExtendedShapes[opcode], 2, 0);
    if ((packet.kind == PtKind::Psb && !asText(bytes).starts_with(kPsbPattern)) ||
        (opcode == kMaintenanceOpcode && packet.size > 0 && bytes[2] != kMaintenanceMark)) {
        return {};
    }
    return packet;
}

} // namespace

PtPacket parsePtPacket(Bytes bytes, unsigned itemBytes) {
    constexpr std::uint8_t kItemMark = 4;
    const auto opcode = std::to_integer<std::uint8_t>(bytes[0]);
    if (itemBytes != 0 && opcode % 8 == kItemMark) {
        return packetOfShape(bytes, {PtKind::BlockItem, static_cast<std::uint8_t>(1 + itemBytes)},
                             1, opcode >> 3);
    }
    if (opcode == kExtendedOpcode) {
        return parseExtended(bytes);
    }
    const PtShape shape = kPlainShapes[opcode];
    return shape.kind == PtKind::Cyc ? parseCyc(bytes)
                                     : packetOfShape(bytes, shape, 1, opcode >> 5);
}

std::optional<std::uint64_t> expandIp(const PtPacket& packet, std::uint64_t lastIp) {
    const unsigned bits = 8 * (packet.size - 1);
    if (bits == 0) {
        return std::nullopt;
    }
    if (packet.detail == kSignExtendedForm) {
        return static_cast<std::int64_t>(packet.payload << (64 - bits)) >> (64 - bits);
    }
    return (lastIp ^ bitField(lastIp, 0, bits)) | packet.payload;
}

std::optional<std::size_t> findPsb(Bytes bytes) {
    const std::size_t found = asText(bytes).find(kPsbPattern);
    return found == std::string_view::npos ? std::nullopt : std::optional(found);
}

} // namespace perfscope
