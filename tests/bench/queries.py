"""What `query` takes at 1 M and 10 M events, beside SQLite on the plain views and DuckDB on its own copy."""

import json
import os
import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from arguments import ROOT, TOOL, WARPGLASS, cost_of, median_cost

DUCKDB = ROOT / ".toolkit/duckdb"
SIZES = (1_000_000, 10_000_000)
REPEATS = 5
WINDOW_NS = 10_000_000
COPIED_COLUMNS = {
    "kernels": "name, start_ns, end_ns, duration_ns, process, correlation",
    "api_calls": "start_ns, process, correlation",
}
QUERIES = {
    "Start within 10 ms": "SELECT count(*), sum(duration_ns) FROM kernels WHERE start_ns BETWEEN {early} AND {late}",
    "Overlap with 10 ms": "SELECT name, start_ns FROM kernels WHERE start_ns < {late} AND end_ns > {early}",
    "Launch latency within 10 ms": """SELECT k.start_ns - c.start_ns FROM kernels k JOIN api_calls c
        USING (process, correlation) WHERE k.start_ns BETWEEN {early} AND {late}""",
    "Kernel time by name": "SELECT name, count(*), sum(duration_ns) FROM kernels GROUP BY name",
    "The same, above 1 µs": "SELECT name, sum(duration_ns) FROM kernels WHERE duration_ns > 1000 GROUP BY name",
}
# In a process of its own, since a child's peak memory begins at its parent's.
DUCKDB_PROGRAM = """
import duckdb, json, sys, time
start = time.perf_counter()
connection = duckdb.connect(sys.argv[1], config={"autoinstall_known_extensions": False})
connection.execute("SET enable_progress_bar = false")
rows = connection.execute(sys.argv[2]).fetchall()
first_s, again_s = time.perf_counter() - start, []
for _ in range(int(sys.argv[3])):
    start = time.perf_counter()
    connection.execute(sys.argv[2]).fetchall()
    again_s.append(time.perf_counter() - start)
print(json.dumps({"rows": rows, "first_s": first_s, "again_s": again_s}))
"""
Rows = list[tuple[int | str, ...]]


@dataclass(frozen=True)
class PeerAnswer:
    rows: Rows
    first_s: float
    again_s: list[float]


def ask_duckdb(database: Path, sql: str, repeats: int = 0) -> PeerAnswer:
    done = subprocess.run(
        [sys.executable, "-c", DUCKDB_PROGRAM, database, sql, str(repeats)],
        env={**os.environ, "PYTHONPATH": str(DUCKDB)},
        check=True,
        stdout=subprocess.PIPE,
    )
    answer = json.loads(done.stdout)
    return PeerAnswer(sorted(map(tuple, answer["rows"])), answer["first_s"], answer["again_s"])


def ask_sqlite(session: Path, sql: str) -> PeerAnswer:
    start = time.perf_counter()
    with closing(sqlite3.connect(f"{session.as_uri()}?mode=ro", uri=True)) as connection:
        rows = connection.execute(sql).fetchall()
    return PeerAnswer(sorted(rows), time.perf_counter() - start, [])


def ask_warpglass(session: Path, sql: str) -> Rows:
    done = subprocess.run([WARPGLASS, "query", session, sql, "--format", "json"], check=True, capture_output=True)
    report = json.loads(done.stdout)
    return sorted(tuple(row[column] for column in report["columns"]) for row in report["rows"])


def write_session(folder: Path, events: int) -> Path:
    source, session = folder / "queried.nvprof", folder / f"queried-{events}.wgdb"
    subprocess.run([TOOL, "generate", source, str(events), "usual"], check=True)
    subprocess.run([WARPGLASS, "import", source, "-o", session], check=True, capture_output=True)
    source.unlink()
    return session


def copy_to_duckdb(session: Path) -> Path:
    database, rows = session.with_suffix(".duckdb"), session.with_suffix(".csv")
    for view, columns in COPIED_COLUMNS.items():
        with rows.open("wb") as output:
            dump: list[str | Path] = [WARPGLASS, "query", session, f"SELECT {columns} FROM {view}", "--format", "csv"]
            subprocess.run(dump, check=True, stdout=output, stderr=subprocess.DEVNULL)
        path = str(rows).replace("'", "''")
        ask_duckdb(database, f"CREATE TABLE {view} AS SELECT * FROM read_csv('{path}', header = true)")
    rows.unlink()
    return database


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{0 if seconds >= 0.01 else 1}f} ms"


def measure_query(title: str, sql: str, session: Path, copy: Path | None) -> float:
    """Prints its row, and gives Warpglass's seconds."""
    ours = median_cost([cost_of(WARPGLASS, "query", session, sql) for _ in range(REPEATS)])
    plain = ask_sqlite(session, sql)
    duckdb = ask_duckdb(copy, sql, REPEATS) if copy else None
    rows = ask_warpglass(session, sql)
    if not rows or rows != plain.rows or (duckdb and rows != duckdb.rows):
        sys.exit(f"failed: the answers differ, or are empty: {sql}")
    peer = f"{milliseconds(duckdb.first_s)} | {milliseconds(statistics.median(duckdb.again_s))}" if duckdb else "|"
    print(
        f"| {title} | {milliseconds(ours.seconds)} | {ours.peak_mib:.0f} MiB | {milliseconds(plain.first_s)} | "
        f"{plain.first_s / ours.seconds:.1f}x | {peer} |",
        flush=True,
    )
    return ours.seconds


def bench_queries(folder: Path) -> None:
    if not DUCKDB.exists():
        print(f"\nDuckDB is left out: ./dev bench installs it in {DUCKDB}.")
    print("\n| Query | `query` | Its memory | Plain views | Gain | DuckDB, open and ask | DuckDB, ask again |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    seconds: dict[str, list[float]] = {title: [] for title in QUERIES}
    for events in SIZES:
        session = write_session(folder.resolve(), events)
        copy = copy_to_duckdb(session) if DUCKDB.exists() else None
        ((early,),) = ask_warpglass(session, f"SELECT start_ns FROM kernels LIMIT 1 OFFSET {events // 5}")
        for title, sql in QUERIES.items():
            bound = sql.format(early=early, late=int(early) + WINDOW_NS)
            seconds[title].append(measure_query(f"{title}, {events // 1_000_000} M", bound, session, copy))
    start_s = median_cost([cost_of(WARPGLASS, "query", session, "SELECT 1") for _ in range(REPEATS)]).seconds
    print(f"\nStarting `query` and opening the session take {milliseconds(start_s)} of each time.")
    print("\n| Ratio | Measured | Goal |\n|---|--:|---|")
    for title, (small_s, large_s) in seconds.items():
        print(f"| {title}: 10 M / 1 M | {large_s / small_s:.1f}x | {'at most 2' if '10 ms' in title else ''} |")
