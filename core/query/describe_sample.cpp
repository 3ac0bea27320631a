#include "core/base/text.h"
#include "core/query/describe.h"
#include "core/store/payloads.h"
#include "core/store/register_details.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace perfscope {
namespace {

constexpr std::array<std::string_view, 6> kModeNames{"unknown",    "kernel",       "user",
                                                     "hypervisor", "guest kernel", "guest user"};

/// The title of the section for a field, or empty for one that has a better place.
std::string_view sectionOfField(std::string_view name) {
    if (name == "stack" || name == "callchain" || name == "thread") {
        return {};
    }
    constexpr auto kFamilyTitles = std::to_array<std::pair<std::string_view, std::string_view>>(
        {{"trace", "Tracepoint"}, {"mem.", "Memory access"}, {"dtl.", "Dispatch"}, {"ibs.", ""}});
    for (const auto& [prefix, title] : kFamilyTitles) {
        if (name.starts_with(prefix)) {
            return title;
        }
    }
    return "Sample";
}

std::vector<DetailSection> describeFields(const Profile& profile, SampleIndex sample) {
    const Trace& trace = *profile.trace;
    std::vector<DetailSection> sections;
    for (const Field& field : trace.fields.all()) {
        const std::string_view title = sectionOfField(field.name);
        const FieldValue value = title.empty() ? std::nullopt : field.valueOf(profile, sample);
        if (!value) {
            continue;
        }
        auto section = std::ranges::find(sections, title, &DetailSection::title);
        if (section == sections.end()) {
            section = sections.insert(section, {std::string(title)});
        }
        section->rows.push_back({field.name,
                                 field.name == "period"
                                     ? formatQuantity(*value, trace.eventOf(sample).periodUnit)
                                     : field.display(profile, sample, *value),
                                 field.description});
    }
    return sections;
}

DetailSection describeCounters(const Trace& trace, const CounterRead& counters) {
    DetailSection section{"Counters read with the sample"};
    for (std::size_t index = 0; index < counters.count; ++index) {
        const CounterValue counter = counters[index];
        const auto owner = counter.id ? trace.recordedEvents.owner(*counter.id) : std::nullopt;
        section.rows.push_back(
            {owner ? trace.events[owner->event].name : fmt::format("counter {}", index),
             formatCount(counter.value),
             counter.lost > 0 ? formatCount(*counter.lost, "sample") + " lost"
                              : "The count since it was enabled"});
    }
    if (counters.timeEnabled) {
        section.rows.push_back({"enabled", formatDuration(*counters.timeEnabled)});
    }
    if (counters.timeRunning) {
        section.rows.push_back({"running", formatDuration(*counters.timeRunning)});
    }
    return section;
}

DetailSection describeRecord(const SampleRecord& record) {
    constexpr std::size_t kShownRawBytes = 64;
    const Sample& sample = record.sample;
    DetailSection section{
        "Record",
        {{"mode", std::string(kModeNames[indexOf(sample.mode)]), "What the CPU was running"},
         {"size", formatBytes(record.bytes.size())}}};
    if (sample.exactIp) {
        section.rows.push_back(
            {"exact ip", "yes", "The ip is the instruction that caused the event"});
    }
    if (sample.has(SampleBit::Raw)) {
        const std::string shown(asText(sample.raw).substr(0, kShownRawBytes));
        section.rows.push_back(
            {"raw payload", formatBytes(sample.raw.size()),
             absl::BytesToHexString(shown) + (shown.size() < sample.raw.size() ? "…" : "")});
    }
    if (sample.has(SampleBit::StackUser)) {
        section.rows.push_back({"stack dump", formatBytes(sample.userStack.size())});
    }
    if (sample.has(SampleBit::Aux)) {
        section.rows.push_back({"AUX snapshot", formatBytes(sample.aux.size()), "Not decoded"});
    }
    return section;
}

} // namespace

DetailSection describeStack(const Profile& profile, StackId stack) {
    const Trace& trace = *profile.trace;
    const Names& names = *profile.names;
    DetailSection section{"Stack"};
    for (const FrameId id : trace.stacks[stack]) {
        const Frame& frame = trace.stacks.frames[id];
        std::string place;
        if (!names.lineOf.empty() && names.lineOf[id].line != 0) {
            place = fmt::format("{}:{}, ", baseName(names.sourceFiles[names.lineOf[id].file]),
                                names.lineOf[id].line);
        }
        const auto addRow = [&](FunctionId function, const std::string& explanation) {
            section.rows.push_back({std::to_string(section.rows.size()),
                                    shownName(trace, names.functions[function]),
                                    std::exchange(place, "") + explanation});
        };
        for (const FunctionId inlined : names.inlinedAt(id)) {
            addRow(inlined, "inlined");
        }
        if (frame.kind == FrameKind::CutShort) {
            addRow(names.functionOf[id], frame.address == indexOf(CutCause::StrayWord)
                                             ? "The frame pointer led to no caller"
                                             : "The outer frames could not be unwound");
        } else if (frame.mapping == kNoMapping) {
            addRow(names.functionOf[id],
                   fmt::format("{:#x}, outside every mapping", frame.address));
        } else {
            const Binary& binary =
                trace.spaces.binaries[trace.spaces.mappings[frame.mapping].binary];
            addRow(names.functionOf[id],
                   fmt::format("{} at {:#x}", baseName(binary.path), frame.address));
        }
    }
    return section;
}

std::vector<DetailSection> describeSample(const Profile& profile, SampleIndex sample) {
    const Trace& trace = *profile.trace;
    std::vector<DetailSection> sections = describeFields(profile, sample);
    if (trace.samples.stack[sample] != kEmptyStack) {
        sections.push_back(describeStack(profile, trace.samples.stack[sample]));
    }
    for (const SampleDescriber& describer : trace.describers) {
        describer(profile, sample, sections);
    }
    if (const std::optional<SampleRecord> record = readSampleRecord(trace, sample)) {
        if (record->sample.has(SampleBit::Read)) {
            sections.push_back(describeCounters(trace, record->sample.counters));
        }
        describeRegistersAndBranches(profile, sample, record->sample, sections);
        sections.push_back(describeRecord(*record));
    }
    return sections;
}

} // namespace perfscope
