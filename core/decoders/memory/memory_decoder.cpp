// Gathers the accesses of `perf mem`, `perf c2c`, page faults and other decoders into one table.
#include "core/decoders/decoder.h"
#include "core/decoders/memory/memory_fields.h"
#include "core/decoders/memory/weight_parts.h"

namespace perfscope {
namespace {

class MemoryDecoder : public Decoder {
public:
    explicit MemoryDecoder(DecodeContext& context) : context_(context) {}

    void analyze() override {
        Trace& trace = context_.trace;
        addWeightPartFields(trace);
        if (const auto table = buildMemoryTable(trace, context_.progress.stopToken())) {
            trace.decoded.memory = table;
            addMemoryFields(trace, *table);
            trace.describers.emplace_back(describeAccess);
        }
    }

private:
    DecodeContext& context_;
};

const Registration<DecoderType> kMemoryDecoder{
    {.gives = Product::Memory,
     .needs = {Product::Accesses},
     .make = [](DecodeContext& context) -> std::unique_ptr<Decoder> {
         return std::make_unique<MemoryDecoder>(context);
     }}};

} // namespace
} // namespace perfscope
