"""Measures Warpglass on synthetic traces and prints ratios taken in this one run. See docs/performance.md."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from analysis import bench_analysis
from arguments import bench_arguments
from beside_nsys import bench_beside_nsys
from exports import bench_exports
from first_picture import bench_first_picture
from job import bench_job
from operators import bench_operators
from predictions import bench_predictions
from pytorch_trace import write_trace
from queries import bench_queries
from sampling import bench_sampling

ROOT = Path(__file__).resolve().parents[2]
WARPGLASS = ROOT / "build/bin/warpglass"
WINDOW = ROOT / "build/bin/warpglass-gui"
TOOL = ROOT / "build/tests/warpglass-bench"
NVTX_PROGRAM = ROOT / "build/tests/nvtx-program"
JOB_PROGRAM = ROOT / "build/tests/job-program"
NVVP_TOOLS = ROOT.parent / "shared/tools"
SHAPES = {"streams": "5,000 streams", "names": "100,000 names", "deep": "ranges 200 deep", "random": "random order",
          "spanning": "one range over all"}
MILLION = 1_000_000
LARGEST = 300 * MILLION
RANKS = 256


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mib: float
    output: str


@dataclass(frozen=True)
class Figures:
    copy_s: float | None
    imported: Run
    reopened: Run
    analysed: Run
    bytes_per_event: float
    viewing_mib: float
    frames: dict[str, float]
    queries: dict[str, float]


def run(*command: object) -> Run:
    start = time.perf_counter()
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {command}")
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1024, output)


def median_of(repeats: int, work: Callable[[], Run]) -> Run:
    runs = [work() for _ in range(repeats)]
    return Run(statistics.median(each.seconds for each in runs), max(each.peak_mib for each in runs), runs[0].output)


def show_window(file: Path) -> Run:
    return run(WINDOW, file, "--screenshot", file.with_suffix(".png"), "--size", "1920x1080", "--wait", "--no-findings")


def measure(folder: Path, events: int, shape: str) -> Figures:
    print(f"measuring {events:,} events, {shape}", file=sys.stderr)
    source, copy, session = (folder / f"{shape}-{events}.{ending}" for ending in ("nvprof", "copy", "wgdb"))
    run(TOOL, "generate", source, events, shape)

    def write(output: Path, *command: object) -> Run:
        output.unlink(missing_ok=True)
        os.sync()
        return run(*command)

    repeats = 3 if events <= MILLION or (events == 10 * MILLION and shape == "usual") else 1
    copy_s = None
    if events < LARGEST:
        copy_s = median_of(repeats, lambda: write(copy, TOOL, "copy", source, copy)).seconds
        copy.unlink()
    imported = median_of(repeats, lambda: write(session, WARPGLASS, "import", source, "-o", session))
    source.unlink()
    os.sync()
    reopened = median_of(5, lambda: show_window(session))
    frames, queries = run(TOOL, "frames", session), run(TOOL, "queries", session)
    answers = json.loads(queries.output)
    analysed = run(WARPGLASS, "analyze", session, "--format", "json")
    return Figures(copy_s, imported, reopened, analysed, session.stat().st_size / answers["events"],
                   max(reopened.peak_mib, frames.peak_mib, queries.peak_mib), json.loads(frames.output), answers)


def print_table(columns: dict[str, Figures]) -> None:
    lines: dict[str, Callable[[Figures], str]] = {
        "Import": lambda f: f"{f.imported.seconds:.2f} s",
        "Import / plain copy": lambda f: f"{f.imported.seconds / f.copy_s:.2f}x" if f.copy_s else "",
        "Reopen, to a drawn window": lambda f: f"{f.reopened.seconds * 1000:.0f} ms",
        "Lanes in the frame": lambda f: f"{f.frames['lanes']}",
        "Frame, median": lambda f: f"{f.frames['median'] * 1000:.1f} ms",
        "Frame, 99th percentile": lambda f: f"{f.frames['frame'] * 1000:.1f} ms",
        "Frame with every tile, 99th percentile": lambda f: f"{f.frames['complete'] * 1000:.0f} ms",
        "Totals of a range, 95th percentile": lambda f: f"{f.queries['range'] * 1000:.2f} ms",
        "Next match, 95th percentile": lambda f: f"{f.queries['search'] * 1000:.2f} ms",
        "Filter the Events table": lambda f: f"{f.queries['filter'] * 1000:.0f} ms",
        "Sort the Events table": lambda f: f"{f.queries['sort']:.2f} s",
        "Analysis": lambda f: f"{f.analysed.seconds:.2f} s",
        "Peak memory, importing": lambda f: f"{f.imported.peak_mib:.0f} MiB",
        "Peak memory, viewing": lambda f: f"{f.viewing_mib:.0f} MiB",
        "Peak memory, analysing": lambda f: f"{f.analysed.peak_mib:.0f} MiB",
        "Bytes an event": lambda f: f"{f.bytes_per_event:.1f}",
    }
    print("\n| | " + " | ".join(columns) + " |\n|---" + "|--:" * len(columns) + "|")
    for title, cell in lines.items():
        print(f"| {title} | " + " | ".join(map(cell, columns.values())) + " |")


def print_ratios(ratios: list[tuple[str, float, str]]) -> None:
    print("\n| Ratio | Measured | Goal |\n|---|--:|---|")
    for title, ratio, goal in ratios:
        print(f"| {title} | {ratio:.2f}x | {goal} |", flush=True)


def label(events: int) -> str:
    return f"{events // MILLION} M" if events >= MILLION else f"{events // 1000} k"


def bench_sizes(folder: Path, largest: int) -> None:
    sizes = {events: measure(folder, events, "usual") for events in (100_000, MILLION, 10 * MILLION, 100 * MILLION) if events <= largest}
    print_table({label(events): figures for events, figures in sizes.items()})
    top, name, small, million = sizes[largest], label(largest), sizes[100_000], sizes[MILLION]
    print_ratios([
        (f"Import, {name} / {label(largest // 10)}", top.imported.seconds / sizes[largest // 10].imported.seconds, "at most 12"),
        (f"Reopen, {name} / 100 k", top.reopened.seconds / small.reopened.seconds, "at most 1.5"),
        (f"Frame, {name} / 100 k", top.frames["frame"] / small.frames["frame"], "at most 2"),
        (f"Totals of a range, {name} / 1 M", top.queries["range"] / million.queries["range"], "at most 10"),
        (f"Next match, {name} / 1 M", top.queries["search"] / million.queries["search"], "at most 10"),
    ])


def bench_shapes(folder: Path) -> None:
    pairs = {title: (measure(folder, MILLION, shape), measure(folder, 10 * MILLION, shape)) for shape, title in SHAPES.items()}
    print_table({f"10 M, {title}": large for title, (_, large) in pairs.items()})
    print_ratios([(f"Import, 10 M / 1 M, {title}", large.imported.seconds / small.imported.seconds, "at most 12")
                  for title, (small, large) in pairs.items()])


def bench_json(folder: Path, is_full: bool) -> None:
    source, session = folder / "pytorch.json", folder / "pytorch.wgdb"
    print("\n| PyTorch trace | Import | Peak memory | json.load | Its memory | Ratio | Goal |\n|---|--:|--:|--:|--:|--:|---|")
    for megabytes in (500, 3000) if is_full else (500,):
        write_trace(source, megabytes * MILLION)
        os.sync()
        ours = median_of(3, lambda: run(WARPGLASS, "import", source, "-o", session, "--force"))
        print(f"| {source.stat().st_size / 1e9:.2f} GB | {ours.seconds:.2f} s | {ours.peak_mib:.0f} MiB | ", end="")
        if megabytes > 500:
            print("| | | under 500 MiB |")
            continue
        # Timed inside, so that freeing the objects does not count against it.
        script = ("import json, os, sys, time; start = time.perf_counter(); trace = json.load(open(sys.argv[1])); "
                  "print(time.perf_counter() - start, flush=True); os._exit(0)")
        loads = [run(sys.executable, "-c", script, source) for _ in range(3)]
        load_s = statistics.median(float(load.output) for load in loads)
        print(f"{load_s:.2f} s | {loads[0].peak_mib:.0f} MiB | {load_s / ours.seconds:.1f}x | at least 3 |", flush=True)
    source.unlink()


def bench_compare(folder: Path) -> None:
    import_s = 0.0
    sessions = [folder / "base.wgdb", folder / "new.wgdb"]
    for session, shape in zip(sessions, ("usual", "spanning")):
        source = session.with_suffix(".nvprof")
        run(TOOL, "generate", source, 10 * MILLION, shape)
        os.sync()
        import_s += run(WARPGLASS, "import", source, "-o", session).seconds
        source.unlink()
    os.sync()
    compared = median_of(3, lambda: run(WARPGLASS, "compare", *sessions, "--format", "json"))
    print("\n| Two sessions of 10 M events | Importing both | Comparing | Peak memory | Ratio | Goal |\n|---|--:|--:|--:|--:|---|")
    print(f"| | {import_s:.1f} s | {compared.seconds:.2f} s | {compared.peak_mib:.0f} MiB | {compared.seconds / import_s:.3f}x | under 0.2 |")


def bench_overhead(folder: Path) -> None:
    def record(*words: object, trace: str = "nvtx,cpu") -> Run:
        return run(WARPGLASS, "record", "-qfo", folder / "overhead.wgdb", "--trace", trace, "--", NVTX_PROGRAM, *words)

    turns: dict[str, list[tuple[float, ...]]] = {"nvtx,cpu": [], "nvtx": []}
    for trace in [*turns] * 15:
        turns[trace] += [tuple(map(float, line.split())) for line in record("cost", 100_000, trace=trace).output.splitlines()]
    range_ns, clock_ns = (statistics.median(each) for each in zip(*turns["nvtx,cpu"]))
    unsampled_ns = statistics.median(turn[0] for turn in turns["nvtx"])
    flood = record("flood", 10 * MILLION)
    program_s, growth_kib = map(float, flood.output.split())
    kept = json.loads(run(WARPGLASS, "summary", folder / "overhead.wgdb", "--format", "json").output)["totals"]["ranges"]
    print_ratios([(f"NVTX push and pop ({range_ns:.0f} ns) / two clock reads ({clock_ns:.0f} ns)", range_ns / clock_ns, "at most 3"),
                  (f"The same / with the CPU not sampled ({unsampled_ns:.0f} ns)", range_ns / unsampled_ns, "1"),
                  (f"Ranges kept / {10 * MILLION:,} made in {program_s:.1f} s", kept / (10 * MILLION), "1"),
                  ("Until that session is indexed / the program's run", flood.seconds / program_s, "")])
    print(f"\nThe program grew by {growth_kib:.0f} KiB.", flush=True)
    disk = run(WARPGLASS, "record", "-qfo", folder / "children.wgdb", "--trace", "nvtx", "--", "sh", "-c",
               '"$0" children 2000; du -skc "$1"/children.wgdb* | tail -n 1', JOB_PROGRAM, folder)
    print(f"2,000 short-lived children took {int(disk.output.split()[0]) * 1024 / MILLION:.1f} MB of disk.", flush=True)
    subprocess.run([ROOT / "build/tests/gpu-tests", "--gtest_filter=Gpu.Overhead*", "--gtest_brief=1"], check=True)


def bench_ranks(folder: Path) -> None:
    source, rank, whole = folder / "rank.nvprof", folder / "rank.wgdb", folder / "whole.wgdb"
    run(TOOL, "generate", source, 20_000, "usual")
    run(WARPGLASS, "import", source, "-o", rank)
    ranks = [shutil.copy(rank, folder / f"rank.{number}.wgdb") for number in range(RANKS)]
    source.unlink()
    run(TOOL, "generate", source, 20_000 * RANKS, "usual")
    os.sync()
    single = run(WARPGLASS, "import", source, "-o", whole)
    merged = run(WARPGLASS, "import", *ranks, "-o", whole, "--force")
    print(f"\n| {RANKS} ranks of 20 k events | Merge | Peak memory | One file of as many events | Ratio | Opening |\n|---|--:|--:|--:|--:|--:|")
    print(f"| | {merged.seconds:.1f} s | {merged.peak_mib:.0f} MiB | {single.seconds:.1f} s | {merged.seconds / single.seconds:.2f}x | "
          f"{show_window(whole).seconds:.2f} s |")


def bench_nvvp(folder: Path) -> None:
    if not os.environ.get("NVVP_PREFIX") or not NVVP_TOOLS.exists():
        print(f"\nnvvp is left out: it needs NVVP_PREFIX, and the scripts in {NVVP_TOOLS}.")
        return
    print("measuring nvvp", file=sys.stderr)
    source = folder / "for-nvvp.nvprof"
    run(sys.executable, NVVP_TOOLS / "make_nvprof.py", source, 10 * MILLION)

    def open_uncached() -> Run:
        shutil.rmtree(os.environ["XDG_CACHE_HOME"], ignore_errors=True)
        os.sync()
        return show_window(source)

    first, again = median_of(3, open_uncached), median_of(5, lambda: show_window(source))
    nvvp = json.loads(run("bash", NVVP_TOOLS / "time_nvvp.sh", source).output)
    if "loaded_s" not in nvvp:
        sys.exit(f"nvvp did not load the trace: {nvvp}")
    print(f"\n| 10 M events | Warpglass | nvvp | Ratio | Goal |\n|---|--:|--:|--:|---|")
    for title, ours, goal in (("First open", first, 6), ("Reopen", again, 100)):
        print(f"| {title} | {ours.seconds:.2f} s | {nvvp['loaded_s']:.1f} s | {nvvp['loaded_s'] / ours.seconds:.1f}x | at least {goal} |")
    print(f"| Peak memory | {first.peak_mib:.0f} MiB | {nvvp['peak_rss_mib']} MiB | {nvvp['peak_rss_mib'] / first.peak_mib:.1f}x | |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--full", action="store_true", help="go up to 100 M events and 3 GB of JSON; needs 20 GB of disk")
    parser.add_argument("--only", choices=("sizes", "largest", "shapes", "json", "arguments", "picture", "exports", "sql", "compare", "analysis", "predictions", "overhead", "nsys", "sampling", "pytorch", "ranks", "job", "nvvp"))
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the sessions in this new folder, to browse")
    parser.add_argument("--baseline", type=Path, metavar="WARPGLASS", help="what `arguments` compares with; by default it builds one")
    options = parser.parse_args()
    if options.keep:
        options.keep.mkdir()
    folder = options.keep or Path(tempfile.mkdtemp(dir=ROOT / "build"))
    os.environ.update(XDG_CACHE_HOME=str(folder / "cache"), XDG_CONFIG_HOME=str(folder / "config"),
                      QT_QPA_PLATFORM="offscreen", QT_LOGGING_RULES="*.warning=false")
    parts = {"sizes": lambda: bench_sizes(folder, 100 * MILLION if options.full else 10 * MILLION),
             "largest": lambda: print_table({label(LARGEST): measure(folder, LARGEST, "usual")}),
             "shapes": lambda: bench_shapes(folder), "json": lambda: bench_json(folder, options.full),
             "arguments": lambda: bench_arguments(folder, options.baseline),
             "picture": lambda: bench_first_picture(folder), "exports": lambda: bench_exports(folder),
             "sql": lambda: bench_queries(folder), "nsys": lambda: bench_beside_nsys(folder),
             "compare": lambda: bench_compare(folder), "analysis": lambda: bench_analysis(folder),
             "predictions": lambda: bench_predictions(folder),
             "overhead": lambda: bench_overhead(folder), "ranks": lambda: bench_ranks(folder),
             "sampling": lambda: bench_sampling(folder, options.full),
             "job": lambda: bench_job(folder),
             "pytorch": lambda: bench_operators(folder),
             "nvvp": lambda: bench_nvvp(folder)}
    try:
        for name, part in parts.items():
            if options.only == name or (options.only is None and name != "largest"):
                part()
    finally:
        if not options.keep:
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
