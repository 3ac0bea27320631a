// Imports perf.data, through its decoders.

#include "core/load/gaps.h"
#include "core/load/host_assumptions.h"
#include "core/load/importer.h"
#include "core/load/sample_decoding.h"
#include "core/load/side_band.h"
#include "core/symbols/symbolizer.h"

#include <fmt/format.h>

namespace perfscope {
namespace {

class PerfDataImporter : public Importer {
public:
    PerfDataImporter(const TraceInput& input, Trace& trace, Progress& progress)
        : recording_(readRecording(input, trace.notices, progress)),
          trace_(trace),
          progress_(progress) {
        trace.file = recording_.file;
        trace.host = recording_.host;
        trace.records = recording_.records;
        trace.recordedEvents = recording_.events;
        trace.hasTime = recording_.hasTime;
        trace.lastRecordTime = recording_.hasTime ? recording_.lastTime : 0;
        addRecordedEvents(recording_, trace);
    }

    void addSamples(const ImportContext& context) override {
        context_.emplace(DecodeContext{recording_, trace_, context.tasks, context.samples,
                                       progress_, context.options.pairs});
        replaySideBand(*context_);
        assumeHostFacts(trace_, context.options.recordedHere);
        context.symbolizer.addJitCode(trace_, context.tasks, recording_);
        trace_.spaces.mayLackMappings |= std::ranges::any_of(trace_.events, [](const Event& event) {
            return event.attr.flags.has(AttrFlag::WriteBackward);
        });
        trace_.spaces.seal();
        context.samples.readCodeWith(context.symbolizer.codeReaders(progress_.stopToken()));

        for (const DecoderType& type : inOrderOfNeeds(Registration<DecoderType>::all())) {
            if (std::unique_ptr<Decoder> decoder = type.make(*context_)) {
                decoders_.push_back(std::move(decoder));
            }
        }
        decodeSamples(*context_, decoders_);
        std::ranges::for_each(decoders_, &Decoder::synthesize);
    }

    void analyze() override {
        findGaps(*context_);
        std::ranges::for_each(decoders_, &Decoder::analyze);
        std::ranges::for_each(decoders_, &Decoder::offerSpans);
        const AuxTrace& aux = recording_.aux;
        if (!aux.buffers.empty() && std::ranges::none_of(decoders_, &Decoder::readsAuxData)) {
            trace_.notices.add(
                Severity::Warning,
                fmt::format("The hardware trace in {} (AUX type {}) was not decoded.",
                            formatCount(aux.buffers.size(), "buffer"), aux.kind));
        }
    }

private:
    const Recording recording_;
    Trace& trace_;
    Progress& progress_;
    std::optional<DecodeContext> context_;
    std::vector<std::unique_ptr<Decoder>> decoders_;
};

// It comes last and takes every file, so that it can say what a foreign one is.
const Registration<ImporterType> kPerfDataImporter(
    {.rank = 1000,
     .recognises = [](std::string_view /*start*/) { return true; },
     .make = [](const TraceInput& input, Trace& trace,
                Progress& progress) -> std::unique_ptr<Importer> {
         return std::make_unique<PerfDataImporter>(input, trace, progress);
     }});

} // namespace

} // namespace perfscope
