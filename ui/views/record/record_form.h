// The fields of the Record dialog: what to record, for which question, and where to.
#pragma once

#include "ui/models/record/record_setup.h"

#include <QButtonGroup>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QSortFilterProxyModel>
#include <QTreeView>
#include <QWidget>

namespace perfscope {

class RecordForm : public QWidget {
    Q_OBJECT

public:
    RecordForm(RecordSetup& setup, const RecordChoices& choices, QWidget* parent = nullptr);

    RecordChoices choices() const;
    /// Shown while no name is typed.
    void suggestFileName(const QString& name) { fileName_->setPlaceholderText(name); }

Q_SIGNALS:
    void changed();

private:
    void addTargetRows(const RecordChoices& choices);
    QWidget* makeProcessList();
    void addPresetRows(const RecordChoices& choices);
    void addFileRows(const RecordChoices& choices);
    QLineEdit* makeLineEdit(const QString& name, const QString& text,
                            const QString& placeholder) const;
    QWidget* withBrowseButton(QLineEdit* edit, const QString& purpose,
                              const std::function<void()>& browse);
    void addRow(const QString& label, QWidget* field, QWidget* buddy);
    void showTarget();
    void markPresets();

    RecordSetup& setup_;
    QFormLayout* rows_;
    QButtonGroup targets_;
    QButtonGroup presets_;
    QSortFilterProxyModel foundProcesses_;
    QWidget* commandRow_ = nullptr;
    QWidget* processRow_ = nullptr;
    QWidget* functionRow_ = nullptr;
    QLineEdit* function_ = nullptr;
    QLineEdit* functionFile_ = nullptr;
    QLineEdit* command_ = nullptr;
    QTreeView* processes_ = nullptr;
    QComboBox* unwinding_ = nullptr;
    QLineEdit* folder_ = nullptr;
    QLineEdit* fileName_ = nullptr;
};

} // namespace perfscope
