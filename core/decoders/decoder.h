// A source of meaning in a trace: tracepoints, the scheduler, AUX data. To add one, derive from
// Decoder and define a Registration<DecoderType> beside it.
#pragma once

#include "core/base/progress.h"
#include "core/base/registry.h"
#include "core/decoders/pairs/pair_request.h"
#include "core/perfdata/recording.h"
#include "core/store/sample_writer.h"
#include "core/store/task_history.h"
#include "core/store/trace.h"

#include <memory>

namespace perfscope {

/// The trace while it is being built. It outlives the decoders; only the trace outlives the load.
struct DecodeContext {
    const Recording& recording;
    Trace& trace;
    TaskHistory& tasks;
    SampleWriter& samples;
    Progress& progress;
    /// The events that the user asked to have paired.
    std::vector<PairRequest> pairs;
};

/// The steps run in this order, each for all decoders, and for one that gives a product before
/// those that need it.
class Decoder {
public:
    virtual ~Decoder() = default;

    /// Whether `rewrite` should see the recorded samples of this event.
    virtual bool rewrites(EventId /*event*/) const { return false; }
    /// Changes a sample before it is stored, or returns false to drop it. Runs in parallel, once
    /// for each row below the event's `rowCount`, except for damaged samples and for the members of
    /// a group whose leader reads them.
    virtual bool rewrite(EventId /*event*/, EventRow /*row*/, Sample& /*sample*/) { return true; }

    /// Adds samples that have no record of their own, and events for them.
    virtual void synthesize() {}

    /// Whether the decoder reads the trace's AUX data, which otherwise gets a notice.
    virtual bool readsAuxData() const { return false; }

    /// The samples are in time order. Builds its product, adds fields, and may
    /// still set a sample's task and stack. The trace's `stacks` are not there yet.
    virtual void analyze() {}

    /// Every product is final. Adds span sources.
    virtual void offerSpans() {}
};

struct DecoderType {
    Product gives{};
    std::vector<Product> needs;
    /// Returns null for a trace that has nothing for it. Events, row counts, tasks and address
    /// spaces are known by now, and it may change which fields an event carries.
    std::unique_ptr<Decoder> (*make)(DecodeContext& context) = nullptr;
};

/// Each after all those that give what it needs, and otherwise in the order of their products.
std::vector<DecoderType> inOrderOfNeeds(std::vector<DecoderType> types);

} // namespace perfscope
