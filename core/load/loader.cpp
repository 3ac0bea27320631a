#include "core/load/loader.h"

#include "core/load/gaps.h"
#include "core/load/host_assumptions.h"
#include "core/load/sample_decoding.h"
#include "core/load/side_band.h"
#include "core/load/standard_fields.h"
#include "core/symbols/symbolizer.h"

#include <fmt/format.h>

#include <algorithm>

namespace perfscope {
namespace {

using Decoders = std::vector<std::unique_ptr<Decoder>>;

/// The symbolizer refers to the trace, so it keeps the trace alive.
std::shared_ptr<Symbolizer> makeSymbolizer(const std::shared_ptr<const Trace>& trace,
                                           const SymbolOptions& options) {
    return {new Symbolizer(*trace, options), [trace](const Symbolizer* owned) { delete owned; }};
}

Decoders makeDecoders(DecodeContext& context) {
    Decoders decoders;
    for (const DecoderType& type : Registration<DecoderType>::all()) {
        if (std::unique_ptr<Decoder> decoder = type.make(context)) {
            decoders.push_back(std::move(decoder));
        }
    }
    return decoders;
}

void summarizeSamples(Trace& trace) {
    for (const EventId event : trace.samples.event) {
        ++trace.events[event].sampleCount;
    }
    const SampleIndex timed = trace.samples.lowerBound(kNoTime);
    if (timed > 0) {
        const TimeRange sampled{trace.samples.time.front(), trace.samples.time[timed - 1] + 1};
        trace.span = trace.span.duration() == 0
                         ? sampled
                         : TimeRange{std::min(trace.span.begin, sampled.begin),
                                     std::max(trace.span.end, sampled.end)};
    }
}

void noteWhatIsMissing(const Recording& recording, const Decoders& decoders, Trace& trace) {
    if (!recording.aux.buffers.empty() && std::ranges::none_of(decoders, &Decoder::readsAuxData)) {
        trace.notices.add(
            Severity::Warning,
            fmt::format("The hardware trace in {} (AUX type {}) was not decoded.",
                        formatCount(recording.aux.buffers.size(), "buffer"), recording.aux.kind));
    }
    // Context switches alone still give a timeline.
    if (trace.samples.size() == 0 && trace.span.duration() == 0) {
        trace.notices.add(Severity::Warning,
                          "The recording has no samples. Record for longer, at a higher rate "
                          "(perf record -F), or with an event that the program causes.");
    }
}

} // namespace

Profile LoadedTrace::named(NameDepth depth, Progress& progress) const {
    return {trace, symbolizer->resolve(depth, progress)};
}

LoadedTrace LoadedTrace::withSymbols(const SymbolOptions& options) const {
    return {trace, makeSymbolizer(trace, options)};
}

LoadedTrace loadTrace(const std::filesystem::path& path, const LoadOptions& options,
                      Progress& progress) {
    const auto trace = std::make_shared<Trace>();
    const Recording recording = readRecording(path, trace->notices, progress);
    trace->file = recording.file;
    trace->host = recording.host;
    trace->records = recording.records;
    trace->recordedEvents = recording.events;
    trace->hasTime = recording.hasTime;
    addRecordedEvents(recording, *trace);

    TaskHistory tasks(trace->tasks);
    SampleWriter samples(*trace, tasks);
    DecodeContext context{recording, *trace, tasks, samples, progress};
    replaySideBand(context);
    assumeHostFacts(*trace, options.recordedHere);
    const std::shared_ptr<Symbolizer> symbolizer = makeSymbolizer(trace, options.symbols);
    symbolizer->addJitCode(*trace, tasks, recording);
    trace->spaces.seal();
    samples.unwindWith([&] { return symbolizer->makeUnwinder(); });

    const Decoders decoders = makeDecoders(context);
    decodeSamples(context, decoders);
    std::ranges::for_each(decoders, &Decoder::synthesize);
    progress.beginStage("Sorting by time");
    samples.sort(progress.stopToken());

    progress.beginStage("Analysing");
    summarizeSamples(*trace);
    findGaps(context);
    addStandardFields(*trace);
    std::ranges::for_each(decoders, &Decoder::analyze);
    samples.publishStacks();
    tasks.finish();
    noteWhatIsMissing(recording, decoders, *trace);
    return {trace, symbolizer};
}

} // namespace perfscope
