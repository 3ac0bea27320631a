#include "ui/models/export/export_task.h"

#include "core/base/errors.h"
#include "ui/models/qt_text.h"

namespace perfscope {

ExportTask::ExportTask(Session& session, const ExportFormat& format, std::filesystem::path target,
                       QObject* parent)
    : QObject(parent),
      session_(session),
      format_(format),
      target_(std::move(target)),
      runner_(session.activity()) {
    connect(&runner_, &QueryRunner::failed, this, &ExportTask::fail);
    connect(&session_, &Session::loadingChanged, this, &ExportTask::startOnceNamed);
    connect(&session_, &Session::aboutToClose, this, [this] {
        if (isWaiting_) {
            cancel();
        }
    });
    startOnceNamed();
}

void ExportTask::cancel() {
    isWaiting_ = false;
    runner_.cancel();
    session_.announce(tr("The export was cancelled"));
    deleteLater();
}

void ExportTask::startOnceNamed() {
    if (!isWaiting_ || session_.isLoading() || !session_.hasTrace()) {
        return;
    }
    isWaiting_ = false;
    runner_.run(
        [source = session_.scope(), write = format_.write, target = target_,
         input = session_.path()](const std::stop_token& stop) {
            OutputFile out(target, input);
            ExportResult result = write(source, out, stop);
            throwIfStopped(stop);
            out.commit();
            return result;
        },
        [this](const ExportResult& result) {
            const QString remark =
                result.isEmpty ? tr("The selection is empty.") : toQString(result.remark);
            session_.announce(tr("Saved %1. %2").arg(fromPath(target_), remark).trimmed());
            deleteLater();
        });
}

void ExportTask::fail(const QString& message) {
    session_.reportFailure(message);
    deleteLater();
}

QString suggestedExportName(const Session& session, const ExportFormat& format) {
    std::filesystem::path name = session.path() == "-" ? "perf" : session.path().filename();
    return fromPath(name.replace_extension(format.extension));
}

} // namespace perfscope
