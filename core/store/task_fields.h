// The fields of a row's task, which are the same in every table.
#pragma once

#include "core/perfdata/records.h"
#include "core/store/fields.h"
#include "core/store/profile.h"
#include "core/store/tasks.h"
#include "core/store/values.h"

namespace perfscope {

/// For a field whose codes are ThreadIds.
inline void appendThreadLabel(const Profile& profile, std::uint64_t code, std::string& out) {
    out += profile.trace->tasks.label(static_cast<ThreadId>(code));
}

/// Calls `visit(field, of)` for each. The field lacks its reader, and `of(id, task)` is its value.
template <typename Visit>
void forEachTaskField(Visit visit) {
    visit(Field{"pid", "The process id", FieldType::Signed}, [](TaskId, const Task& task) {
        return valueIf(task.pid != kNoTid || task.tid == kNoTid, task.pid);
    });
    visit(Field{"tid", "The thread id", FieldType::Signed},
          [](TaskId, const Task& task) { return FieldValue(task.tid); });
    visit(Field{.name = "comm",
                .description = "The thread's name at that time",
                .type = FieldType::Text,
                .appendText =
                    [](const Profile& profile, std::uint64_t code, std::string& out) {
                        out += *profile.trace->tasks.tasks[static_cast<TaskId>(code)].comm;
                    }},
          [](TaskId id, const Task& task) { return valueIf(task.comm.has_value(), indexOf(id)); });
    visit(Field{.name = "thread",
                .description = "The thread under its last name, as on the timeline",
                .type = FieldType::Text,
                .appendText = appendThreadLabel},
          [](TaskId, const Task& task) { return FieldValue(indexOf(task.thread)); });
}

} // namespace perfscope
