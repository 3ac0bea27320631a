#include "core/decoders/pt/pebs_stream.h"

#include <algorithm>
#include <utility>

namespace perfscope {

void PtLosses::add(const PtLosses& other) {
    overflows += other.overflows;
    cutRecords += other.cutRecords;
    corruptStretches += other.corruptStretches;
    corruptBytes += other.corruptBytes;
}

PebsStreamParser::PebsStreamParser(const PtClockRates& rates, Visitor visit, bool startsAtPacket)
    : clock_(rates), visit_(std::move(visit)), isSynchronised_(startsAtPacket) {}

void PebsStreamParser::feed(Bytes bytes, std::uint64_t reference) {
    clock_.setReference(reference);
    window_.append_range(bytes);
    const std::size_t parsed = parse(window_, parsed_);
    parsed_ = std::min(parsed, kPsbBytes - 1);
    window_.erase(window_.begin(), window_.begin() + (parsed - parsed_));
    position_ += parsed - parsed_;
}

void PebsStreamParser::interrupt() {
    abandonRecord();
    losses_.corruptBytes += std::exchange(isCorrupt_, false) ? window_.size() - parsed_ : 0;
    position_ += window_.size();
    window_.clear();
    parsed_ = 0;
    isSynchronised_ = false;
    clock_.forget();
}

std::size_t PebsStreamParser::parse(Bytes bytes, std::size_t offset) {
    while (true) {
        if (!isSynchronised_) {
            const std::optional<std::size_t> found = findPsb(bytes.subspan(offset));
            const std::size_t left = bytes.size() - offset;
            const std::size_t skipped = found.value_or(left - std::min(left, kPsbBytes - 1));
            losses_.corruptBytes += isCorrupt_ ? skipped : 0;
            offset += skipped;
            if (!found) {
                return offset;
            }
            isSynchronised_ = true;
            isCorrupt_ = false;
        }
        offset = parsePackets(bytes, offset);
        if (isSynchronised_) {
            return offset;
        }
    }
}

std::size_t PebsStreamParser::parsePackets(Bytes bytes, std::size_t offset) {
    while (offset < bytes.size()) {
        if (bytes[offset] == std::byte{0}) {
            ++offset;
            continue;
        }
        const PtPacket packet = parsePtPacket(bytes.subspan(offset), itemBytes_);
        if (packet.kind == PtKind::Incomplete) {
            break;
        }
        if (packet.kind == PtKind::Invalid) {
            itemBytes_ = 0;
            abandonRecord();
            clock_.forget();
            isSynchronised_ = false;
            isCorrupt_ = true;
            ++losses_.corruptStretches;
            // What passed for a packet may have swallowed the start of the next PSB.
            const std::size_t afterLastPsb = lastPsb_ < position_ ? 0 : lastPsb_ - position_ + 1;
            return std::max(afterLastPsb, offset - std::min(offset, kPsbBytes - 1));
        }
        take(packet, position_ + offset);
        offset += packet.size;
    }
    return offset;
}

void PebsStreamParser::take(const PtPacket& packet, std::uint64_t position) {
    const bool followsCyc = std::exchange(followsCyc_, packet.kind == PtKind::Cyc);
    switch (packet.kind) {
    case PtKind::BlockItem:
        record_.set(blockType_, packet.detail, packet.payload, itemBytes_ == sizeof(std::uint32_t));
        break;
    case PtKind::Tsc:
    case PtKind::Tma:
    case PtKind::Mtc:
    case PtKind::Cyc:
    case PtKind::Cbr:
        clock_.advance(packet, followsCyc);
        break;
    case PtKind::BlockBegin:
        beginBlock(packet, position);
        break;
    case PtKind::BlockEnd:
    case PtKind::BlockEndWithIp:
        if (std::exchange(itemBytes_, 0) != 0) {
            context_.size = position + packet.size - context_.position;
            context_.clock = clock_.now();
            awaitsFup_ = true;
        }
        if (packet.kind == PtKind::BlockEnd) {
            deliver();
        }
        break;
    case PtKind::Fup:
        lastIp_ = expandIp(packet, lastIp_).value_or(lastIp_);
        deliver();
        break;
    case PtKind::Tip:
        abandonRecord();
        lastIp_ = expandIp(packet, lastIp_).value_or(lastIp_);
        break;
    case PtKind::Psb:
        abandonRecord();
        lastPsb_ = position;
        lastIp_ = 0;
        break;
    case PtKind::Overflow:
        ++losses_.overflows;
        itemBytes_ = 0;
        abandonRecord();
        break;
    case PtKind::Foreign:
        abandonRecord();
        break;
    default:
        break;
    }
}

void PebsStreamParser::beginBlock(const PtPacket& packet, std::uint64_t position) {
    if (itemBytes_ == 0) {
        abandonRecord();
        record_.clear();
        context_.position = position;
    }
    blockType_ = bitField(packet.payload, 0, 5);
    itemBytes_ =
        bitField(packet.payload, 7, 1) != 0 ? sizeof(std::uint32_t) : sizeof(std::uint64_t);
}

// A record whose FUP never came is still whole, if it has an address of its own.
void PebsStreamParser::abandonRecord() {
    if (awaitsFup_ && record_.ip()) {
        deliver();
    }
    losses_.cutRecords += itemBytes_ != 0 || awaitsFup_ ? 1 : 0;
    itemBytes_ = 0;
    awaitsFup_ = false;
}

void PebsStreamParser::deliver() {
    if (std::exchange(awaitsFup_, false)) {
        context_.lastIp = lastIp_;
        visit_(record_, context_);
    }
}

} // namespace perfscope
