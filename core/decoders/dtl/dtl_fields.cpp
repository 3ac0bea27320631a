#include "core/decoders/dtl/dtl_fields.h"

namespace perfscope {

namespace {

class DispatchFieldAdder {
public:
    DispatchFieldAdder(Trace& trace, const DispatchLog& log) : trace_(trace), log_(log) {}

    /// `read` is a function of a sample of the log's event.
    template <typename Read>
    void addOfSample(Field field, Read read) {
        field.events = {log_.event};
        field.read = eachRow(
            [event = log_.event, read](const Profile& profile, SampleIndex sample) -> FieldValue {
                return profile.trace->samples.event[sample] == event ? read(*profile.trace, sample)
                                                                     : FieldValue();
            });
        trace_.fields.add(std::move(field));
    }

    /// `read` is a function, or a member, of a DispatchEntry.
    template <typename Read>
    void add(Field field, Read read) {
        field.events = {log_.event};
        // Samples in time order leap between the logs of all vCPUs, so each entry is a cache miss.
        field.read = [&log = log_, read](const Reading& reading, RowSet::Block samples,
                                         std::span<FieldValue> values) {
            constexpr std::size_t kAhead = 16;
            const Trace& trace = *reading.trace;
            std::vector<const DispatchEntry*> entries(samples.size() + kAhead);
            std::ranges::transform(samples, entries.begin(), [&](SampleIndex sample) {
                return trace.samples.event[sample] == log.event ? &log.entryOf(trace, sample)
                                                                : nullptr;
            });
            for (std::size_t index = 0; index < samples.size(); ++index) {
                __builtin_prefetch(entries[index + kAhead]);
                values[index] = entries[index] != nullptr
                                    ? FieldValue(std::invoke(read, *entries[index]))
                                    : std::nullopt;
            }
        };
        trace_.fields.add(std::move(field));
    }

    void addReason(ReasonKind kind, std::string description) {
        add({.name = std::string(reasonField(kind)),
             .description = std::move(description),
             .type = FieldType::Text,
             .appendText =
                 [kind](const Profile&, std::uint64_t code, std::string& out) {
                     out += reasonName(kind, static_cast<ReasonCode>(code));
                 }},
            [kind](const DispatchEntry& entry) { return entry.reason(kind); });
    }

    template <typename Ticks>
    void addDuration(const std::string& name, const std::string& description, Ticks ticks) {
        add({.name = name, .description = description, .unit = Unit::Nanoseconds},
            [clock = log_.clock, ticks](const DispatchEntry& entry) {
                return clock ? FieldValue(clock->duration(std::invoke(ticks, entry)))
                             : std::nullopt;
            });
    }

    void addInterval(const DispatchInterval& interval) {
        const std::string meaning(interval.meaning);
        add({.name = std::string(interval.ticksField),
             .description = "Timebase ticks " + meaning,
             .unit = Unit::Ticks},
            interval.ticks);
        addDuration(std::string(interval.durationField), "Time " + meaning, interval.ticks);
    }

    void addAddress(std::string name, std::string description,
                    std::uint64_t DispatchEntry::* member) {
        add({.name = std::move(name),
             .description = std::move(description),
             .type = FieldType::Hex},
            member);
    }

private:
    Trace& trace_;
    const DispatchLog& log_;
};

DetailSection describeAbsence(const DispatchEntry& entry) {
    const auto row = [&](std::string name, ReasonKind kind) {
        return DetailRow{std::move(name), reasonName(kind, entry.reason(kind)),
                         std::string(reasonMeaning(kind, entry.reason(kind)))};
    };
    DetailSection section{
        "Hypervisor",
        {row("Stopped by", ReasonKind::Preempt), row("Resumed by", ReasonKind::Dispatch)}};
    if (entry.followsLoss) {
        section.rows.push_back({"Before it", "entries probably lost",
                                "The hypervisor's buffer or the AUX ring was full."});
    }
    return section;
}

} // namespace

SpanSource dispatchSpans(const DispatchLog& log) {
    enum Name : std::uint16_t { Ceded, Waiting, Steal };
    SpanSource source{.kind = "dispatch", .names = {"Ceded", "Waiting", "Steal"}, .isOfCpus = true};
    for (const VcpuLog& vcpu : log.cpus) {
        source.trackSizes.push_back(2 * vcpu.entries.size());
    }
    source.fill = eachSpan([&log](Span& span) {
        const std::size_t position = span.position / 2;
        const bool isSteal = span.position % 2 == 1;
        span.cpu = static_cast<CpuNumber>(span.track);
        const DispatchEntry& entry = log.cpus[span.cpu].entries[position];
        const TimeRange steal = log.stealOf(entry);
        span.begin = isSteal ? steal.begin : entry.time;
        span.length = isSteal ? steal.duration() : steal.begin - entry.time;
        span.task = log.taskOf(span.cpu, position);
        span.sample = log.sampleOf(span.cpu, position).value_or(kNoSample);
        span.name = isSteal ? Steal : (entry.preemptReason == kCedeReason ? Ceded : Waiting);
        span.use = isSteal ? TimeUse::Stolen : TimeUse::Unknown;
        span.ownsSample = isSteal;
        span.isRow = entry.time != kNoTime && (isSteal || span.length > 0);
    });
    return source;
}

void addDispatchFields(Trace& trace, const DispatchLog& log) {
    DispatchFieldAdder fields(trace, log);
    fields.addReason(ReasonKind::Preempt, "Why the vCPU stopped");
    fields.addReason(ReasonKind::Dispatch, "Why the vCPU ran again");
    fields.addDuration("dtl.steal_ns", "Time for which the vCPU could have run: ready plus queued",
                       &DispatchEntry::stolenTicks);
    for (const DispatchInterval& interval : kDispatchIntervals) {
        fields.addInterval(interval);
    }
    fields.add({.name = "dtl.timebase", .description = "The timebase when the vCPU stopped"},
               [](const DispatchEntry& entry) { return TimebaseTicks{entry.timebase}; });
    fields.add({.name = "dtl.processor_id",
                .description = "The physical processor thread on which the vCPU resumed"},
               &DispatchEntry::processor);
    fields.addOfSample(
        {.name = "dtl.moved",
         .description = "1 if the vCPU resumed on another processor than at its last entry"},
        [&log](const Trace& loaded, SampleIndex sample) {
            const VcpuLog& vcpu = log.cpus[loaded.samples.cpu[sample]];
            return FieldValue(vcpu.changedProcessor(loaded.samples.row[sample] - vcpu.firstRow));
        });
    fields.addAddress("dtl.fault_addr", "The faulting page; valid only after a page fault",
                      &DispatchEntry::faultAddress);
    fields.addAddress("dtl.srr0", "The instruction address at which the vCPU stopped",
                      &DispatchEntry::srr0);
    fields.addAddress("dtl.srr1", "The machine state register then; 0x4000 is set in user mode",
                      &DispatchEntry::srr1);

    trace.describers.emplace_back(
        [&log](const Profile& profile, SampleIndex sample, std::vector<DetailSection>& sections) {
            if (profile.trace->samples.event[sample] == log.event) {
                sections.push_back(describeAbsence(log.entryOf(*profile.trace, sample)));
            }
        });
}

} // namespace perfscope
