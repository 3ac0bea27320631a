#include "ui/views/timeline/key_navigator.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace perfscope {

namespace {

/// In a second, a key multiplies the window's length by 2 to the `zoom`, and moves it `pan` times.
struct KeyMotion {
    int key;
    double zoom;
    double pan;
};
constexpr std::array<KeyMotion, 7> kKeyMotions{{{Qt::Key_W, -4, 0},
                                                {Qt::Key_Plus, -4, 0},
                                                {Qt::Key_Equal, -4, 0},
                                                {Qt::Key_S, 4, 0},
                                                {Qt::Key_Minus, 4, 0},
                                                {Qt::Key_A, 0, -1.2},
                                                {Qt::Key_D, 0, 1.2}}};
constexpr double kTapSeconds = 0.06;
constexpr int kFrameMilliseconds = 16;

const KeyMotion* motionOf(int key) {
    const auto* found = std::ranges::find(kKeyMotions, key, &KeyMotion::key);
    return found == kKeyMotions.end() ? nullptr : found;
}

} // namespace

KeyNavigator::KeyNavigator(TimeViewport& viewport) : viewport_(viewport) {
    timer_.setInterval(kFrameMilliseconds);
    timer_.setTimerType(Qt::PreciseTimer);
    timer_.callOnTimeout([this] {
        const double seconds = std::min(static_cast<double>(clock_.restart()) / 1000, kTapSeconds);
        for (const int key : held_) {
            advance(key, seconds);
        }
    });
}

void KeyNavigator::advance(int key, double seconds) {
    const KeyMotion& motion = *motionOf(key);
    if (motion.pan != 0) {
        viewport_.pan(motion.pan * seconds);
    } else {
        viewport_.zoomAtFocus(std::exp2(motion.zoom * seconds));
    }
}

bool KeyNavigator::press(const QKeyEvent& event) {
    if (motionOf(event.key()) == nullptr) {
        return false;
    }
    if (!event.isAutoRepeat()) {
        advance(event.key(), kTapSeconds);
        held_.insert(event.key());
        clock_.start();
        timer_.start();
    }
    return true;
}

bool KeyNavigator::release(const QKeyEvent& event) {
    if (event.isAutoRepeat()) {
        return held_.contains(event.key());
    }
    // Letting go of Shift first turns a held "+" into another key, whose release must stop it.
    const bool wasHeld = held_.erase(event.key()) > 0;
    if (!wasHeld || held_.empty()) {
        releaseAll();
    }
    return wasHeld;
}

void KeyNavigator::releaseAll() {
    held_.clear();
    timer_.stop();
}

} // namespace perfscope
