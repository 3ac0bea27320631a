// Runs a model's queries off the GUI thread, and delivers only the result of the latest.
#pragma once

#include "ui/models/activity.h"

#include <QDeadlineTimer>
#include <QObject>
#include <QString>

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <utility>

namespace perfscope {

/// One job runs at a time: a new one stops the last, and starts when that has ended. Destroying
/// the runner stops its job without waiting, so `work` must own what it reads: never `this`.
class QueryRunner : public QObject {
    Q_OBJECT

public:
    explicit QueryRunner(Activity& activity, QObject* parent = nullptr);
    ~QueryRunner() override;

    /// `work(const std::stop_token&)` runs on a pool and returns a value. `done(value)` runs on
    /// the GUI thread, unless the job was stopped or threw.
    template <typename Work, typename Done>
    void run(Work work, Done done) {
        start([work = std::move(work),
               done = std::move(done)](const std::stop_token& stop) mutable -> Delivery {
            auto result = std::make_shared<decltype(work(stop))>(work(stop));
            return [result, done = std::move(done)]() mutable { done(std::move(*result)); };
        });
    }

    void cancel();
    /// Whether a result is still to come.
    bool isRunning() const { return busy_.has_value(); }

Q_SIGNALS:
    /// The latest job threw. The message is plain text, for the user.
    void failed(const QString& message);
    void runningChanged(bool running);

private:
    using Delivery = std::function<void()>;
    using Job = std::function<Delivery(const std::stop_token&)>;

    void start(Job job);
    void launch();
    void finish(const Delivery& delivery, const QString& error);
    void setRunning(bool running);

    Activity& activity_;
    std::optional<Activity::Token> busy_;
    std::stop_source stop_;
    bool inFlight_ = false;
    Job next_;
};

/// Frees something large without stalling the GUI thread.
void releaseInBackground(std::shared_ptr<const void> garbage);

/// Waits for every job, also those of destroyed runners. None may outlive the QApplication.
void waitForBackgroundJobs(QDeadlineTimer deadline = QDeadlineTimer::Forever);

} // namespace perfscope
