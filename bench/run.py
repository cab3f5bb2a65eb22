"""Time sbstat beside the baselines in peer.py, as whole processes on the same cores.

Prints Markdown tables. Each figure is the median of runs that take turns, after one to warm up.
"""

import argparse
import csv
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

PEER = [sys.executable, str(Path(__file__).resolve().with_name("peer.py"))]
DATA = Path(__file__).resolve().with_name("data")
# What each job's baseline prints, as cells of sbstat's output, and how closely the two must agree.
ANSWERS = {
    "auroc": ([("auroc", "estimate")], 1e-9),
    "auroc_bootstrap": ([("auroc", "ci_low"), ("auroc", "ci_high")], 1e-3),
    "paired": ([("diff", "ci_low"), ("diff", "ci_high")], 3e-4),
    "nulls": ([("auroc", "estimate"), ("null_band", "estimate")], 1e-2),
    "startup": ([("auroc", "estimate")], 1e-9),
}
# These slow numpy or its imports, which would flatter sbstat.
HANDICAPS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE")
ENV = {k: v for k, v in os.environ.items() if k not in HANDICAPS}


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str


def run(command: Sequence[str], folder: Path = DATA) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=ENV, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout is not None
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return Run(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output)


def median(runs: Sequence[Run]) -> Run:
    seconds = statistics.median(r.seconds for r in runs)
    return Run(seconds, statistics.median(r.megabytes for r in runs), runs[0].output)


def check(job: str, ours: str, theirs: str) -> None:
    rows = {row["statistic"]: row for row in csv.DictReader(ours.splitlines())}
    cells, tolerance = ANSWERS[job]
    for (statistic, column), want in zip(cells, theirs.split(), strict=True):
        if not abs(float(rows[statistic][column]) - float(want)) <= tolerance:
            sys.exit(f"{job}: {statistic} {column} is {rows[statistic][column]}, not {want}")


def ours(sbstat: Path, job: str) -> list[str]:
    return [str(sbstat), *run([*PEER, job, "sbstat"]).output.split()]


def compare(sbstat: Path, jobs: Sequence[str], runs: int, usual: bool) -> None:
    print("| job | sbstat | `expert` | times faster | `usual` | times faster |")
    print("|---|--:|--:|--:|--:|--:|")
    for job in jobs:
        commands = [ours(sbstat, job), [*PEER, job, "expert"]]
        turns = [[run(command) for command in commands] for _ in range(runs + 1)][1:]
        own, *peers = (median(side) for side in zip(*turns, strict=True))
        if usual:
            peers.append(run([*PEER, job, "usual"]))  # slow, and far enough off that once will do
        cells = [f"`{job}`", describe(own)]
        for peer in peers:
            check(job, own.output, peer.output)
            cells += [describe(peer), f"{peer.seconds / own.seconds:.1f}"]
        print("|", " | ".join(cells), "|", flush=True)


def describe(r: Run) -> str:
    return f"{r.seconds:.3g} s, {r.megabytes:.0f} MB"


def tenfold(folder: Path) -> None:
    """Write each input ten times over, with every row's values moved a little."""
    import numpy as np
    import polars as pl

    folder.mkdir()
    rng = np.random.default_rng(2)
    for path in DATA.glob("*.csv"):
        table = pl.concat([pl.read_csv(path)] * 10)
        floats = [name for name, kind in table.schema.items() if kind == pl.Float64]
        moved = [pl.col(name) + rng.normal(0, 0.01, len(table)) for name in floats]
        table.with_columns(moved).write_csv(folder / path.name)
    np.save(folder / "activations.npy", np.tile(np.load(DATA / "activations.npy"), (10, 1)))


def grow(sbstat: Path, jobs: Sequence[str]) -> None:
    folder = DATA / "tenfold"
    if not folder.exists():
        run([sys.executable, str(Path(__file__).resolve()), "--make-tenfold", str(sbstat)])
    print("| job | the size above | ten times the rows | time | memory |")
    print("|---|--:|--:|--:|--:|")
    for job in jobs:
        command = ours(sbstat, job)
        small, large = (median([run(command, f) for _ in range(3)]) for f in (DATA, folder))
        growth = f"{large.seconds / small.seconds:.1f}× | {large.megabytes / small.megabytes:.1f}×"
        print(f"| `{job}` | {describe(small)} | {describe(large)} | {growth} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sbstat", type=lambda path: Path(path).resolve(), help="the binary")
    parser.add_argument("jobs", nargs="*", default=list(ANSWERS))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--no-usual", action="store_true", help="skip the slow baselines")
    parser.add_argument("--grow", action="store_true", help="time sbstat at ten times the size")
    # A child's peak memory starts at its parent's, so the inputs are made in a process of their own.
    parser.add_argument("--make-tenfold", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if not (DATA / "activations.npy").exists():
        DATA.mkdir(exist_ok=True)
        run([*PEER, "make"])
    if args.make_tenfold:
        tenfold(DATA / "tenfold")
    elif args.grow:
        grow(args.sbstat, args.jobs)
    else:
        compare(args.sbstat, args.jobs, args.runs, not args.no_usual)


if __name__ == "__main__":
    main()
