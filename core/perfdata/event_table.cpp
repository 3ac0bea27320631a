#include "core/perfdata/event_table.h"

#include "core/base/units.h"
#include "core/perfdata/limits.h"

#include <algorithm>
#include <initializer_list>

namespace perfscope {
namespace {

constexpr std::uint64_t kMostNearIds = 1 << 18;

std::size_t countSampled(const EventAttr& attr, std::initializer_list<SampleBit> bits) {
    return static_cast<std::size_t>(
        std::ranges::count_if(bits, [&](SampleBit bit) { return attr.samples(bit); }));
}

} // namespace

EventId EventTable::add(const EventAttr& attr, Words ids) {
    using enum SampleBit;
    if (events_.size() == kMostEvents) {
        throw Error("it has more than the limit of " + formatCount(kMostEvents, "event") + ".");
    }
    if (events_.empty() && attr.samples(Identifier)) {
        sampleIdPosition_ = 0;
        trailerIdPosition_ = 1;
    } else if (events_.empty() && attr.samples(Id)) {
        sampleIdPosition_ = countSampled(attr, {Ip, Tid, Time, Addr});
        trailerIdPosition_ = 1 + countSampled(attr, {StreamId, Cpu});
    }
    const EventId event = events_.add({.attr = attr, .name = defaultEventName(attr)});
    if (attr.isBpfOutput() && attr.samples(Raw) && attr.samples(Time)) {
        offCpuEvent_ = event;
    }
    for (std::uint32_t slot = 0; slot < ids.size(); ++slot) {
        events_[event].ids.push_back({.id = ids[slot]});
        if (owner(ids[slot])) {
            continue;
        }
        firstId_ = nearOwners_.empty() ? ids[slot] : firstId_;
        if (const std::uint64_t place = ids[slot] - firstId_; place < kMostNearIds) {
            nearOwners_.resize(std::max<std::size_t>(nearOwners_.size(), place + 1));
            nearOwners_[place] = {event, slot};
        } else {
            farOwners_[ids[slot]] = {event, slot};
        }
    }
    return event;
}

std::optional<EventTable::Owner> EventTable::farOwner(std::uint64_t id) const {
    const auto found = farOwners_.find(id);
    return found == farOwners_.end() ? std::nullopt : std::optional(found->second);
}

void EventTable::describe(const SampleId& id) {
    if (const std::optional<Owner> found = owner(id.id)) {
        events_[found->event].ids[found->slot] = id;
    }
}

std::optional<EventId> EventTable::eventOfId(std::uint64_t id) const {
    if (const std::optional<Owner> found = owner(id)) {
        return found->event;
    }
    // Records that perf synthesizes have the id 0.
    return id == 0 ? std::optional(EventId{0}) : std::nullopt;
}

EventId EventTable::eventOfRareSample(Words words) const {
    const std::uint64_t id = words[*sampleIdPosition_];
    if (id == 0 && offCpuEvent_ && events_.front().attr.samples(SampleBit::Time) &&
        *sampleIdPosition_ > 0 &&
        words[countSampled(events_.front().attr, {SampleBit::Ip, SampleBit::Tid})] >=
            kFirstOffCpuTotalTime) {
        return *offCpuEvent_;
    }
    return eventOfId(id).value_or(kNoEvent);
}

std::optional<EventId> EventTable::eventOfTrailer(Bytes body, ByteOrder order) const {
    if (events_.empty()) {
        return std::nullopt;
    }
    if (events_.size() == 1 || !trailerIdPosition_ ||
        !events_.front().attr.flags.has(AttrFlag::SampleIdAll)) {
        return EventId{0};
    }
    const std::size_t fromEnd = *trailerIdPosition_ * sizeof(std::uint64_t);
    if (fromEnd > body.size()) {
        return std::nullopt;
    }
    return eventOfId(ByteCursor(body.last(fromEnd), order).u64());
}

} // namespace perfscope
