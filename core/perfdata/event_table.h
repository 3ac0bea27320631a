// The recorded events, and the rules that tie each record to one of them.
#pragma once

#include "core/base/ids.h"
#include "core/perfdata/event_attr.h"
#include "core/perfdata/records.h"

#include <absl/container/flat_hash_map.h>

#include <optional>

namespace perfscope {

class EventTable {
public:
    struct Owner {
        EventId event{};
        /// The place of the id among the event's ids.
        std::uint32_t slot = 0;
    };

    /// Throws Error beyond the limit on events.
    EventId add(const EventAttr& attr, Words ids);
    void setName(EventId event, std::string_view name) { events_[event].name = name; }
    /// Records what an id was opened for. An id that no event lists is ignored.
    void describe(const SampleId& id);

    const IdVector<EventId, EventDescription>& all() const { return events_; }
    const EventDescription& operator[](EventId event) const { return events_[event]; }

    std::optional<Owner> owner(std::uint64_t id) const {
        const std::uint64_t place = id - firstId_;
        return place < nearOwners_.size() && nearOwners_[place] ? nearOwners_[place] : farOwner(id);
    }

    /// `body` is what follows the header. kNoEvent when the id is unknown or cut off; building an
    /// optional would stall for longer than all the rest takes.
    EventId eventOfSample(Bytes body, ByteOrder order) const {
        if (events_.size() == 1) {
            return EventId{0};
        }
        const Words words(body, order);
        if (!sampleIdPosition_ || *sampleIdPosition_ >= words.size()) [[unlikely]] {
            return kNoEvent;
        }
        const std::uint64_t place = words[*sampleIdPosition_] - firstId_;
        return place < nearOwners_.size() && nearOwners_[place] ? nearOwners_[place]->event
                                                                : eventOfRareSample(words);
    }
    /// The event whose layout the trailer of another kernel record has.
    std::optional<EventId> eventOfTrailer(Bytes body, ByteOrder order) const;

private:
    std::optional<Owner> farOwner(std::uint64_t id) const;
    std::optional<EventId> eventOfId(std::uint64_t id) const;
    EventId eventOfRareSample(Words words) const;

    IdVector<EventId, EventDescription> events_;
    /// The kernel counts ids up, so most lie soon after the first and need no hashing.
    std::uint64_t firstId_ = 0;
    std::vector<std::optional<Owner>> nearOwners_;
    absl::flat_hash_map<std::uint64_t, Owner> farOwners_;
    /// In words: from the start of a sample, and from the end of other records (1 is the last).
    std::optional<std::size_t> sampleIdPosition_;
    std::optional<std::size_t> trailerIdPosition_;
    /// The one whose totals may come without an id; see parseSample.
    std::optional<EventId> offCpuEvent_;
};

} // namespace perfscope
