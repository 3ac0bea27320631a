#include "ui/models/query_runner.h"

#include "core/base/errors.h"
#include "tests/support/catch.h"
#include "ui/models/session.h"

#include <QCoreApplication>

#include <latch>

namespace perfscope::test {

TEST_CASE("Only the latest job's result is delivered", "[shell]") {
    Session session;
    QueryRunner runner(session.activity());
    std::vector<int> delivered;
    for (int job = 1; job <= 3; ++job) {
        runner.run([job](const std::stop_token&) { return job; },
                   [&](int result) { delivered.push_back(result); });
    }
    CHECK_FALSE(session.isSettled());
    waitUntilSettled(session);
    CHECK(delivered == std::vector{3});
}

TEST_CASE("A job that throws gives its message and no result", "[shell]") {
    Session session;
    QueryRunner runner(session.activity());
    QString heard;
    QObject::connect(&runner, &QueryRunner::failed, [&](const QString& text) { heard += text; });
    runner.run([](const std::stop_token&) -> int { throw Error("the disk is gone"); },
               [&](int) { heard += "a result"; });
    waitUntilSettled(session);
    CHECK(heard == "the disk is gone");
}

TEST_CASE("Destroying a runner stops its job without waiting for it", "[shell]") {
    Session session;
    std::latch destroyed(1);
    bool sawStop = false;
    bool delivered = false;
    {
        QueryRunner runner(session.activity());
        runner.run(
            [&](const std::stop_token& stop) {
                destroyed.wait();
                return sawStop = stop.stop_requested();
            },
            [&](bool) { delivered = true; });
    }
    CHECK(session.isSettled());
    destroyed.count_down();
    waitForBackgroundJobs();
    QCoreApplication::processEvents();
    CHECK(sawStop);
    CHECK_FALSE(delivered);
}

} // namespace perfscope::test
