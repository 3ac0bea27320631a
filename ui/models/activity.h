// Counts unfinished work, so that `render` and tests know when the window shows its final state.
#pragma once

#include <QObject>
#include <QPointer>

namespace perfscope {

/// For the GUI thread only.
class Activity : public QObject {
    Q_OBJECT

public:
    /// Work is unfinished while one of these lives. Hold one across a timer that changes a view.
    class Token {
    public:
        explicit Token(Activity& activity);
        Token(const Token&) = delete;
        Token& operator=(const Token&) = delete;
        ~Token();

    private:
        QPointer<Activity> activity_;
    };

    bool isIdle() const { return count_ == 0; }

Q_SIGNALS:
    /// Comes from the event loop, and only if nothing has started since the last work ended.
    void becameIdle();
    void becameBusy();

private:
    int count_ = 0;
};

} // namespace perfscope
