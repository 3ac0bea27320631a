#!/usr/bin/env python3
"""Runs perfscope on mutated copies of traces, each under 2 GiB of address space and 10 seconds.

Every run must end with status 0, 1 or 3. The inputs of those that do not are kept.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ODD_WORDS = [0, 1, 2**15, 2**16 - 1, 2**31, 2**32 - 1, 2**40, 2**63, 2**64 - 2, 2**64 - 1]
VIEWS = {"offcpu": "offcpu", "tracepoints": "offcpu", "dtl": "dispatch", "dispatch": "dispatch",
         "memory": "memory", "pebs": "memory", "ibs": "memory", "faults": "memory"}


def mutated(original: bytes, choice: random.Random) -> bytes:
    data = bytearray(original)
    for _ in range(choice.choice([1, 2, 4, 16, 64])):
        # Headers and features lie at the two ends.
        near = choice.randrange(min(len(data), 4096))
        place = choice.choice([near, len(data) - 1 - near, *[choice.randrange(len(data))] * 4])
        if choice.random() < 0.5:
            data[place] = choice.randrange(256)
        else:
            width = choice.choice([2, 4, 8])
            place -= place % width
            data[place:place + width] = choice.choice(ODD_WORDS).to_bytes(8, "little")[:width]
    return bytes(data[:choice.randrange(len(data))] if choice.random() < 0.1 else data)


def some_command(source: Path, choice: random.Random) -> list[str]:
    own_views = [view for word, view in VIEWS.items() if word in str(source)]
    view = choice.choice(own_views * 4 + ["flame", "tree", "source", "samples", "info"])
    return choice.choice([
        ["info"], ["samples", "--fields", "time,comm,stack,srcline,id"], ["report", "--by", "dso,sym"],
        ["export", "--to", choice.choice(["folded", "pprof", "trace-json", "svg"]), "-o", "/dev/null"],
        ["render", "--view", view, "-o", "/dev/null"]])


def run_limited(command: list[str]) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["timeout", "10", "prlimit", f"--as={2 << 30}", *command],
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("perfscope")
    parser.add_argument("traces", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    sources = [path for path in arguments.traces if path.is_file()]
    folder = Path(tempfile.mkdtemp(prefix="perfscope-mutants-"))
    statuses: Counter[int] = Counter()
    for number in range(arguments.seed, arguments.seed + arguments.count):
        choice = random.Random(number)
        source = choice.choice(sources)
        trace = folder / f"{number}.data"
        trace.write_bytes(mutated(source.read_bytes(), choice))
        command = [arguments.perfscope, *some_command(source, choice), str(trace)]
        run = run_limited(command)
        if b"has no data for the" in run.stderr:
            command[command.index("--view") + 1] = "flame"
            run = run_limited(command)
        statuses[run.returncode] += 1
        if run.returncode in (0, 1, 3):
            trace.unlink()
        else:
            print(f"status {run.returncode} from {source.name}: {' '.join(command)}",
                  run.stderr.decode(errors="replace")[-200:], flush=True)
    print(f"Exit statuses: {dict(sorted(statuses.items()))}")
    if any(folder.iterdir()):
        return 1
    folder.rmdir()
    return 0


if __name__ == "__main__":
    sys.exit(main())
