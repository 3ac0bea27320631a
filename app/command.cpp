#include "app/command.h"

#include "core/base/descriptor.h"
#include "core/base/text.h"
#include "core/query/describe.h"
#include "core/query/filter.h"
#include "core/query/weighting.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace perfscope {
namespace {

void mentionIfLacking(const Field& field) {
    if (field.events.empty()) {
        printMessage(fmt::format("No sample of this trace has the field {}.", field.name));
    }
}

void checkFilter(const std::string& text, const Trace& trace) {
    try {
        const Filter filter(text, trace.fields);
        for (const Field* field : filter.fields()) {
            mentionIfLacking(*field);
        }
    } catch (const FilterError& error) {
        throw UsageError(
            fmt::format("In the filter, at column {}: {}", error.position() + 1, error.what()));
    }
}

} // namespace

Selection selectionFrom(const Arguments& arguments, const Trace& trace) {
    Selection selection{.range = arguments.time, .filter = arguments.filter};
    if (arguments.time && !trace.hasTime) {
        throw UsageError("The trace has no timestamps, so --time cannot apply.");
    }
    if (!arguments.event.empty()) {
        selection.event = findEvent(trace, arguments.event);
    }
    if (!arguments.weight.empty()) {
        selection.weight = findWeighting(trace, arguments.weight).name;
    }
    checkFilter(selection.filter, trace);
    return selection;
}

std::vector<Field> requireFields(const Trace& trace, std::span<const std::string> names) {
    std::vector<Field> fields;
    for (const std::string& name : names) {
        fields.push_back(trace.fields.require(name));
    }
    std::ranges::for_each(fields, mentionIfLacking);
    return fields;
}

Profile nameForFields(const LoadedTrace& loaded, std::span<const Field> fields,
                      const Selection& selection) {
    NameDepth depth = NameDepth::None;
    for (const Field& field : fields) {
        depth = std::max(depth, field.needs);
    }
    const Filter filter(selection.filter, loaded.trace->fields);
    for (const Field* field : filter.fields()) {
        depth = std::max(depth, field->needs);
    }
    Progress progress;
    return loaded.named(depth, progress);
}

void printMessage(std::string_view text) {
    writeAll(STDERR_FILENO, "perfscope: " + escaped(text) + "\n");
}

ExitStatus finishWithNotices(const Profile& profile, const std::string& prefix) {
    for (const Notice& notice : allNotices(profile)) {
        printMessage(prefix + notice.describe());
    }
    return profile.trace->notices.hasDamage() ? ExitStatus::Damaged : ExitStatus::Done;
}

} // namespace perfscope
