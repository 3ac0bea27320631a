// The base of models that follow the session, and that query only while their view is shown.
#pragma once

#include "ui/models/query_runner.h"
#include "ui/models/session.h"

#include <QObject>

#include <optional>
#include <utility>

namespace perfscope {

/// A subclass implements `refresh` with `query`, and its view calls `activateWhileShown`.
class SessionModel : public QObject {
    Q_OBJECT

public:
    /// With Change::Names among `dependsOn`, the first query waits for the first names.
    SessionModel(Session& session, Changes dependsOn, QObject* parent = nullptr);

    Session& session() const { return session_; }

    /// An inactive model runs no query, and catches up when it becomes active.
    void setActive(bool active);
    bool isActive() const { return active_; }
    /// Whether the result is out of date, or there is none yet.
    bool isPending() const { return stale_ || runner_.isRunning(); }
    /// Why the last query failed; empty if it did not.
    const QString& error() const { return error_; }

Q_SIGNALS:
    /// A query has ended: its result is in place, or `error` says why not.
    void updated();

protected:
    /// Runs from the event loop, once for any number of changes.
    virtual void refresh() = 0;
    /// For a change in the model's own options.
    void invalidate();

    /// `work(const Scope&, const std::stop_token&)` runs off the GUI thread and must not
    /// capture `this`. `done(result)` stores what it returned.
    template <typename Work, typename Done>
    void query(Work work, Done done) {
        runner_.run([scope = session_.scope(), work = std::move(work)](
                        const std::stop_token& stop) { return work(scope, stop); },
                    [this, done = std::move(done)](auto&& result) {
                        done(std::forward<decltype(result)>(result));
                        Q_EMIT updated();
                    });
    }

private:
    bool canRefresh() const;
    void schedule();

    Session& session_;
    QueryRunner runner_;
    bool needsNames_;
    bool active_ = false;
    bool stale_ = true;
    std::optional<Activity::Token> scheduled_;
    QString error_;
};

} // namespace perfscope
