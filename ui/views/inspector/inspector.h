// The pane that shows every field of what the user pointed at.
#pragma once

#include "ui/models/inspector/inspector_model.h"

#include <QLabel>
#include <QToolButton>
#include <QWidget>

namespace perfscope {

class DetailsView;
class EmptyState;

class Inspector : public QWidget {
    Q_OBJECT

public:
    explicit Inspector(Session& session, QWidget* parent = nullptr);

private:
    void showSubject();
    /// Empty unless the current row is a field of the sample.
    std::string filterForCurrentRow() const;
    void addFilterActions();

    InspectorModel model_;
    QLabel* title_;
    QToolButton* dismiss_;
    DetailsView* details_;
    EmptyState* failure_;
    QLabel* hint_;
};

} // namespace perfscope
