// The result of one query about the session's selection.
#pragma once

#include "ui/models/session_model.h"

namespace perfscope {

template <typename Result>
class QueryModel : public SessionModel {
public:
    using Work = std::function<Result(const Scope&, const std::stop_token&)>;

    QueryModel(Session& session, Changes dependsOn, Work work, QObject* parent = nullptr)
        : SessionModel(session, dependsOn, parent), work_(std::move(work)) {}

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
