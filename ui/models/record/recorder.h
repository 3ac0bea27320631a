// Runs one `perf record` at a time, and says what came of it.
#pragma once

#include "core/record/presets.h"

#include <QElapsedTimer>
#include <QObject>
#include <QProcess>
#include <QTimer>

#include <filesystem>
#include <string>

namespace perfscope {

/// A recording that is ready to run.
struct RecordJob {
    RecordPlan plan;
    RecordingMachine machine;
    std::filesystem::path folder;
    /// Absolute.
    std::filesystem::path output;
};

struct RecordOutcome {
    /// Empty when there is nothing to open.
    std::filesystem::path trace;
    /// Empty when all went well.
    QString problem;
};

/// As a shell in `folder` would find it; empty if it would not.
std::filesystem::path findProgram(const std::filesystem::path& program,
                                  const std::filesystem::path& folder);

class Recorder : public QObject {
    Q_OBJECT

public:
    explicit Recorder(QObject* parent = nullptr);
    /// Stops a recording, and gives perf a few seconds to finish its file.
    ~Recorder() override;

    /// `finished` follows, also when it cannot start.
    void start(RecordJob job);
    /// The first call is Ctrl+C to perf and the command. The next kills the command, so that perf
    /// can finish the trace; once the command is gone, it kills perf.
    void stop();

    bool isRunning() const { return perf_.state() != QProcess::NotRunning; }
    bool isStopping() const { return isRunning() && wasStopped_; }
    /// "3.2 s, 1.4 MiB"
    QString progress() const;
    /// The end of what perf and the command have printed, as plain text.
    QString output() const;

Q_SIGNALS:
    /// A few times a second while it runs.
    void progressed();
    void finished(const perfscope::RecordOutcome& outcome);

private:
    void run(std::span<const std::string> command);
    void startRemover();
    void removeProbes();
    void takeOutput();
    void finish();
    RecordOutcome judge() const;

    RecordJob job_;
    QProcess perf_;
    /// Removes the probes once its input is closed, which also happens if this program is killed.
    QProcess remover_;
    bool isAddingProbes_ = false;
    QTimer ticker_;
    QElapsedTimer clock_;
    std::string output_;
    bool wasStopped_ = false;
};

} // namespace perfscope
