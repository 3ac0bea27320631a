// A reader of one file format. To add one, derive from Importer and define a
// Registration<ImporterType> beside it.
#pragma once

#include "core/load/loader.h"
#include "core/perfdata/trace_input.h"
#include "core/store/sample_writer.h"

namespace perfscope {

class Symbolizer;

struct ImportContext {
    TaskHistory& tasks;
    SampleWriter& samples;
    Symbolizer& symbolizer;
    const LoadOptions& options;
};

class Importer {
public:
    virtual ~Importer() = default;

    /// Adds the tasks and mappings, seals the address spaces, and writes the samples in any order.
    /// Frames that the file names itself go into `Trace::givenNames`.
    virtual void addSamples(const ImportContext& context) = 0;
    /// The samples are in time order, and have their standard fields.
    virtual void analyze() {}
};

struct ImporterType {
    /// The lowest rank that recognises a file reads it.
    int rank = 0;
    /// `start` holds the first bytes, after any decompression.
    bool (*recognises)(std::string_view start) = nullptr;
    /// Sets the trace's events and its facts. Throws Error with the cause for a file that it
    /// cannot read. The importer may keep the references.
    std::unique_ptr<Importer> (*make)(const TraceInput& input, Trace& trace,
                                      Progress& progress) = nullptr;
};

} // namespace perfscope
