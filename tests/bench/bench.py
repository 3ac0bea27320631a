"""Times perfscope beside its peers, and prints the results as Markdown tables."""

import argparse
import glob
import shutil
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from timing import Command, Cost, bring_into_cache, measure
from workloads import RECORDINGS, deep_program, recorded


@dataclass(frozen=True)
class Setting:
    perfscope: Path
    helper: Path
    folder: Path
    recordings: list[str]

    def render(self, trace: Path, view: str = "flame") -> Command:
        return [self.perfscope, "render", trace, "--view", view, "-o", self.folder / "view.png"]

    def recording(self, name: str) -> Path:
        trace = recorded(name, self.folder)
        bring_into_cache(trace)
        return trace

    def generated(self, kind: str = "cpu", **shape: int) -> Path:
        trace = self.folder / "generated.data"
        subprocess.run([self.helper, "generate", kind, trace, deep_program(self.folder),
                        *(f"--{name}={count}" for name, count in shape.items())], check=True)
        return trace


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)


def seconds(cost: Cost | None) -> str:
    return f"{cost.seconds:.2f} s" if cost else "not run"


def memory(cost: Cost | None) -> str:
    return f"{cost.mebibytes:,.0f} MiB" if cost else "not run"


def speedup(ours: Cost | None, *peers: Cost | None) -> str:
    times = [peer.seconds for peer in peers if peer]
    return f"{min(times) / ours.seconds:.1f}×" if ours and times else "-"


def perf_report(trace: Path) -> Cost | None:
    return measure(["perf", "report", "-i", trace, "--stdio", "-q", "--no-inline",
                    "--no-children", "--percent-limit", "1"])


def opening(setting: Setting) -> None:
    hotspot = shutil.which("hotspot-perfparser") or next(
        iter(glob.glob("/usr/lib/*/libexec/hotspot-perfparser")), None)
    samply = shutil.which("samply")

    def row(name: str) -> list[str]:
        trace = setting.recording(name)
        ours = measure(setting.render(trace))
        report = measure([setting.perfscope, "report", trace])
        perf = perf_report(trace)
        # samply 0.13 and Debian's Hotspot 1.3 skip compressed records, and report success.
        is_plain = name != "deep-z"
        parsed = measure([hotspot, "--input", trace, "--output", "/dev/null"]) if hotspot and is_plain else None
        imported = measure([samply, "import", "--save-only", "-o", setting.folder / "samply.json",
                            trace]) if samply and is_plain else None
        counts = subprocess.check_output([setting.perfscope, "report", trace, "--by", "event"],
                                         text=True, stderr=subprocess.DEVNULL).splitlines()[1:]
        samples = sum(int(line.split("\t")[1]) for line in counts)
        return [f"{name}: {samples:,} samples, {trace.stat().st_size / 1e6:,.0f} MB",
                seconds(ours), seconds(report), seconds(perf), seconds(parsed), seconds(imported),
                speedup(ours, perf, parsed, imported), memory(ours), memory(perf)]

    print_table(["Trace", "`render`", "`report`", "perf", "Hotspot", "samply",
                 "`render` against the fastest", "Our memory", "perf's memory"],
                map(row, setting.recordings))


def printing(setting: Setting) -> None:
    trace = setting.recording("deep")
    ours = measure([setting.perfscope, "samples", trace, "--fields", "comm,tid,cpu,time,period,ip,sym,dso"])
    perf = measure(["perf", "script", "-i", trace, "-G", "-F", "comm,tid,cpu,time,period,ip,sym,dso"])
    print_table(["Printing `deep`", "`samples`", "`perf script -F`", "Ratio"],
                [["8 fields", seconds(ours), seconds(perf), speedup(ours, perf)]])


def grouping(setting: Setting) -> None:
    report: Command = [setting.perfscope, "report", setting.recording("build")]
    usual = measure(report)

    def row(field: str) -> list[str]:
        cost = measure([*report, "--by", field])
        return [f"`{field}`", seconds(cost), speedup(usual, cost), memory(cost)]

    print_table(["`report` of `build`, by", "Time", "Against the default", "Memory"],
                map(row, ["sym", "ip", "srcline", "time", "stack", "callchain"]))


def pairing(setting: Setting) -> None:
    trace = setting.recording("syscalls")
    perf = measure(["perf", "trace", "-i", trace, "-s", "-o", "/dev/null"])

    def row(options: list[str]) -> list[str]:
        cost = measure([setting.perfscope, "report", trace, *options])
        return [f"`{' '.join(options)}`", seconds(cost), seconds(perf), speedup(cost, perf), memory(cost), memory(perf)]

    print_table(["`report` of `syscalls`", "Time", "`perf trace -s`", "Ratio", "Our memory", "perf's memory"],
                map(row, [["--table", "spans"], ["--show", "spans-by-name"]]))


def scaling(setting: Setting) -> None:
    base = {"samples": 2_000_000, "threads": 1000, "processes": 100, "mappings": 100, "cpus": 100}
    small = measure(setting.render(setting.generated(**base)))

    def row(name: str) -> list[str]:
        large = measure(setting.render(setting.generated(**base | {name: 10 * base[name]})))
        ratios = [speedup(small, large), f"{large.mebibytes / small.mebibytes:.1f}×"] if small and large else ["-", "-"]
        return [f"{base[name]:,} to {10 * base[name]:,} {name}", seconds(large), memory(large), *ratios]

    print_table(["Ten times the", "Time", "Memory", "Time grows", "Memory grows"], map(row, base))


def other_paths(setting: Setting) -> None:
    def rows() -> Iterable[list[str]]:
        runs: list[tuple[str, Callable[[], Command]]] = [
            ("5 M ordinary samples, 1,024 CPUs: `render --view flame`",
             lambda: setting.render(setting.generated(samples=5_000_000, cpus=1024))),
            ("5 M dispatch entries, 1,024 vCPUs: `render --view dispatch`",
             lambda: setting.render(setting.generated("dispatch", samples=5_000_000, cpus=1024), "dispatch")),
            ("5 M memory samples: `render --view memory`",
             lambda: setting.render(setting.generated("memory", samples=5_000_000), "memory")),
            ("`sched`: `render --view offcpu`", lambda: setting.render(setting.recording("sched"), "offcpu"))]
        runs += [(f"`deep`: `render --view {view}`", lambda view=view: setting.render(setting.recording("deep"), view))
                 for view in ("tree", "source", "samples")]
        runs += [(f"`deep`: `export --to {form}`",
                  lambda form=form: [setting.perfscope, "export", setting.recording("deep"), "--to", form, "-o", "/dev/null"])
                 for form in ("folded", "pprof", "svg", "trace-json")]
        for title, command in runs:
            cost = measure(command())
            yield [title, seconds(cost), memory(cost)]

    print_table(["Whole process", "Time", "Memory"], rows())


def interaction(setting: Setting) -> None:
    def rows() -> Iterable[list[str]]:
        for title, kind, shape, actions in [
                ("20 M samples, 1,024 CPUs", "cpu", {"samples": 20_000_000, "cpus": 1024}, "frames"),
                ("5 M dispatch entries, 1,024 vCPUs", "dispatch", {"samples": 5_000_000, "cpus": 1024}, "frames"),
                ("20 M spans, 64 threads", "syscalls", {"samples": 40_000_000, "cpus": 64, "threads": 64}, "frames"),
                ("5 M samples, 1 M stacks", "cpu", {"samples": 5_000_000, "stacks": 1_000_000}, "queries"),
                ("5 M memory samples", "memory", {"samples": 5_000_000}, "memory")]:
            lines = subprocess.check_output([setting.helper, actions, setting.generated(kind, **shape)],
                                            text=True, stderr=subprocess.DEVNULL)
            yield from ([title, *line.split("\t")] for line in lines.splitlines())

    print_table(["Trace", "In the window", "Time"], rows())


def huge(setting: Setting) -> None:
    trace = setting.generated(samples=100_000_000)
    cost = measure(setting.render(trace))
    print_table(["Trace", "`render`", "Memory"],
                [[f"100 M samples, {trace.stat().st_size / 1e9:.0f} GB", seconds(cost), memory(cost)]])


PARTS: dict[str, Callable[[Setting], None]] = {
    part.__name__: part for part in (opening, printing, grouping, pairing, scaling, other_paths, interaction, huge)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--traces", type=Path, help="where recordings are kept between runs")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--recordings", nargs="+", choices=RECORDINGS, default=[name for name in RECORDINGS if name != "syscalls"])
    arguments = parser.parse_args()
    folder = (arguments.traces or arguments.build / "bench-traces").resolve()
    folder.mkdir(parents=True, exist_ok=True)
    setting = Setting(arguments.build / "perfscope", arguments.build / "tests/perfscope_bench",
                      folder, arguments.recordings)
    try:
        for part in arguments.parts:
            PARTS[part](setting)
    finally:
        (folder / "generated.data").unlink(missing_ok=True)


if __name__ == "__main__":
    main()
