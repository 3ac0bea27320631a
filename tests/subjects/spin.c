// Works in the function WORK, partly in code that is inlined into it. It is also built as a plug-in.
// With an argument, it then forks, and the child works again before it runs that program.
#include "cpu_time.h"

#include <sys/wait.h>
#include <unistd.h>

#ifndef WORK
#define WORK work
#endif

volatile unsigned long counter;

static inline __attribute__((always_inline)) void scramble(unsigned long step) {
    counter = counter * 31 + step; // inlined line
}

__attribute__((noipa)) static void local_helper(void) {
    counter = 0;
}

__attribute__((noipa)) void WORK(long milliseconds) {
    const long end = thread_milliseconds() + milliseconds;
    while (thread_milliseconds() < end) {
        for (unsigned long step = 1; step < 20000; ++step) {
            scramble(step);  // calling line
            counter /= step; // dividing line
        }
        local_helper();
    }
}

int main(int argc, char** argv) {
    WORK(60);
    if (argc > 1 && fork() == 0) {
        WORK(60);
        execv(argv[1], argv + 1);
    }
    wait(NULL);
    return 0;
}
