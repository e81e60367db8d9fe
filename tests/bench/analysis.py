"""What `analyze` costs, on the loops that strain each part of it."""

from pathlib import Path

from arguments import TOOL, WARPGLASS, cost_of

LOOPS = {
    "usual": "Training loop",
    "numbered": "With numbered steps",
    "bare": "One kernel, from graph launches",
    "tight": "A range and a wait for each launch",
}
EVENTS = 10_000_000


def bench_analysis(folder: Path) -> None:
    print("\n| 10 M events | Import | Analysis | Ratio | Peak memory | At 3 M | Again, as kept |")
    print("|---" + "|--:" * 6 + "|")
    for shape, title in LOOPS.items():
        peaks_mib = []
        for events in (3_000_000, EVENTS):
            source, session = (folder / f"loop-{shape}-{events}.{ending}" for ending in ("nvprof", "wgdb"))
            cost_of(TOOL, "generate", source, str(events), shape)
            imported = cost_of(WARPGLASS, "import", source, "-o", session)
            first, again = (cost_of(WARPGLASS, "analyze", session, "--format", "json") for _ in range(2))
            peaks_mib.append(first.peak_mib)
            source.unlink()
            session.unlink()
        print(
            f"| {title} | {imported.seconds:.1f} s | {first.seconds:.1f} s | {first.seconds / imported.seconds:.2f}x | "
            f"{peaks_mib[1]:.0f} MiB | {peaks_mib[0]:.0f} MiB | {again.seconds:.2f} s |",
            flush=True,
        )
