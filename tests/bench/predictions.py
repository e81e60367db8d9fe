"""Records threaded programs, predicts a change, makes it, and records again."""

import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
WARPGLASS = ROOT / "build/bin/warpglass"
PROGRAM = ROOT / "build/tests/threaded-program"
RUNS = 3
CHANGES = (
    ("writer", "init", 0.0),
    ("writer", "stencil", 0.2),
    ("writer", "write", 3.0),
    ("queue", "decode", 0.5),
    ("queue", "decode", 0.1),
    ("queue", "train", 0.5),
    ("pipeline", "filter", 0.25),
    ("pipeline", "store", 2.5),
    ("fork", "left", 0.5),
    ("fork", "serial", 0.0),
    ("pool", "large", 0.5),
    ("pool", "reduce", 0.25),
    ("logger", "solve", 0.5),
    ("lock", "update", 0.5),
)


def analyse(session: Path, *options: str) -> dict[str, Any]:
    done = subprocess.run(
        [WARPGLASS, "analyze", session, "--format", "json", *options], check=True, capture_output=True
    )
    result: dict[str, Any] = json.loads(done.stdout)
    return result


def record(session: Path, *words: str) -> Path:
    subprocess.run([WARPGLASS, "record", "-qfo", session, "--trace", "nvtx", "--", PROGRAM, *words], check=True)
    return session


def bench_predictions(folder: Path) -> None:
    print("\n| Program | Change | Real gain | Predicted | Its range | In it | Error |\n|---|---|--:|--:|--:|---|--:|")
    session = folder / "threads.wgdb"
    for pattern, name, factor in CHANGES:
        change = f"{name}={factor:g}"
        befores = [analyse(record(session, pattern), "--what-if", change) for _ in range(RUNS)]
        before = sorted(befores, key=lambda each: each["wall_ns"])[RUNS // 2]
        after_ns = statistics.median(
            analyse(record(session, pattern, name, str(factor)))["wall_ns"] for _ in range(RUNS)
        )
        real, predicted, most, least = (
            (before["wall_ns"] - ns) / 1e6
            for ns in (after_ns, before["predicted_wall_ns"], *before["predicted_range_ns"])
        )
        # A gain that is lost in the noise of the run has no relative error.
        error = f"{predicted / real - 1:+.1%}" if abs(real) * 1e6 > before["wall_ns"] / 50 else ""
        print(
            f"| {pattern} | `{change}` | {real:.0f} ms | {predicted:.0f} ms | {least:.0f} to {most:.0f} ms | "
            f"{'yes' if least <= real <= most else 'no'} | {error} |",
            flush=True,
        )
