/* A server that handles 300 requests. Two are slow because they compute, two because they sleep,
 * and two because another thread holds a lock. It makes its own system calls, so that frame
 * pointers give whole stacks.
 * Build: gcc -O0 -g -static -pthread requests.c */
#define _GNU_SOURCE
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define STEP __attribute__((noinline))

static atomic_int catalogue_lock;
static atomic_int rebuilds_wanted;
static atomic_int rebuilds_begun;
static volatile unsigned long sink;

#ifdef __x86_64__
#define call(number, a, b, c)                                                                 \
    do {                                                                                      \
        long result = number;                                                                 \
        register long none __asm__("r10") = 0;                                                \
        __asm__ volatile("syscall" : "+a"(result) : "D"(a), "S"((long)b), "d"((long)c), "r"(none) \
                         : "rcx", "r11", "memory");                                           \
    } while (0)
#else
#define call(number, a, b, c) syscall(number, a, b, c, 0)
#endif

static STEP long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static unsigned long rounds_per_microsecond = 1;

#define work(microseconds)                                                              \
    for (unsigned long round = microseconds * rounds_per_microsecond; round > 0; --round) \
    sink = sink * 31 + round

static STEP void calibrate(void) {
    const long start = now();
    work(2000000);
    rounds_per_microsecond = 2000000 / (now() - start + 1) + 1;
}

static STEP void lock_catalogue(void) {
    while (atomic_exchange(&catalogue_lock, 1)) {
        call(SYS_futex, &catalogue_lock, FUTEX_WAIT_PRIVATE, 1);
    }
}

static STEP void rebuild_catalogue(void) { work(30000); }

static STEP void* indexer(void* unused) {
    for (int done = 0; done < 2; ++done) {
        while (rebuilds_wanted == done) {
            call(SYS_futex, &rebuilds_wanted, FUTEX_WAIT_PRIVATE, done);
        }
        lock_catalogue();
        ++rebuilds_begun;
        call(SYS_futex, &rebuilds_begun, FUTEX_WAKE_PRIVATE, 1);
        rebuild_catalogue();
        catalogue_lock = 0;
        call(SYS_futex, &catalogue_lock, FUTEX_WAKE_PRIVATE, 1);
    }
    return unused;
}

static STEP void start_rebuild(void) {
    const int before = rebuilds_wanted++;
    call(SYS_futex, &rebuilds_wanted, FUTEX_WAKE_PRIVATE, 1);
    while (rebuilds_begun == before) {
        call(SYS_futex, &rebuilds_begun, FUTEX_WAIT_PRIVATE, before);
    }
}

static STEP void parse_request(void) { work(300); }
static STEP void render_reply(void) { work(500); }
static STEP void compress_report(void) { work(40000); }

static STEP void ask_backend(void) {
    struct timespec delay = {0, 25000000};
    call(SYS_nanosleep, &delay, 0, 0);
}

STEP void handle_request(int number) {
    parse_request();
    if (number == 40 || number == 190) {
        compress_report();
    }
    if (number == 90 || number == 240) {
        ask_backend();
    }
    lock_catalogue();
    catalogue_lock = 0;
    render_reply();
}

int main(void) {
    pthread_t thread;
    calibrate();
    pthread_create(&thread, 0, indexer, 0);
    pthread_setname_np(thread, "indexer");
    for (int number = 0; number < 300; ++number) {
        if (number == 140 || number == 280) {
            start_rebuild();
        }
        handle_request(number);
    }
    return pthread_join(thread, 0);
}
