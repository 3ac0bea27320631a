"""Records the benchmark's traces. A trace that is already in the folder is kept."""

import os
import random
import subprocess
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORES = len(os.sched_getaffinity(0))
PERIOD_NS = 20_000

DEEP_MAIN = """
static void* work(void* seed) {
    unsigned long state = (unsigned long)seed;
    for (;;) {
        state = state * 6364136223846793005UL + 1442695040888963407UL;
        f0(state >> 20);
    }
}
int main(int argc, char** argv) {
    pthread_t thread;
    for (long n = 0; n < 16; ++n) pthread_create(&thread, 0, work, (void*)n);
    while (clock() < atof(argv[1]) * CLOCKS_PER_SEC) usleep(10000);
}
"""


def deep_program(folder: Path) -> Path:
    """4,000 functions in 20 layers; in most layers a function calls one of two in the next."""
    program = folder / "deep"
    if program.exists():
        return program
    layers, width, choice = 20, 200, random.Random(1)
    lines = ["#include <pthread.h>", "#include <stdlib.h>", "#include <time.h>",
             "#include <unistd.h>"]
    for number in reversed(range(layers * width)):
        layer = number // width
        first, second = ((layer + 1) * width + choice.randrange(width) for _ in range(2))
        if layer == layers - 1:
            body = "for (volatile int n = 0; n < 300; ++n) {}"
        elif layer % 4 == 3:
            body = f"f{first}(path);"
        else:
            body = f"if (path & 1) f{first}(path >> 1); else f{second}(path >> 1);"
        lines.append(f"void f{number}(unsigned long path) {{ {body} }}")
    source = folder / "deep.c"
    source.write_text("\n".join(lines) + DEEP_MAIN)
    subprocess.run(["gcc", "-O0", "-g", "-pthread", "-o", program, source], check=True)
    return program


def sampling(period_ns: int, *options: str) -> list[str]:
    return ["-e", "cpu-clock", "-c", str(period_ns), "--sample-cpu", *options]


def cpu_seconds(samples: float, period_ns: int) -> float:
    return samples * period_ns / 1e9


def deep(folder: Path, samples: float, *options: str, period_ns: int = PERIOD_NS) -> list[str]:
    return [*sampling(period_ns, "-g", *options), "--",
            str(deep_program(folder)), str(cpu_seconds(samples, period_ns))]


def compilation(samples: float, period_ns: int, *options: str) -> list[str]:
    script = ('while :; do find core -name "*.cpp" | sort | '
              f"xargs -P {CORES} -n 1 g++ -std=c++23 -O2 -I. -S -o /dev/null 2>/dev/null; done")
    return [*sampling(period_ns, *options), "--",
            "timeout", str(cpu_seconds(samples, period_ns) / CORES), "sh", "-c", script]


def scheduling(samples: int) -> list[str]:
    events = "sched:sched_switch,sched:sched_waking,sched:sched_stat_runtime"
    return ["-e", events, "-g", "--", "perf", "bench", "sched", "pipe", "-l", str(samples // 7)]


def system_calls(count: int) -> list[str]:
    """The events of `perf trace record`, on two copies that each read and write a byte at a time."""
    copy = f"dd if=/dev/zero of=/dev/null bs=1 count={count // 4} status=none"
    return ["-R", "-c", "1", "-e", "raw_syscalls:sys_enter,raw_syscalls:sys_exit", "--",
            "sh", "-c", f"{copy} & {copy}; wait"]


RECORDINGS: dict[str, Callable[[Path], list[str]]] = {
    "deep": lambda folder: deep(folder, 2.1e6),
    "deep-z": lambda folder: deep(folder, 1.4e6, "-z"),
    "build": lambda folder: compilation(5.9e6, PERIOD_NS, "-g"),
    "sched": lambda folder: scheduling(2_300_000),
    "dwarf": lambda folder: compilation(146e3, 200_000, "--call-graph", "dwarf"),
    "syscalls": lambda folder: system_calls(5_000_000),
    "small": lambda folder: deep(folder, 8e3, period_ns=250_000),
}


def recorded(name: str, folder: Path) -> Path:
    trace = folder / f"{name}.data"
    if not trace.exists():
        partial = trace.with_suffix(".partial")
        subprocess.run(["perf", "record", "-q", "-N", "-m", "64M", "-o", partial,
                        *RECORDINGS[name](folder)], cwd=ROOT, stdout=subprocess.DEVNULL)
        partial.rename(trace)
    return trace
