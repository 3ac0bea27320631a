// Exports the session's selection in the background.
#pragma once

#include "core/export/export.h"
#include "ui/models/query_runner.h"
#include "ui/models/session.h"

#include <filesystem>

namespace perfscope {

/// It tells the user the result through the session, and then deletes itself.
class ExportTask : public QObject {
    Q_OBJECT

public:
    /// While the trace is still being named it waits, so that the file has the final names.
    ExportTask(Session& session, const ExportFormat& format, std::filesystem::path target,
               QObject* parent);

    /// Leaves the target as it was.
    void cancel();

private:
    void startOnceNamed();
    void fail(const QString& message);

    Session& session_;
    const ExportFormat& format_;
    std::filesystem::path target_;
    QueryRunner runner_;
    bool isWaiting_ = true;
};

/// "orders.svg" for the trace "orders.data".
QString suggestedExportName(const Session& session, const ExportFormat& format);

} // namespace perfscope
