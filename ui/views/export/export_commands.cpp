// The entries of the Export menu that write the selection for another tool.
#include "ui/models/export/export_task.h"
#include "ui/models/qt_text.h"
#include "ui/views/common/menu_command.h"
#include "ui/views/common/saving.h"

#include <QProgressDialog>

namespace perfscope {
namespace {

void showExportProgress(ExportTask& task, const QString& title, QWidget* window) {
    constexpr int kDelayMilliseconds = 400;
    auto* progress = new QProgressDialog(QObject::tr("Exporting: %1…").arg(title),
                                         QObject::tr("Cancel"), 0, 0, window);
    progress->setWindowTitle(QObject::tr("Export"));
    progress->setWindowModality(Qt::WindowModal);
    progress->setMinimumDuration(kDelayMilliseconds);
    progress->setValue(0);
    QObject::connect(progress, &QProgressDialog::canceled, &task, &ExportTask::cancel);
    QObject::connect(&task, &QObject::destroyed, progress, &QObject::deleteLater);
}

MenuCommand exportCommand(int rank, std::string_view formatName, std::string text) {
    const auto run = [formatName](Session& session, QWidget* window) {
        const ExportFormat& format = exportFormatNamed(formatName);
        const QString title = toQString(format.title);
        const auto target =
            askWhereToSave(window, suggestedExportName(session, format),
                           QString("%1 (*.%2)").arg(title, toQString(format.extension)));
        if (target) {
            showExportProgress(*new ExportTask(session, format, *target, window), title, window);
        }
    };
    return {.rank = rank, .menu = Menu::Export, .text = std::move(text), .run = run};
}

const Registration<MenuCommand> kSvgExport(exportCommand(100, "svg", "Flame Graph as &SVG…"));
const Registration<MenuCommand> kFoldedExport(exportCommand(110, "folded", "&Folded Stacks…"));
const Registration<MenuCommand> kPprofExport(exportCommand(120, "pprof", "pp&rof Profile…"));
const Registration<MenuCommand> kTraceJsonExport(exportCommand(130, "trace-json",
                                                               "Timeline for P&erfetto…"));

} // namespace
} // namespace perfscope
