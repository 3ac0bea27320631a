// Shows DetailSections as a tree of names and values.
#pragma once

#include "ui/models/details_model.h"
#include "ui/models/session.h"

#include <QLabel>
#include <QTreeView>

#include <map>
#include <string>

namespace perfscope {

/// Each section aligns its own values. Explanations are tooltips, and in numbered lists, such as
/// a stack, they also follow the value.
class DetailsView : public QTreeView {
    Q_OBJECT

public:
    /// `name` is its accessible name and its object name.
    DetailsView(Session& session, const QString& name, QWidget* parent = nullptr);

    /// Long sections start closed. One that the user opened or closed stays so, by its title.
    void setSections(std::vector<DetailSection> sections);
    const std::vector<DetailSection>& sections() const { return model_.sections(); }
    /// Null on the title of a section.
    const DetailRow* currentRow() const { return model_.rowAt(currentIndex()); }

    /// Makes a label that shows the current row in full, and hides while there is none.
    QLabel* createRowLabel();

private:
    DetailsModel model_;
    std::map<std::string, bool> isOpenByTitle_;
    bool isFilling_ = false;
};

} // namespace perfscope
