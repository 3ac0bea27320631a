// The result of one query about the selection's memory accesses.
#pragma once

#include "ui/models/session_model.h"

namespace perfscope {

/// The snapshot's samples, or those of every event when its own has no accesses.
std::shared_ptr<const SampleSet> memorySamples(const Snapshot& snapshot,
                                               const std::stop_token& stop);

template <typename Result>
class MemoryModel : public SessionModel {
public:
    using Work = std::function<Result(const Snapshot&, const std::stop_token&)>;

    MemoryModel(Session& session, Changes dependsOn, Work work)
        : SessionModel(session, dependsOn), work_(std::move(work)) {}

    void setWork(Work work) {
        work_ = std::move(work);
        invalidate();
    }
    /// Empty before the first answer, and after a failure.
    const Result& result() const { return error().isEmpty() ? result_ : none_; }
    /// Why the query failed, or else `usual`.
    QString errorOr(const QString& usual) const { return error().isEmpty() ? usual : error(); }

protected:
    void refresh() override {
        query(work_, [this](Result result) { result_ = std::move(result); });
    }

private:
    Work work_;
    Result result_;
    Result none_;
};

} // namespace perfscope
