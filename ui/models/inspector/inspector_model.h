// What the inspector shows: the last thing pointed at, or else a summary of the selection.
#pragma once

#include "ui/models/session_model.h"

#include <vector>

namespace perfscope {

class InspectorModel : public SessionModel {
    Q_OBJECT

public:
    explicit InspectorModel(Session& session, QObject* parent = nullptr);

    const std::vector<DetailSection>& sections() const { return sections_; }
    /// The sample that the sections describe, if they describe one.
    std::optional<SampleIndex> sample() const { return shownSample_; }
    bool showsSelection() const { return subject_ == Subject::Selection; }
    void showSelection();

private:
    enum class Subject { Selection, Sample, Operation, Given };

    void refresh() override;
    void turnTo(Subject subject);

    Subject subject_ = Subject::Selection;
    std::vector<DetailSection> given_;
    std::vector<DetailSection> sections_;
    std::optional<SampleIndex> shownSample_;
};

} // namespace perfscope
