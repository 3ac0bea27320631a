#include "ui/models/activity.h"

namespace perfscope {

Activity::Token::Token(Activity& activity) : activity_(&activity) {
    if (activity.count_++ == 0) {
        Q_EMIT activity.becameBusy();
    }
}

Activity::Token::~Token() {
    if (activity_ == nullptr || --activity_->count_ > 0) {
        return;
    }
    Activity* activity = activity_;
    const auto announce = [activity] {
        if (activity->isIdle()) {
            Q_EMIT activity->becameIdle();
        }
    };
    QMetaObject::invokeMethod(activity, announce, Qt::QueuedConnection);
}

} // namespace perfscope
