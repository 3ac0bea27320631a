// Optimised C++ with inlining, threads, a shared library, the vDSO and a signal handler.
#include "cpu_time.h"

#include <pthread.h>
#include <signal.h>

extern "C" void library_work(long milliseconds);

namespace mixed {

volatile long sink;

template <int Depth>
struct Tower {
    __attribute__((noipa)) static void climb(long size) {
        // A frame of varying size makes the unwinder follow the frame pointer's rule.
        auto* room = static_cast<volatile char*>(__builtin_alloca(size));
        room[0] = 1;
        if constexpr (Depth == 0) {
            library_work(2);
        } else {
            Tower<Depth - 1>::climb(size + 16);
        }
        sink = room[0];
    }
};

inline __attribute__((always_inline)) void readClocks() {
    timespec now{};
    for (int round = 0; round < 20000; ++round) {
        clock_gettime(CLOCK_MONOTONIC, &now);
    }
}

__attribute__((noipa)) void onSignal(int /*signal*/) {
    Tower<1>::climb(8);
    sink = 1;
}

__attribute__((noipa)) void* run(void* /*argument*/) {
    const auto step = []() __attribute__((always_inline)) { readClocks(); };
    while (thread_milliseconds() < 100) {
        Tower<3>::climb(8);
        step();
        raise(SIGUSR1);
    }
    return nullptr;
}

} // namespace mixed

int main() {
    signal(SIGUSR1, mixed::onSignal);
    pthread_t thread{};
    pthread_create(&thread, nullptr, mixed::run, nullptr);
    mixed::run(nullptr);
    return pthread_join(thread, nullptr);
}
