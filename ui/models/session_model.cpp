#include "ui/models/session_model.h"

namespace perfscope {

SessionModel::SessionModel(Session& session, Changes dependsOn, QObject* parent)
    : QObject(parent),
      session_(session),
      runner_(session.activity()),
      needsNames_(dependsOn.testFlag(Change::Names)) {
    session.onChange(dependsOn | Change::Trace, this, [this] { invalidate(); });
    connect(&session, &Session::loadingChanged, this, &SessionModel::schedule);
    connect(&runner_, &QueryRunner::failed, this, [this](const QString& message) {
        error_ = message;
        Q_EMIT updated();
    });
}

void SessionModel::setActive(bool active) {
    active_ = active;
    if (!active && runner_.isRunning()) {
        invalidate();
    }
    schedule();
}

void SessionModel::invalidate() {
    stale_ = true;
    runner_.cancel();
    schedule();
}

bool SessionModel::canRefresh() const {
    return stale_ && active_ && session_.hasTrace() && !(needsNames_ && session_.awaitsNames());
}

void SessionModel::schedule() {
    if (scheduled_ || !canRefresh()) {
        return;
    }
    scheduled_.emplace(session_.activity());
    const auto refreshNow = [this] {
        scheduled_.reset();
        if (canRefresh()) {
            stale_ = false;
            error_.clear();
            refresh();
        }
    };
    QMetaObject::invokeMethod(this, refreshNow, Qt::QueuedConnection);
}

} // namespace perfscope
