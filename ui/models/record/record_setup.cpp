#include "ui/models/record/record_setup.h"

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/record/command_words.h"
#include "core/record/record_file.h"
#include "ui/models/qt_text.h"
#include "ui/models/settings.h"

#include <QDir>
#include <QFileInfo>
#include <QStandardItem>
#include <QStandardPaths>
#include <Qt>

#include <unistd.h>

#include <algorithm>

namespace perfscope {
namespace {

PerfProgram findPerf() {
    constexpr int kPatienceMilliseconds = 10'000;
    const QString path = QStandardPaths::findExecutable("perf");
    if (path.isEmpty()) {
        return {};
    }
    QProcess perf;
    perf.start(path, {"version", "--build-options"});
    const bool runs = perf.waitForFinished(kPatienceMilliseconds) &&
                      perf.exitStatus() == QProcess::NormalExit && perf.exitCode() == 0;
    return {toPath(path), runs, perf.readAllStandardOutput().toStdString()};
}

std::filesystem::path typedPath(const QString& text) {
    return toPath(text == "~" || text.startsWith("~/") ? QDir::homePath() + text.mid(1) : text);
}

QString obstacleOfFiles(const RecordJob& job) {
    if (!QFileInfo(fromPath(job.folder)).isDir()) {
        return QObject::tr("There is no folder %1.").arg(fromPath(job.folder));
    }
    return isNameTaken(job.output)
               ? QObject::tr(
                     "%1 exists, and a recording never replaces a file. Choose another name.")
                     .arg(fromPath(job.output))
               : QString();
}

/// Empty where there is none to be found.
std::filesystem::path fileWithFunction(const RecordChoices& choices, const RecordRequest& request,
                                       const std::filesystem::path& folder) {
    if (!choices.functionFile.isEmpty()) {
        return folder / typedPath(choices.functionFile);
    }
    if (request.target == RecordTarget::Process) {
        return request.pid == 0 ? "" : "/proc/" + std::to_string(request.pid) + "/exe";
    }
    return request.command.empty() ? "" : findProgram(request.command.front(), folder);
}

QString missingChoice(const RecordRequest& request) {
    if (request.target == RecordTarget::Command && request.command.empty()) {
        return QObject::tr("Type the command to record.");
    }
    if (request.target == RecordTarget::Process && request.pid == 0) {
        return QObject::tr("Choose the process to record.");
    }
    if (request.preset == RecordPreset::Function && request.function.empty()) {
        return QObject::tr("Type the function to time.");
    }
    return request.preset == RecordPreset::Function && request.binary.empty()
               ? QObject::tr("Type the program or library that holds the function.")
               : QString();
}

} // namespace

RecordChoices rememberedRecordChoices() {
    const uint preset = remembered("record/preset").toUInt();
    const QString folder = remembered("record/folder").toString();
    return {.preset = recordPresets()[preset < recordPresets().size() ? preset : 0].preset,
            .unwinding =
                remembered("record/dwarf").toBool() ? Unwinding::Dwarf : Unwinding::FramePointers,
            .command = remembered("record/command").toString(),
            .folder = QFileInfo(folder).isDir() ? folder : QDir::currentPath(),
            .function = remembered("record/function").toString(),
            .functionFile = remembered("record/functionFile").toString()};
}

void rememberRecordChoices(const RecordChoices& choices) {
    remember("record/preset", static_cast<uint>(choices.preset));
    remember("record/dwarf", choices.unwinding == Unwinding::Dwarf);
    remember("record/command", choices.command);
    remember("record/function", choices.function);
    remember("record/functionFile", choices.functionFile);
    remember("record/folder", QDir(fromPath(typedPath(choices.folder))).absolutePath());
}

RecordSetup::RecordSetup(Activity& activity, QObject* parent)
    : QObject(parent), machineQuery_(activity), processQuery_(activity) {
    processes_.setHorizontalHeaderLabels(
        {tr("PID"), tr("Name"), tr("CPU time"), tr("Command line")});
}

void RecordSetup::inspectMachine() {
    machineQuery_.run([](const std::stop_token&) { return perfscope::inspectMachine(findPerf()); },
                      [this](RecordingMachine machine) {
                          machine_ = std::move(machine);
                          Q_EMIT machineChanged();
                      });
}

void RecordSetup::listProcesses() {
    processQuery_.run(
        [](const std::stop_token&) {
            return runningProcesses(geteuid() == 0 ? std::nullopt : std::optional(geteuid()));
        },
        [this](const std::vector<RunningProcess>& processes) { showProcesses(processes); });
}

void RecordSetup::showProcesses(const std::vector<RunningProcess>& processes) {
    const auto cell = [](const std::string& text, const QVariant& number = {}) {
        auto* item = new QStandardItem(toQString(text));
        item->setData(number.isValid() ? number : item->text(), Qt::UserRole);
        item->setTextAlignment(Qt::AlignVCenter |
                               (number.isValid() ? Qt::AlignRight : Qt::AlignLeft));
        return item;
    };
    processes_.setRowCount(0);
    for (const RunningProcess& process : processes) {
        processes_.appendRow({cell(std::to_string(process.pid), process.pid), cell(process.name),
                              cell(formatDuration(process.cpuTime), qulonglong{process.cpuTime}),
                              cell(process.commandLine)});
    }
}

bool RecordSetup::isUnavailable(RecordPreset preset) const {
    return machine_ && !planRecording({.preset = preset}, *machine_).obstacle.empty();
}

RecordPreview RecordSetup::preview(const RecordChoices& choices) const {
    if (!machine_) {
        return {.obstacle = tr("Finding out what this machine can record…"), .isIncomplete = true};
    }
    RecordPreview preview;
    RecordJob& job = preview.job;
    job.machine = *machine_;
    job.folder = toPath(QDir(fromPath(typedPath(choices.folder))).absolutePath());
    job.output = job.folder / (choices.fileName.isEmpty() ? freeTraceName(job.folder)
                                                          : typedPath(choices.fileName));
    RecordRequest request{choices.preset, choices.unwinding, choices.target, {},
                          choices.pid,    job.output};
    QString commandError;
    try {
        if (choices.target == RecordTarget::Command) {
            request.command = splitCommand(toPath(choices.command).string());
        }
    } catch (const UsageError& error) {
        commandError = toQString(error.what());
    }
    request.function = choices.function.trimmed().toStdString();
    request.binary = fileWithFunction(choices, request, job.folder);
    request.probeGroup += "_" + std::to_string(getpid());
    job.plan = planRecording(request, *machine_);
    preview.line = toQString(job.plan.line());
    for (const QString& obstacle :
         {toQString(job.plan.obstacle), commandError, obstacleOfFiles(job)}) {
        if (!obstacle.isEmpty()) {
            preview.obstacle = obstacle;
            return preview;
        }
    }
    preview.obstacle = missingChoice(request);
    preview.isIncomplete = !preview.obstacle.isEmpty();
    return preview;
}

} // namespace perfscope
