#include "ui/models/record/recorder.h"

#include "core/base/errors.h"
#include "core/base/units.h"
#include "core/record/obstacles.h"
#include "core/record/processes.h"
#include "core/record/record_file.h"
#include "ui/models/qt_text.h"

#include <QFileInfo>
#include <QRegularExpression>
#include <QStandardPaths>

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

namespace perfscope {
namespace {

/// Runs in the child. In a session of their own, perf and the command can be signalled together,
/// and have no terminal on which to wait for input.
void detachPerf() {
    setsid();
    signal(SIGINT, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGINT);
}

/// Those after the program's own name.
QStringList argumentsOf(std::span<const std::string> command) {
    QStringList arguments;
    for (const std::string& argument : command.subspan(1)) {
        arguments << fromPath(argument);
    }
    return arguments;
}

/// perf now and then misses that its command did not start, and writes a trace of nothing.
void requireCommand(const RecordJob& job) {
    const std::vector<std::string>& words = job.plan.arguments;
    const auto dashes = std::ranges::find(words, "--");
    if (words.end() - dashes < 2) {
        return;
    }
    if (findProgram(dashes[1], job.folder).empty()) {
        throw Error(
            "perfscope could not start the command. Check its name, its folder, and that it is "
            "executable.");
    }
}

} // namespace

std::filesystem::path findProgram(const std::filesystem::path& program,
                                  const std::filesystem::path& folder) {
    return toPath(QStandardPaths::findExecutable(fromPath(
        program.has_parent_path() ? std::filesystem::absolute(folder / program) : program)));
}

Recorder::Recorder(QObject* parent) : QObject(parent) {
    constexpr int kTickMilliseconds = 250;
    ticker_.setInterval(kTickMilliseconds);
    perf_.setProcessChannelMode(QProcess::MergedChannels);
    perf_.setStandardInputFile(QProcess::nullDevice());
    perf_.setChildProcessModifier(detachPerf);
    connect(&ticker_, &QTimer::timeout, this, &Recorder::progressed);
    connect(&perf_, &QProcess::readyRead, this, &Recorder::takeOutput);
    connect(&perf_, &QProcess::finished, this, &Recorder::finish);
    connect(&perf_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart) {
            output_ = perf_.errorString().toStdString();
            finish();
        }
    });
}

Recorder::~Recorder() {
    constexpr int kPatienceMilliseconds = 3000;
    perf_.disconnect(this);
    if (isRunning()) {
        stop();
        if (!perf_.waitForFinished(kPatienceMilliseconds)) {
            stop();
            perf_.waitForFinished(kPatienceMilliseconds);
        }
        settleRecordFile(job_.output);
        removeProbes();
    }
}

void Recorder::start(RecordJob job) {
    job_ = std::move(job);
    output_.clear();
    wasStopped_ = false;
    try {
        requireCommand(job_);
        reserveRecordFile(job_.output);
    } catch (const Error& error) {
        Q_EMIT finished({{}, toQString(error.what())});
        return;
    }
    clock_.start();
    ticker_.start();
    perf_.setWorkingDirectory(fromPath(job_.folder));
    isAddingProbes_ = !job_.plan.before.empty();
    if (isAddingProbes_) {
        startRemover();
    }
    run(isAddingProbes_ ? job_.plan.before : job_.plan.arguments);
}

void Recorder::run(std::span<const std::string> command) {
    perf_.start(fromPath(job_.machine.perf.path), argumentsOf(command));
}

void Recorder::startRemover() {
    // A probe cannot go while perf still has it open. Status 254 says that there is none.
    const QString script =
        R"(read -r _; for try in 1 2 3 4; do { "$0" "$@" || [ $? = 254 ]; } && break; sleep 0.5; done)";
    remover_.setChildProcessModifier(setsid);
    remover_.setStandardOutputFile(QProcess::nullDevice());
    remover_.setStandardErrorFile(QProcess::nullDevice());
    remover_.start("/bin/sh", QStringList{"-c", script, fromPath(job_.machine.perf.path)} +
                                  argumentsOf(job_.plan.after));
}

void Recorder::removeProbes() {
    if (remover_.state() != QProcess::NotRunning) {
        remover_.closeWriteChannel();
        remover_.waitForFinished();
    }
}

void Recorder::stop() {
    // Until it has started, perf may not yet lead its own group.
    if (!isRunning() || !perf_.waitForStarted()) {
        return;
    }
    const auto leader = static_cast<pid_t>(perf_.processId());
    if (!std::exchange(wasStopped_, true)) {
        killpg(leader, SIGINT);
        return;
    }
    bool killedTheCommand = false;
    for (const RunningProcess& process : runningProcesses({})) {
        if (process.group == leader && process.pid != leader) {
            killedTheCommand |= kill(process.pid, SIGKILL) == 0;
        }
    }
    if (!killedTheCommand) {
        perf_.kill();
    }
}

QString Recorder::progress() const {
    return toQString(formatDuration(clock_.nsecsElapsed()) + ", " +
                     formatBytes(QFileInfo(fromPath(job_.output)).size()));
}

QString Recorder::output() const {
    static const QRegularExpression kTerminalCodes(R"(\x1b\[[0-9;?]*[A-Za-z]|[^\P{Cc}\n\t])");
    return QString::fromStdString(output_).remove(kTerminalCodes).trimmed();
}

void Recorder::takeOutput() {
    constexpr std::size_t kMostBytes = 8192;
    output_ += perf_.readAll().toStdString();
    output_.erase(0, output_.size() - std::min(output_.size(), kMostBytes));
}

void Recorder::finish() {
    if (isAddingProbes_ && !wasStopped_ && perf_.error() != QProcess::FailedToStart &&
        perf_.exitStatus() == QProcess::NormalExit && perf_.exitCode() == 0) {
        isAddingProbes_ = false;
        output_.clear();
        run(job_.plan.arguments);
        return;
    }
    removeProbes();
    ticker_.stop();
    Q_EMIT finished(judge());
}

RecordOutcome Recorder::judge() const {
    switch (settleRecordFile(job_.output)) {
    case RecordedFile::Empty:
        if (isAddingProbes_ && !wasStopped_) {
            return {
                {},
                tr("perf could not probe that function. It must have a symbol in that file, and "
                   "not be inlined everywhere; “perf probe -F -x FILE” lists those that do.")};
        }
        return {{},
                wasStopped_ ? tr("Stopped before anything was recorded.")
                            : toQString(explainFailure(output_, job_.plan.needs, job_.machine))};
    case RecordedFile::Unfinished:
        return {job_.output, tr("perf ended before it had finished the trace.")};
    case RecordedFile::Finished:
        break;
    }
    // perf ends in the way that its command did.
    if (wasStopped_ || (perf_.exitStatus() == QProcess::NormalExit && perf_.exitCode() == 0)) {
        return {job_.output, {}};
    }
    return {job_.output, (perf_.exitStatus() == QProcess::NormalExit
                              ? tr("The command failed with status %1. Its trace is open.")
                              : tr("Signal %1 ended the command. Its trace is open."))
                             .arg(perf_.exitCode())};
}

} // namespace perfscope
