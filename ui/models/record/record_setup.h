// The choices of the Record dialog, and the job or the obstacle that follows from them.
#pragma once

#include "core/record/processes.h"
#include "ui/models/query_runner.h"
#include "ui/models/record/recorder.h"

#include <QStandardItemModel>

#include <optional>

namespace perfscope {

/// As the user typed them.
struct RecordChoices {
    RecordPreset preset = RecordPreset::Cpu;
    Unwinding unwinding = Unwinding::FramePointers;
    RecordTarget target = RecordTarget::Command;
    QString command;
    pid_t pid = 0;
    QString folder;
    /// Within `folder` unless absolute. Empty for the first free name.
    QString fileName;
    /// For RecordPreset::Function. An empty file is the target's own program.
    QString function;
    QString functionFile;
};

/// Those of the last recording, without its process and file.
RecordChoices rememberedRecordChoices();
void rememberRecordChoices(const RecordChoices& choices);

struct RecordPreview {
    RecordJob job;
    /// The job's arguments, quoted for a shell.
    QString line;
    /// Why it cannot run; empty when it can.
    QString obstacle;
    /// The obstacle is only that something is still to be chosen.
    bool isIncomplete = false;
};

class RecordSetup : public QObject {
    Q_OBJECT

public:
    enum ProcessColumn { Pid, Name, CpuTime, CommandLine };

    explicit RecordSetup(Activity& activity, QObject* parent = nullptr);

    /// These two work in the background.
    void inspectMachine();
    void listProcesses();

    /// Whether this machine is known to be unable to run it.
    bool isUnavailable(RecordPreset preset) const;
    RecordPreview preview(const RecordChoices& choices) const;
    /// Qt::UserRole holds the value to sort by.
    QStandardItemModel& processes() { return processes_; }

Q_SIGNALS:
    void machineChanged();

private:
    void showProcesses(const std::vector<RunningProcess>& processes);

    std::optional<RecordingMachine> machine_;
    QStandardItemModel processes_;
    QueryRunner machineQuery_;
    QueryRunner processQuery_;
};

} // namespace perfscope
