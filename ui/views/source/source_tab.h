// The Source tab: a function's source and disassembly side by side, linked, with their costs.
#pragma once

#include "ui/models/source/listing_model.h"
#include "ui/models/source/source_model.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QLayout;
class QPushButton;
class QSplitter;

namespace perfscope {

class EmptyState;
class ListingView;

class SourceTab : public QWidget {
    Q_OBJECT

public:
    SourceTab(Session& session, QWidget* parent);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QLayout* makeToolRow();
    QLayout* makeNoteRow();
    void showResult();
    void fillChoices();
    void showFile(std::uint32_t file);
    void showNote();
    SourceLine lineAt(int row) const {
        return {file_, static_cast<std::uint32_t>(lines_.at(row).place)};
    }
    /// The instructions of a line, with those that it inlines.
    std::set<int> instructionsOf(SourceLine line) const;
    void followLine(int row);
    void followInstruction(int row);
    void followBranch(int row);
    void locateSources();

    SourceModel model_;
    ListingModel lines_;
    ListingModel instructions_;
    std::uint32_t file_ = 0;
    /// What the listings show, which the model may already have replaced.
    std::shared_ptr<const Annotation> shown_;
    /// The function that was asked for and the one that was shown, to tell new code from new costs.
    std::pair<std::optional<FunctionKey>, FunctionKey> subject_;
    QComboBox* functions_;
    QComboBox* files_;
    QLabel* note_;
    QPushButton* locate_;
    QSplitter* panes_;
    ListingView* sourceView_;
    ListingView* codeView_;
    EmptyState* empty_ = nullptr;
};

} // namespace perfscope
