#include "ui/models/navigation.h"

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

void choosePlace(Session& session, const RowPlace& place,
                 const std::vector<DetailSection>& details) {
    if (place.moment) {
        session.setMoment(place.moment);
    }
    if (place.moment && place.moment->span) {
        return;
    }
    if (const std::optional<Wait> wait = place.moment ? currentWait(session) : std::nullopt) {
        std::vector<DetailSection> sections = describeWait(session.profile(), *wait);
        if (waitOfWaker(session.trace(), *wait)) {
            sections.front().rows.push_back(
                {"Go to the waker", kFollowWakerShortcut, "Shows what the waker had waited for."});
        }
        session.inspect(sections);
    } else if (place.sample) {
        session.setCurrentSample(place.sample);
    } else {
        session.inspect(details);
    }
}

void revealPlace(Session& session, const RowPlace& place) {
    choosePlace(session, place);
    if (place.moment) {
        session.reveal(*place.moment);
    }
}

void followWaker(Session& session) {
    const std::optional<Wait> wait = currentWait(session);
    if (!wait) {
        session.announce("Click a wait in the timeline or the Off-CPU tab first.");
    } else if (const std::optional<Wait> next = waitOfWaker(session.trace(), *wait)) {
        revealPlace(session, {.moment = Moment{next->range, next->thread}});
    } else if (!wait->wakeup) {
        session.announce("The trace has no wake-up for this wait.");
    } else {
        session.announce(QString("The chain of wakers ends with %1.")
                             .arg(toQString(wakerLabel(session.trace(), *wait))));
    }
}

} // namespace perfscope
