#include "core/load/loader.h"

#include "core/base/registry.h"
#include "core/decoders/event_reach.h"
#include "core/load/hybrid_events.h"
#include "core/load/importer.h"
#include "core/load/standard_fields.h"
#include "core/store/cpu_event.h"
#include "core/store/table.h"
#include "core/symbols/symbolizer.h"

#include <fmt/format.h>

#include <algorithm>

namespace perfscope {
namespace {

/// The symbolizer refers to the trace, so it keeps the trace alive.
std::shared_ptr<Symbolizer> makeSymbolizer(const std::shared_ptr<const Trace>& trace,
                                           const SymbolOptions& options) {
    return {new Symbolizer(*trace, options), [trace](const Symbolizer* owned) { delete owned; }};
}

std::unique_ptr<Importer> makeImporter(const std::filesystem::path& path, Trace& trace,
                                       Progress& progress) {
    constexpr std::uint64_t kTellingBytes = 4096;
    const auto refusal = [&](std::string_view cause) {
        return Error(fmt::format("Cannot open {}: {}",
                                 path == "-" ? "standard input" : path.string(), cause));
    };
    try {
        const TraceInput input = openTraceInput(path, trace.notices, progress);
        trace.file = input.facts;
        const std::vector<std::byte> start = input.file->readUpTo(0, kTellingBytes);
        const auto type = std::ranges::find_if(
            Registration<ImporterType>::all(),
            [&](const ImporterType& each) { return each.recognises(asText(start)); });
        return type->make(input, trace, progress);
    } catch (const Error& error) {
        throw refusal(error.what());
    } catch (const std::filesystem::filesystem_error& error) {
        throw refusal(error.code().message() + ".");
    }
}

void summarizeSamples(Trace& trace) {
    const Column<EventId>& events = trace.samples.event;
    using Counts = IdVector<EventId, std::size_t>;
    const auto add = [&](Counts& counts, std::size_t begin, std::size_t end) {
        std::for_each(events.data() + begin, events.data() + end,
                      [&](EventId event) { ++counts[event]; });
    };
    for (const Counts& counts :
         parallelParts(events.size(), RowSet::kBlockSize, Counts(trace.events.size()), add)) {
        for (const EventId event : counts.ids()) {
            trace.events[event].sampleCount += counts[event];
        }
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

void noteIfEmpty(Trace& trace) {
    // Context switches and counts alone still give a timeline.
    if (trace.samples.size() > 0 || trace.span.duration() > 0) {
        return;
    }
    const auto isAttached = [](const Event& event) {
        return isOpenedSystemWide(event) == false && !event.attr.flags.has(AttrFlag::EnableOnExec);
    };
    const bool watchesRuns =
        trace.decoded.schedule || std::ranges::any_of(trace.events, profilesTheCpu);
    if (watchesRuns && std::ranges::all_of(trace.events, isAttached)) {
        trace.notices.add(
            Severity::Warning,
            fmt::format("The recording has no samples: while perf was attached, the program {}. "
                        "Record it while it has work.",
                        trace.decoded.schedule ? "only slept or waited"
                                               : "slept, or ran too briefly for a sample"));
    } else {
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

bool canLoadAgain(const std::filesystem::path& path) {
    std::error_code ignored;
    return path != "-" && !std::filesystem::is_other(path, ignored);
}

LoadedTrace loadTrace(const std::filesystem::path& path, const LoadOptions& options,
                      Progress& progress) {
    const auto trace = std::make_shared<Trace>();
    const std::unique_ptr<Importer> importer = makeImporter(path, *trace, progress);
    const std::shared_ptr<Symbolizer> symbolizer = makeSymbolizer(trace, options.symbols);
    TaskHistory tasks(trace->tasks);
    SampleWriter samples(*trace, tasks);
    importer->addSamples({tasks, samples, *symbolizer, options});

    progress.beginStage("Sorting by time");
    samples.sort(progress.stopToken());

    progress.beginStage("Analysing");
    summarizeSamples(*trace);

    addStandardFields(*trace);
    importer->analyze();
    samples.publishStacks();
    trace->codeBehindStacks.merge(symbolizer->codeThatWasRead());
    tasks.finish();
    joinHybridEvents(*trace);
    addTables(*trace);
    noteIfEmpty(*trace);
    return {trace, symbolizer};
}

} // namespace perfscope
