#include "ui/models/offcpu/wait_navigation.h"

#include "core/query/waits/wait_description.h"
#include "ui/models/qt_text.h"

namespace perfscope {

std::optional<Wait> currentWait(const Session& session) {
    const std::optional<Moment>& moment = session.moment();
    if (!moment || !moment->thread) {
        return std::nullopt;
    }
    const std::optional<Wait> wait = waitAt(session.trace(), *moment->thread, moment->range.begin);
    return wait && wait->range == moment->range ? wait : std::nullopt;
}

void chooseWait(Session& session, const Wait& wait) {
    std::vector<DetailSection> sections = describeWait(session.profile(), wait);
    if (waitOfWaker(session.trace(), wait)) {
        sections.front().rows.push_back(
            {"Go to the waker", kFollowWakerShortcut, "Shows what the waker had waited for."});
    }
    session.setMoment(Moment{.range = wait.range, .thread = wait.thread});
    session.inspect(sections);
}

void revealWait(Session& session, const Wait& wait) {
    chooseWait(session, wait);
    session.reveal(*session.moment());
}

void followWaker(Session& session) {
    const std::optional<Wait> wait = currentWait(session);
    if (!wait) {
        session.announce("Click a wait in the timeline or the Off-CPU tab first.");
    } else if (const std::optional<Wait> next = waitOfWaker(session.trace(), *wait)) {
        revealWait(session, *next);
    } else if (!wait->wakeup) {
        session.announce("The trace has no wake-up for this wait.");
    } else {
        session.announce(QString("The chain of wakers ends with %1.")
                             .arg(toQString(wakerLabel(session.trace(), *wait))));
    }
}

} // namespace perfscope
