#include "ui/models/query_runner.h"

#include "core/base/errors.h"

#include <QCoreApplication>
#include <QThreadPool>

#include <new>

namespace perfscope {
namespace {

/// Jobs wait for one another and leave their loops to oneTBB, so cores do not limit their number.
constexpr int kMostJobsAtOnce = 64;

QThreadPool& jobPool() {
    static QThreadPool* const pool = [] {
        auto* created = new QThreadPool;
        created->setMaxThreadCount(kMostJobsAtOnce);
        return created;
    }();
    return *pool;
}

} // namespace

QueryRunner::QueryRunner(Activity& activity, QObject* parent)
    : QObject(parent), activity_(activity) {}

QueryRunner::~QueryRunner() {
    stop_.request_stop();
}

void QueryRunner::cancel() {
    stop_.request_stop();
    next_ = nullptr;
    setRunning(false);
}

void QueryRunner::start(Job job) {
    stop_.request_stop();
    next_ = std::move(job);
    setRunning(true);
    if (!inFlight_) {
        launch();
    }
}

void QueryRunner::launch() {
    inFlight_ = true;
    stop_ = {};
    jobPool().start([runner = QPointer(this), job = std::exchange(next_, nullptr),
                     stop = stop_.get_token()]() mutable {
        Delivery delivery;
        QString error;
        try {
            delivery = job(stop);
            throwIfStopped(stop);
        } catch (const Cancelled&) {
            delivery = nullptr;
        } catch (const std::bad_alloc&) {
            error = tr("There is not enough memory.");
        } catch (const std::exception& exception) {
            error = QString::fromUtf8(exception.what());
        }
        job = nullptr;
        auto report = [runner, delivery = std::move(delivery), error] {
            if (runner != nullptr) {
                runner->finish(delivery, error);
            }
        };
        QMetaObject::invokeMethod(QCoreApplication::instance(), std::move(report),
                                  Qt::QueuedConnection);
    });
}

void QueryRunner::finish(const Delivery& delivery, const QString& error) {
    inFlight_ = false;
    if (next_) {
        launch();
        return;
    }
    if (stop_.stop_requested()) {
        return;
    }
    const Activity::Token delivering(activity_);
    setRunning(false);
    if (delivery) {
        delivery();
    } else if (!error.isEmpty()) {
        Q_EMIT failed(error);
    }
}

void QueryRunner::setRunning(bool running) {
    if (running == isRunning()) {
        return;
    }
    if (running) {
        busy_.emplace(activity_);
    } else {
        busy_.reset();
    }
    Q_EMIT runningChanged(running);
}

void releaseInBackground(std::shared_ptr<const void> garbage) {
    jobPool().start([garbage = std::move(garbage)]() mutable { garbage.reset(); });
}

void waitForBackgroundJobs(QDeadlineTimer deadline) {
    jobPool().waitForDone(static_cast<int>(deadline.remainingTime()));
}

} // namespace perfscope
