"""Measures whole processes."""

import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
MOST_RUNS = 7
ENOUGH_SECONDS = 5.0


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


def run_once(command: Command) -> Cost | None:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                             stderr=subprocess.DEVNULL, env=os.environ | {"DEBUGINFOD_URLS": ""})
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    seconds = time.perf_counter() - start
    return Cost(seconds, usage.ru_maxrss / 1024) if child.returncode == 0 else None


def measure(command: Command) -> Cost | None:
    """The median of up to seven runs, which stop once they have taken 5 s. None on failure."""
    costs: list[Cost] = []
    while len(costs) < MOST_RUNS and sum(cost.seconds for cost in costs) < ENOUGH_SECONDS:
        cost = run_once(command)
        if cost is None:
            return None
        costs.append(cost)
    return Cost(statistics.median(cost.seconds for cost in costs),
                statistics.median(cost.mebibytes for cost in costs))


def bring_into_cache(trace: Path) -> None:
    with trace.open("rb", buffering=0) as file:
        while file.read(1 << 22):
            pass
