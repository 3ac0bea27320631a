// Samples itself on AArch64 or ppc64le, where the tests run it under qemu-user and perf cannot see
// it. It prints its code mappings, then the registers, in perf's order, and stack of each sample.
#define _GNU_SOURCE
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef __aarch64__
enum { REGISTER_COUNT = 33, STACK_POINTER = 31 };
#define REGISTERS(context) ((context)->uc_mcontext.regs)
#else
enum { REGISTER_COUNT = 37, STACK_POINTER = 1 };
#define REGISTERS(context) ((context)->uc_mcontext.gp_regs)
#endif

enum { SAMPLE_COUNT = 60, LARGEST_DUMP = 16384 };

static struct {
    unsigned long registers[REGISTER_COUNT];
    unsigned long size;
    unsigned char stack[LARGEST_DUMP];
} samples[SAMPLE_COUNT];
static volatile int taken;
static volatile int wanted;
static volatile unsigned long sink;
static unsigned long stack_top;

static void take_sample(int signal, siginfo_t* info, void* context) {
    if (taken < wanted) {
        memcpy(samples[taken].registers, REGISTERS((ucontext_t*)context), sizeof samples->registers);
        const unsigned long bottom = samples[taken].registers[STACK_POINTER];
        samples[taken].size = stack_top - bottom < LARGEST_DUMP ? stack_top - bottom : LARGEST_DUMP;
        memcpy(samples[taken].stack, (void*)bottom, samples[taken].size);
        ++taken;
    }
}

__attribute__((noipa)) void leaf(void) {
    sink = sink * 3 + 1;
}

__attribute__((noipa)) void middle(int size, int count) {
    char text[size];
    memset(text, 0, size);
    for (wanted = count; taken < count;) {
        leaf();
        __asm__ volatile("" : : "r"(text) : "memory");
        sink += strlen(text);
    }
}

__attribute__((noipa)) void outer(int count) {
    middle(24, count);
    ++sink;
}

#ifdef __aarch64__
// The kernel's trampoline, which lies in the vDSO that qemu-user lacks.
void trampoline(void);
__asm__(".text\nnop\n.type trampoline, %function\ntrampoline: mov x8, #139\nsvc #0\n"
        ".size trampoline, 8");

static void on_signal(int signal) {
    outer(SAMPLE_COUNT);
    ++sink;
}

static void work_in_handler(void) {
    enum { HAS_RESTORER = 0x04000000 };
    const unsigned long action[] = {(unsigned long)on_signal, HAS_RESTORER, (unsigned long)trampoline, 0};
    syscall(SYS_rt_sigaction, SIGUSR1, action, NULL, 8);
    raise(SIGUSR1);
}
#else
static void work_in_handler(void) {
    outer(SAMPLE_COUNT);
}
#endif

static int print_mappings(struct dl_phdr_info* binary, size_t size, void* program) {
    for (const ElfW(Phdr)* part = binary->dlpi_phdr; part < binary->dlpi_phdr + binary->dlpi_phnum; ++part) {
        if (part->p_type == PT_LOAD && (part->p_flags & PF_X) != 0) {
            printf("map\t%lx\t%lx\t%lx\t%s\n", binary->dlpi_addr + part->p_vaddr, part->p_memsz,
                   part->p_offset, *binary->dlpi_name != '\0' ? binary->dlpi_name : (char*)program);
        }
    }
    return 0;
}

int main(int argc, char** argv) {
    stack_top = (unsigned long)argv;
    const struct sigaction action = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    outer(SAMPLE_COUNT / 2);
    work_in_handler();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);

    dl_iterate_phdr(print_mappings, argv[0]);
    for (int sample = 0; sample < SAMPLE_COUNT; ++sample) {
        printf("sample\t");
        for (unsigned long byte = 0; byte < samples[sample].size; ++byte) {
            printf("%02x", samples[sample].stack[byte]);
        }
        for (int number = 0; number < REGISTER_COUNT; ++number) {
            printf("\t%lx", samples[sample].registers[number]);
        }
        printf("\n");
    }
    return 0;
}
