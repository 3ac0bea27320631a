// Records a trace with perf, and opens it.
#pragma once

#include "ui/models/session.h"
#include "ui/views/record/record_form.h"

#include <QDialog>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>

namespace perfscope {

class RecordDialog : public QDialog {
    Q_OBJECT

public:
    RecordDialog(Session& session, QWidget* parent);

    /// During a recording this stops it instead, so that no trace is left behind unseen.
    void reject() override;

protected:
    void changeEvent(QEvent* event) override;

private:
    enum class Tone { Plain, Problem };

    void layOut();
    void showPreview();
    void showProgress();
    void showOutput();
    void showMessage(const QString& text, Tone tone);
    void startOrStop();
    void takeOutcome(const RecordOutcome& outcome);

    Session& session_;
    RecordSetup setup_;
    Recorder recorder_;
    RecordForm form_;
    QPlainTextEdit* line_;
    QLabel* message_;
    QPlainTextEdit* output_;
    QPushButton* copy_;
    QPushButton* run_;
    QPushButton* close_;
    /// What went wrong with the last recording, until a choice changes.
    QString problem_;
};

} // namespace perfscope
