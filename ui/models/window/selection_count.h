// How many samples the selection holds.
#pragma once

#include "ui/models/session_model.h"

namespace perfscope {

class SelectionCount : public SessionModel {
public:
    explicit SelectionCount(Session& session) : SessionModel(session, kSampleChanges) {}

    /// Absent while it is not known.
    std::optional<std::size_t> count() const {
        return isPending() || !error().isEmpty() ? std::nullopt : std::optional(count_);
    }

private:
    void refresh() override {
        query(
            [](const Scope& now, const std::stop_token& stop) { return now.samples(stop).size(); },
            [this](std::size_t count) { count_ = count; });
    }

    std::size_t count_ = 0;
};

} // namespace perfscope
