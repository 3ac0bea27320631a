#include "core/store/span_table.h"

#include "core/store/task_fields.h"

#include <atomic>

namespace perfscope {
namespace {

std::atomic<std::uint64_t> spanTableCount = 0;

} // namespace

SpanTable::SpanTable(const Trace& trace, std::string_view name)
    : trace_(trace), serial_(++spanTableCount), name_(name) {
    for (const SpanSource& source : trace.spanSources) {
        if (source.table != name) {
            continue;
        }
        for (std::uint32_t track = 0; track < source.trackSizes.size(); ++track) {
            tracks_.push_back({static_cast<std::uint16_t>(sources_.size()), track});
            firstRows_.push_back(firstRows_.back() + source.trackSizes[track]);
        }
        sources_.push_back(&source);
        firstTracks_.push_back(tracks_.size());
    }
    addTimeFields();
    addTaskFields();
    addUseFields();
    addOwnFields();
    for (const Field& field : trace.fields.all()) {
        if (fields_.find(field.name) == nullptr) {
            fields_.add(borrowed(field));
        }
    }
    if (const Table* spans = trace.findTable(kSpansTable)) {
        fields_.tolerate(spans->fields());
    }
}

void SpanTable::fill(RowSet::Block rows, std::span<Span> spans) const {
    for (std::size_t index = 0; index < rows.size();) {
        const auto after = std::ranges::upper_bound(firstRows_, rows[index]);
        const Track track = tracks_[after - firstRows_.begin() - 1];
        const RowIndex begin = after[-1];
        const RowIndex size = *after - begin;
        const std::size_t first = index;
        for (; index < rows.size() && rows[index] - begin < size; ++index) {
            spans[index] = {
                .track = track.number, .position = rows[index] - begin, .source = track.source};
        }
        sources_[track.source]->fill(spans.subspan(first, index - first));
    }
}

std::shared_ptr<const SpanTable::Filled> SpanTable::filled(RowSet::Block rows) const {
    thread_local std::shared_ptr<Filled> last;
    if (last && last->tableSerial == serial_ && std::ranges::equal(last->rows, rows)) {
        return last;
    }
    std::shared_ptr<Filled> block =
        last.use_count() == 1 ? std::move(last) : std::make_shared<Filled>();
    block->tableSerial = serial_;
    block->rows.assign(rows.begin(), rows.end());
    block->spans.resize(rows.size());
    fill(rows, block->spans);
    return last = std::move(block);
}

Span SpanTable::spanAt(RowIndex row) const {
    Span span;
    fill({&row, 1}, {&span, 1});
    return span;
}

RowIndex SpanTable::rowOf(const SpanSource& source, std::uint32_t track,
                          std::uint32_t position) const {
    const std::size_t number = std::ranges::find(sources_, &source) - sources_.begin();
    return firstRows_[firstTracks_[number] + track] + position;
}

RowSet SpanTable::rowsOfSources(const std::function<bool(const SpanSource&)>& test) const {
    const auto first = std::ranges::find_if(sources_, [&](auto* each) { return test(*each); });
    const auto end = std::find_if(first, sources_.end(), [&](auto* each) { return !test(*each); });
    return {firstRows_[firstTracks_[first - sources_.begin()]],
            firstRows_[firstTracks_[end - sources_.begin()]]};
}

void SpanTable::keep(const Reading& reading, std::optional<EventId> /*event*/, RowSet::Block rows,
                     std::vector<RowIndex>& kept) const {
    kept.reserve(rows.size());
    forEach(rows, [&](std::size_t index, const Span& span) {
        if (span.isSelected(reading)) {
            kept.push_back(rows[index]);
        }
    });
}

void SpanTable::readStacks(RowSet::Block rows, std::span<StackId> stacks) const {
    forEach(rows, [&](std::size_t index, const Span& span) {
        stacks[index] = span.sample == kNoSample ? kEmptyStack : trace_.samples.stack[span.sample];
    });
}

void SpanTable::readTasks(RowSet::Block rows, std::span<TaskId> tasks) const {
    forEach(rows, [&](std::size_t index, const Span& span) { tasks[index] = span.task; });
}

RowPlace SpanTable::placeOf(RowIndex row) const {
    const Span span = spanAt(row);
    RowPlace place;
    if (span.sample != kNoSample) {
        place.sample = span.sample;
    }
    if (sources_[span.source]->isOfCpus || span.task == kNoTask) {
        place.moment = {.range = span.range(), .cpu = valueIf(span.cpu != kNoCpu, span.cpu)};
    } else if (span.begin != kNoTime) {
        place.moment = {.range = span.range(), .thread = trace_.tasks.tasks[span.task].thread};
    }
    if (sources_[span.source]->isOfPairs) {
        place.moment->span = row;
    }
    return place;
}

void SpanTable::addTimeFields() {
    const bool needsSymbols = std::ranges::any_of(
        sources_, [](const SpanSource* source) { return !source->namingAddresses.empty(); });
    fields_.add(fieldOf({.name = "kind",
                         .description = "What sort of span it is",
                         .type = FieldType::Text,
                         .appendText = [this](const Profile&, std::uint64_t code,
                                              std::string& out) { out += sources_[code]->kind; }},
                        [](const Span& span, const Reading&) { return span.source; }));
    fields_.add(
        fieldOf({.name = "name",
                 .description = "What happened in it, such as a thread's state or a system call",
                 .type = FieldType::Text,
                 .needs = needsSymbols ? NameDepth::Symbols : NameDepth::None,
                 .appendText =
                     [this](const Profile& profile, std::uint64_t code, std::string& out) {
                         out += sources_[code % sources_.size()]->nameOf(
                             profile, static_cast<std::uint16_t>(code / sources_.size()));
                     }},
                [count = sources_.size()](const Span& span, const Reading&) {
                    return span.name * count + span.source;
                }));
    fields_.add(fieldOf({"time", "When it began, on the trace's clock", {}, Unit::Timestamp},
                        [](const Span& span, const Reading& reading) {
                            return valueIf(span.begin != kNoTime, span.within(reading).begin);
                        }));
    fields_.add(fieldOf({"end", "When it ended", {}, Unit::Timestamp},
                        [](const Span& span, const Reading& reading) {
                            return valueIf(span.begin != kNoTime, span.within(reading).end);
                        }));
    fields_.add(
        fieldOf({"duration", "Its length within the time range", {}, Unit::Nanoseconds},
                [](const Span& span, const Reading& reading) { return span.duration(reading); }));
    fields_.add(fieldOf({"open", "1 if an end was not recorded, or records were lost in it"},
                        [](const Span& span, const Reading&) {
                            return span.doubts.isOpen() || span.doubts.lost ? 1 : 0;
                        }));
}

void SpanTable::addTaskFields() {
    fields_.add(fieldOf(
        {"cpu", "The CPU that it was on, or that its thread left"},
        [](const Span& span, const Reading&) { return valueIf(span.cpu != kNoCpu, span.cpu); }));
    forEachTaskField([this](const Field& field, auto ofTask) {
        fields_.add(
            fieldOf(field, [&tasks = trace_.tasks.tasks, ofTask](const Span& span, const Reading&) {
                return span.task == kNoTask ? std::nullopt : ofTask(span.task, tasks[span.task]);
            }));
    });
}

void SpanTable::addUseFields() {
    const auto add = [this](const char* name, const char* description, TimeUse use) {
        fields_.add(fieldOf({name, description, {}, Unit::Nanoseconds},
                            [use](const Span& span, const Reading& reading) {
                                const Nanoseconds queued = span.runnable(reading);
                                // Steal has spans of its own, if the trace knows of it at all.
                                return valueIf(
                                    span.use != TimeUse::Unknown &&
                                        (span.use == TimeUse::Stolen) == (use == TimeUse::Stolen),
                                    (use == span.use ? span.duration(reading) - queued : 0) +
                                        (use == TimeUse::Runnable ? queued : 0));
                            }));
    };
    add("running_ns", "The part of it that its thread spent on a CPU", TimeUse::Running);
    add("runnable_ns", "The part that its thread waited for a CPU", TimeUse::Runnable);
    add("blocked_ns", "The part that its thread waited for something else", TimeUse::Blocked);
    add("stolen_ns", "The part that the hypervisor took", TimeUse::Stolen);
}

void SpanTable::addOwnFields() {
    for (std::size_t source = 0; source < sources_.size(); ++source) {
        for (const SpanSource::OwnField& own : sources_[source]->fields) {
            const Field* earlier = fields_.find(own.field.name);
            Field field = earlier != nullptr ? *earlier : own.field;
            field.isOfSpans = true;
            field.read = [this, &own, source,
                          ofOthers = field.read ? field.read : constantField({}).read](
                             const Reading& reading, RowSet::Block rows,
                             std::span<FieldValue> values) {
                ofOthers(reading, rows, values);
                const RowIndex first = firstRows_[firstTracks_[source]];
                const RowIndex count = firstRows_[firstTracks_[source + 1]] - first;
                if (std::ranges::none_of(rows, [=](RowIndex row) { return row - first < count; })) {
                    return;
                }
                forEach(rows, [&](std::size_t index, const Span& span) {
                    if (span.source == source) {
                        values[index] = own.of(span, reading);
                    }
                });
            };
            fields_.add(std::move(field));
        }
    }
}

Field SpanTable::borrowed(const Field& ofSamples) const {
    std::vector<bool> hasField(trace_.events.size());
    for (const EventId event : ofSamples.events) {
        hasField[indexOf(event)] = true;
    }
    const auto sampleOf = [this, hasField,
                           isOfPayload = ofSamples.name.starts_with("trace")](const Span& span) {
        const bool isAtTheEnd =
            span.sample == kNoSample ||
            (span.lastSample != kNoSample && !hasField[indexOf(trace_.samples.event[span.sample])]);
        return isOfPayload && isAtTheEnd ? span.lastSample : span.sample;
    };
    Field field = ofSamples;
    field.read = [this, &ofSamples, sampleOf](const Reading& reading, RowSet::Block rows,
                                              std::span<FieldValue> values) {
        std::vector<SampleIndex> samples;
        std::vector<std::size_t> positions;
        forEach(rows, [&](std::size_t index, const Span& span) {
            values[index].reset();
            if (const SampleIndex sample = sampleOf(span);
                sample != kNoSample && (span.ownsSample || !reading.isMeasured)) {
                samples.push_back(sample);
                positions.push_back(index);
            }
        });
        std::vector<FieldValue> found(samples.size());
        ofSamples.read(reading, samples, found);
        for (std::size_t index = 0; index < found.size(); ++index) {
            values[positions[index]] = found[index];
        }
    };
    if (ofSamples.meaningOf) {
        field.meaningOf = [this, &ofSamples, sampleOf](const Profile& profile, RowIndex row) {
            return ofSamples.meaningOf(profile, sampleOf(spanAt(row)));
        };
    }
    return field;
}

const SpanTable* findSpanTable(const Trace& trace, std::string_view name) {
    return dynamic_cast<const SpanTable*>(trace.findTable(name));
}

} // namespace perfscope
