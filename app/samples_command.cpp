// `perfscope samples`: one row for each sample.
#include "app/command.h"
#include "app/table_output.h"
#include "core/base/parallel.h"

#include <algorithm>

namespace perfscope {
namespace {

std::vector<std::string> usualSampleFields(const Trace& trace) {
    std::vector<std::string> names{"event", "time",   "cpu", "pid", "tid",
                                   "comm",  "period", "ip",  "sym", "dso"};
    std::erase_if(names,
                  [&](const std::string& name) { return trace.fields.find(name)->events.empty(); });
    return names;
}

void formatSamples(const Profile& profile, std::span<const Field> fields,
                   std::span<const SampleIndex> samples, RowBuffer& rows) {
    std::vector<std::vector<FieldValue>> values;
    for (const Field& field : fields) {
        field.read(profile, samples, values.emplace_back(samples.size()));
    }
    for (std::size_t row = 0; row < samples.size(); ++row) {
        for (std::size_t column = 0; column < fields.size(); ++column) {
            rows.value(profile, fields[column], values[column][row]);
        }
    }
}

void writeSamples(const Profile& profile, std::span<const Field> fields, const SampleSet& samples,
                  TableOutput& table) {
    constexpr std::size_t kRowsPerBuffer = 2048;
    constexpr std::size_t kBuffersPerWorker = 4;
    std::vector<RowBuffer> buffers(kBuffersPerWorker * workerCount(), RowBuffer(table));
    const std::size_t batchSize = buffers.size() * kRowsPerBuffer;
    for (std::size_t first = 0; first < samples.size(); first += batchSize) {
        parallelBlocks(std::min(batchSize, samples.size() - first), kRowsPerBuffer,
                       [&](std::size_t begin, std::size_t end) {
                           std::vector<SampleIndex> scratch;
                           formatSamples(profile, fields,
                                         samples.slice(first + begin, first + end, scratch),
                                         buffers[begin / kRowsPerBuffer]);
                       });
        for (RowBuffer& buffer : buffers) {
            table.write(buffer);
        }
    }
}

ExitStatus runSamples(const Arguments& arguments) {
    Progress progress;
    const LoadedTrace loaded = loadTrace(arguments.file, arguments.load, progress);
    const Trace& trace = *loaded.trace;
    const Selection selection = selectionFrom(arguments, trace);
    const std::vector<Field> fields = requireFields(
        trace, arguments.fields.empty() ? usualSampleFields(trace) : arguments.fields);
    const Profile profile = nameForFields(loaded, fields, selection);

    std::vector<TableColumn> columns(fields.size());
    std::ranges::transform(fields, columns.begin(), columnFor);
    TableOutput table(tableFormatNamed(arguments.format), columns);
    writeSamples(profile, fields, selectSamples(profile, selection), table);
    table.finish();
    return finishWithNotices(profile);
}

const Registration<Command> kSamplesCommand(
    {.rank = 20,
     .name = "samples",
     .description = "Print one row for each sample, in time order",
     .options = {Option::Fields, Option::Format},
     .run = runSamples});

} // namespace
} // namespace perfscope
