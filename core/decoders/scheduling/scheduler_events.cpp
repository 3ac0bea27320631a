#include "core/decoders/scheduling/scheduler_events.h"

#include "core/store/payloads.h"
#include "core/symbols/layout.h"

#include <algorithm>

namespace perfscope {
namespace {

constexpr std::uint64_t kContextSwitchesConfig = 3;

SchedulerRole roleWithoutPayload(const Event& event) {
    if (event.rowCount == 0 || !event.carries(SampleBit::Time) || !event.carries(SampleBit::Tid)) {
        return SchedulerRole::None;
    }
    if (event.attr.type != kSoftwareEvent) {
        return SchedulerRole::Witness;
    }
    switch (event.attr.config) {
    case kContextSwitchesConfig:
        return SchedulerRole::SwitchCounter;
    case kBpfOutputConfig:
        return SchedulerRole::None;
    default:
        return SchedulerRole::Witness;
    }
}

/// Every tracepoint's payload has common_flags in its third byte.
SpanDoubts originOfWakeup(Bytes payload) {
    constexpr std::size_t kFlagsOffset = 2;
    constexpr std::byte kHardInterrupt{0x08};
    constexpr std::byte kSoftInterrupt{0x10};
    const std::byte flags = payload.size() > kFlagsOffset ? payload[kFlagsOffset] : std::byte{};
    return {.wokenByInterrupt = (flags & (kHardInterrupt | kSoftInterrupt)) != std::byte{},
            .wokenByHardInterrupt = (flags & kHardInterrupt) != std::byte{}};
}

std::int32_t tidIn(const TracepointField& field, Bytes payload) {
    return std::max(kNoTid, static_cast<std::int32_t>(field.integer(payload).value_or(kNoTid)));
}

/// Writing only once keeps the flag's cache line shared among the decoding threads.
void raiseOnce(std::atomic<bool>& flag) {
    if (!flag) {
        flag = true;
    }
}

} // namespace

SchedulerEvents::SchedulerEvents(const Trace& trace)
    : layouts_(trace.events.size()), rows_(trace.events.size()) {
    for (const Event& event : trace.events) {
        roles_.add(roleWithoutPayload(event));
    }
    if (const auto* formats = trace.decoded.tracepoints.get()) {
        for (const auto& [id, format] : formats->byEvent) {
            if (roles_[id] != SchedulerRole::None && trace.events[id].carries(SampleBit::Raw)) {
                adoptTracepoint(id, trace.events[id], format);
            }
        }
    }
}

void SchedulerEvents::adoptTracepoint(EventId id, const Event& event,
                                      const TracepointFormat& format) {
    Layout layout;
    if (format.name == "sched:sched_switch") {
        layout = {format.field("prev_pid"), format.field("prev_comm"), format.field("prev_state"),
                  format.field("next_pid"), format.field("next_comm")};
        if (switchEvent_ || layout.previous == nullptr || layout.state == nullptr ||
            layout.next == nullptr) {
            roles_[id] = SchedulerRole::None;
            return;
        }
        roles_[id] = SchedulerRole::Switch;
        switchEvent_ = id;
        switchPeriod_ = event.attr.defaultPeriod();
        states_.emplace(format.printFormat);
    } else if (isWakeupTracepoint(format.name)) {
        layout.next = format.field("pid");
        layout.nextName = format.field("comm");
        roles_[id] = layout.next != nullptr ? SchedulerRole::Wakeup : SchedulerRole::Witness;
    }
    if (layout.next != nullptr) {
        layouts_[id] = layout;
        rows_[id].resize(event.rowCount);
    }
}

bool SchedulerEvents::has(SchedulerRole role) const {
    return std::ranges::contains(roles_, role);
}

void SchedulerEvents::readPayload(EventId event, EventRow row, const Sample& sample) {
    const Layout& layout = layouts_[event];
    SchedulerRow& read = rows_[event][row];
    if (layout.previous == nullptr) {
        read.next = tidIn(*layout.next, sample.raw);
        read.origin = originOfWakeup(sample.raw);
        return;
    }
    const std::optional<std::uint64_t> state = layout.state->integer(sample.raw);
    read.previous = tidIn(*layout.previous, sample.raw);
    if (!state || read.previous == kNoTid) {
        return;
    }
    read.state = states_->stateOf(*state);
    read.next = tidIn(*layout.next, sample.raw);
    if ((sample.has(SampleBit::Period) ? sample.period : switchPeriod_) > 1) {
        raiseOnce(skipsSwitches_);
    }
    // A thread that calls exec takes over its leader's id, so those two may differ for a moment.
    if (sample.tid > 0 && sample.tid != read.previous && sample.pid != read.previous) {
        raiseOnce(isInPidNamespace_);
    }
}

void SchedulerEvents::finishReading(Notices& notices) {
    if (skipsSwitches_) {
        notices.add(
            Severity::Warning,
            std::string("sched:sched_switch was sampled, so its samples skip switches and give no "
                        "thread states. ") +
                kAdviceOnSampledTracepoints);
        roles_[*switchEvent_] = SchedulerRole::None;
        switchEvent_.reset();
    }
}

std::string SchedulerEvents::nameIn(const Trace& trace, SampleIndex sample,
                                    std::int32_t kernelTid) const {
    const EventId event = trace.samples.event[sample];
    const Layout& layout = layouts_[event];
    const TracepointField* name = row(event, trace.samples.row[sample]).next == kernelTid
                                      ? layout.nextName
                                      : layout.previousName;
    const std::optional<SampleRecord> record = readSampleRecord(trace, sample);
    return std::string(name != nullptr && record ? name->text(record->sample.raw).value_or("")
                                                 : "");
}

} // namespace perfscope
