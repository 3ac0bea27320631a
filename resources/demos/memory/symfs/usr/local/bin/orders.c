/* The program that the simulated memory trace describes. It gives that trace its names, and was
 * never run for it. Built with:
 *     cc -O0 -no-pie -Wl,-u,__preinit_array_start,--section-start=.init_array=0x403000 orders.c */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { kCacheBytes = 64 << 20, kRounds = 100000 };

/* One counter for each clerk, side by side in one cache line. */
_Alignas(64) volatile int receipts[2];

int checksum(const char* text) {
    int sum = 0;
    while (*text != '\0') {
        sum += *text++;
    }
    return sum;
}

int parse_item(const char* text) {
    return atoi(text);
}

int parse_order(const char* text) {
    return checksum(text) + parse_item(text);
}

void post_to_ledger(size_t number, int amount) {
    receipts[number] += amount;
}

void* clerk(void* number) {
    for (int round = 0; round < kRounds; ++round) {
        post_to_ledger((size_t)number, parse_order("12 pens"));
    }
    return NULL;
}

void fill_cache(char* cache) {
    memset(cache, 1, kCacheBytes);
}

void* buyer(void* cache) {
    fill_cache(cache);
    return NULL;
}

int main(void) {
    pthread_t threads[3];
    pthread_create(&threads[0], NULL, clerk, (void*)0);
    pthread_create(&threads[1], NULL, clerk, (void*)1);
    pthread_create(&threads[2], NULL, buyer, malloc(kCacheBytes));
    for (int index = 0; index < 3; ++index) {
        pthread_join(threads[index], NULL);
    }
    return 0;
}
