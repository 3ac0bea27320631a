#include "ui/models/samples/sample_rows.h"

#include "core/base/errors.h"
#include "core/base/text.h"

#include <algorithm>
#include <array>

namespace perfscope {
namespace {

void appendSampleCell(std::string& out, const Profile& profile, const Field& field,
                      std::uint64_t value, RowFormat format) {
    if (!field.isText()) {
        field.appendPlain(profile, value, out);
    } else if (format == RowFormat::Csv) {
        appendCsvText(out, field.plain(profile, value));
    } else {
        appendEscaped(out, field.plain(profile, value));
    }
}

} // namespace

std::vector<SampleIndex> SampleRows::between(std::size_t begin, std::size_t end) const {
    std::vector<SampleIndex> found;
    for (std::size_t row = begin; row < std::min(end, size()); ++row) {
        found.push_back((*this)[row]);
    }
    return found;
}

std::optional<std::size_t> SampleRows::rowOf(SampleIndex sample) const {
    const std::optional<std::size_t> position =
        samples ? samples->positionOf(sample) : std::nullopt;
    if (!position || !sorted) {
        return position;
    }
    return std::ranges::find(*sorted, sample) - sorted->begin();
}

std::vector<std::vector<FieldValue>> readColumns(const Profile& profile,
                                                 std::span<const SampleIndex> samples,
                                                 std::span<const Field> fields) {
    std::vector<std::vector<FieldValue>> columns;
    for (const Field& field : fields) {
        field.read(profile, samples, columns.emplace_back(samples.size()));
    }
    return columns;
}

void writeSampleRows(const SampleRows& rows, std::size_t begin, std::size_t end,
                     std::span<const Field> fields, RowFormat format,
                     const std::function<void(std::string_view)>& write,
                     const std::stop_token& stop) {
    const auto separatorAfter = [&](std::size_t column) {
        return column + 1 < fields.size() ? static_cast<char>(format) : '\n';
    };
    std::string text;
    for (std::size_t column = 0; column < fields.size(); ++column) {
        (format == RowFormat::Csv ? appendCsvText : appendEscaped)(text, fields[column].name);
        text += separatorAfter(column);
    }
    write(text);
    for (std::size_t first = begin; first < end; first += SampleSet::kBlockSize) {
        throwIfStopped(stop);
        const auto samples = rows.between(first, std::min(end, first + SampleSet::kBlockSize));
        const auto columns = readColumns(rows.profile, samples, fields);
        text.clear();
        for (std::size_t row = 0; row < samples.size(); ++row) {
            for (std::size_t column = 0; column < fields.size(); ++column) {
                if (const FieldValue value = columns[column][row]) {
                    appendSampleCell(text, rows.profile, fields[column], *value, format);
                }
                text += separatorAfter(column);
            }
        }
        write(text);
    }
}

std::vector<std::string> usualColumns(const Trace& trace, std::optional<EventId> event) {
    constexpr std::array kLeading = {"time", "cpu", "comm", "tid"};
    constexpr std::array kSpecial = {"offcpu_ns", "addr",      "weight",
                                     "mem.op",    "mem.level", "mem.sym"};
    constexpr std::array kTrailing = {"period", "sym", "dso"};
    std::vector<std::string> names;
    const auto add = [&](const std::string& name) {
        const Field* field = trace.fields.find(name);
        if (field != nullptr && (event ? field->appliesTo(*event) : !field->events.empty())) {
            names.push_back(name);
        }
    };
    std::ranges::for_each(kLeading, add);
    if (event) {
        std::ranges::for_each(kSpecial, add);
        for (const Field& field : trace.fields.all()) {
            const bool isPayload =
                field.name.starts_with("trace.") || field.name.starts_with("dtl.");
            if (isPayload && !field.name.starts_with("trace.common_")) {
                add(field.name);
            }
        }
    } else {
        add("event");
    }
    std::ranges::for_each(kTrailing, add);
    return names;
}

} // namespace perfscope
