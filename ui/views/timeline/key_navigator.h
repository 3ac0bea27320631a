// W, A, S and D: a tap takes one step, and a held key glides.
#pragma once

#include "ui/models/timeline/time_viewport.h"

#include <QElapsedTimer>
#include <QKeyEvent>
#include <QTimer>

#include <set>

namespace perfscope {

class KeyNavigator {
public:
    explicit KeyNavigator(TimeViewport& viewport);

    /// Both return whether the key is one of its own.
    bool press(const QKeyEvent& event);
    bool release(const QKeyEvent& event);
    void releaseAll();

private:
    void advance(int key, double seconds);

    TimeViewport& viewport_;
    std::set<int> held_;
    QTimer timer_;
    QElapsedTimer clock_;
};

} // namespace perfscope
