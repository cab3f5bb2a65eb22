"""Time the jobs of jobs.py at two sizes, beside their rivals, and print the tables of docs/speed.md.

Each figure is the median of runs that take turns on the same cores. The rivals' answers must agree with sbstat's.
"""

import argparse
import csv
import fnmatch
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from jobs import EVERYDAY, HEAVY, OTHERS, Job

HERE = Path(__file__).resolve().parent
INPUT = re.compile(r"[a-z]+\.(csv(\.gz)?|jsonl?|parquet|arrow|xlsx|md|np[yz]|safetensors|pt|gguf)|study")
MOST_GROWTH = 13  # of time and of memory, for ten times the rows
# These slow numpy or its imports, which would flatter sbstat.
HANDICAPS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE")


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def milliseconds(self) -> str:
        return f"{1000 * self.seconds:,.0f}"


def python(script: str, *arguments: object) -> list[str]:
    return [sys.executable, str(HERE / script), *map(str, arguments)]


def check(job: Job, ours: Path, theirs: Path) -> None:
    """Compares the numbers in any order, or else how many rows were printed."""
    with ours.open() as own, theirs.open() as other:
        if job.answer:
            cells, rows = [cell.split(":") for cell in job.answer.split()], list(csv.DictReader(own))
            got = sorted(float(row[column]) for name, column in cells for row in rows if row["statistic"] == name)
            want = sorted(map(float, other.read().split()))
        else:
            got, want = [sum(1 for _ in own)], [sum(1 for _ in other)]
    if len(got) != len(want) or not all(abs(a - b) <= job.tolerance for a, b in zip(got, want, strict=True)):
        sys.exit(f"{job.name}: sbstat gives {got[:5]}, and its rival {want[:5]}")


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.env = {k: v for k, v in os.environ.items() if k not in HANDICAPS}
        self.env |= {"PYTHONPATH": str(HERE.parent / "python"), "SBSTAT_PROGRAM": str(options.bin / "sbstat")}
        self.programs = {
            "sbstat": [str(options.bin / "sbstat")],
            "go": [str(options.bin / "library")],
            "python": python("functions.py"),
        }

    def chosen(self, jobs: list[Job]) -> list[Job]:
        return [job for job in jobs if any(fnmatch.fnmatch(job.name, glob) for glob in self.options.jobs)]

    def run(self, command: list[str], folder: Path, output: Path) -> Cost:
        with output.open("wb") as out, tempfile.TemporaryFile("w+") as errors:
            start = time.perf_counter()
            with subprocess.Popen(command, cwd=folder, env=self.env, stdout=out, stderr=errors) as child:
                _, status, usage = os.wait4(child.pid, 0)
            seconds = usage.ru_utime + usage.ru_stime if self.options.cpu else time.perf_counter() - start
            if status != 0:
                errors.seek(0)
                sys.exit(f"{shlex.join(command)} failed in {folder}:\n{errors.read()}")
        return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))

    def prepare(self, job: Job, rows: int) -> Path:
        """A child's peak memory starts at its parent's, so the inputs are made in a process of their own."""
        folder = HERE / "data" / f"{rows}-rows-seed-{self.options.seed}"
        folder.mkdir(parents=True, exist_ok=True)
        words = [*job.command.split(), job.stdin]
        if lacking := [word for word in words if INPUT.fullmatch(word) and not (folder / word).exists()]:
            self.run(python("inputs.py", rows, self.options.seed, *lacking), folder, self.scratch / "ours")
            os.sync()  # or the system would write them during the runs
        return folder

    def measure(self, job: Job, share: float, rival: list[str] | None = None) -> list[Cost]:
        """Returns sbstat's cost at a share of the job's rows, and then the rival's. Slow jobs get fewer runs."""
        rows = max(100, round(job.rows * share * self.options.scale))
        folder, ours, theirs = self.prepare(job, rows), self.scratch / "ours", self.scratch / "theirs"
        turns: list[list[Cost]] = []
        start, patience = time.perf_counter(), self.options.patience
        # A run that finds memory or files cold can take twice as long, so every size gets one to warm up.
        fewest = 1 if job.fixture else 2
        while len(turns) < fewest or (len(turns) <= self.options.runs and time.perf_counter() - start < patience):
            new = Path(tempfile.mkdtemp(dir=self.scratch)) / "new"
            command = self.programs[job.program] + shlex.split(job.command.format(n=rows, new=new))
            if job.fixture:
                shutil.copytree(HERE.parent / "fixtures" / job.fixture, new)
            if job.stdin:
                command = ["sh", "-c", f"cat {job.stdin} | {shlex.join(command)}"]
            own = self.run(command, folder, ours)
            if job.program != "sbstat":
                own = Cost(float(ours.read_text()), own.megabytes)
            turns.append([own, self.run(rival, folder, theirs)] if rival else [own])
            if rival and len(turns) == 1:
                check(job, ours, theirs)
                ours = theirs = Path(os.devnull)
        turns = turns[1:] or turns
        costs = [
            Cost(statistics.median(cost.seconds for cost in side), statistics.median(cost.megabytes for cost in side))
            for side in zip(*turns, strict=True)
        ]
        sides = "; ".join(f"{cost.milliseconds()} ms, {cost.megabytes:,.0f} MB" for cost in costs)
        print(f"{job.name}, {rows:,} rows, {len(turns)} runs: {sides}", file=sys.stderr)
        return costs

    def heavy(self) -> Iterator[list[str]]:
        style = "usual" if self.options.usual else "expert"
        yield ["heavy job", "ms", "MB", f"`{style}`, ms", "MB", "times as fast", "tenfold time", "memory"]
        for job in self.chosen(HEAVY):
            own, peer = self.measure(job, 0.1, python("peer.py", job.name, style))
            (large,) = self.measure(job, 1)
            costs = [cell for cost in (own, peer) for cell in (cost.milliseconds(), f"{cost.megabytes:,.0f}")]
            growth = [large.seconds / own.seconds, large.megabytes / own.megabytes]
            yield [f"`{job.name}`", *costs, ratio(peer.seconds / own.seconds), *map(times, growth)]

    def everyday(self) -> Iterator[list[str]]:
        yield ["everyday job", "large, ms", "times as fast", "at a tenth"]
        ratios = []
        for job in self.chosen(EVERYDAY):
            small, large = (self.measure(job, share, python("scripts.py", job.name)) for share in (0.1, 1))
            ratios.append([script.seconds / own.seconds for own, script in (large, small)])
            yield [f"`{job.name}`", with_growth(small[0], large[0]), *map(ratio, ratios[-1])]
        if ratios:
            yield [
                "geometric mean",
                "",
                *(ratio(statistics.geometric_mean(size)) for size in zip(*ratios, strict=True)),
            ]

    def others(self) -> Iterator[list[str]]:
        across, cells = 3, []
        yield ["other job", "ms"] * across
        for job in self.chosen(OTHERS):
            if job.fixture:
                cells += [f"`{job.name}`", self.measure(job, 1)[0].milliseconds()]
                continue
            (small,), (large,) = self.measure(job, 0.1), self.measure(job, 1)
            cells += [f"`{job.name}`", f"{small.milliseconds()}/{with_growth(small, large)}"]
        for start in range(0, len(cells), 2 * across):
            yield (cells + [""] * 2 * across)[start : start + 2 * across]


def ratio(value: float) -> str:
    return f"{value:.1f}" if value >= 1 else f"**{value:.2f}**"


def times(growth: float) -> str:
    return f"{growth:.1f}×" if growth <= MOST_GROWTH else f"**{growth:.1f}×**"


def with_growth(small: Cost, large: Cost) -> str:
    """The large size's time, and how it or the memory grew if that is too much."""
    growth = {"time": large.seconds / small.seconds, "memory": large.megabytes / small.megabytes}
    return ", ".join([large.milliseconds(), *(f"{k} {times(g)}" for k, g in growth.items() if g > MOST_GROWTH)])


def markdown(rows: list[list[str]]) -> str:
    header, *body = (f"| {' | '.join(row)} |\n" for row in rows)
    rule = "|".join("---" if name.endswith("job") else "--:" for name in rows[0])
    return f"{header}|{rule}|\n{''.join(body)}"


def replace_table(page: Path, table: str) -> None:
    """Puts a table in the place of the one with the same header."""
    before, found, rest = page.read_text().partition(table.splitlines(keepends=True)[0])
    if not found:
        sys.exit(f"{page} has no table with this header")
    page.write_text(before + table + re.sub(r"\A(\|.*\n)*", "", rest))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=["*"], help="names of jobs, in which * stands for any text")
    parser.add_argument("--bin", type=lambda path: Path(path).resolve(), default=HERE.parent / "bin")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every job's rows")
    parser.add_argument("--seed", type=int, default=1, help="of the inputs, which are kept in bench/data")
    parser.add_argument("--runs", type=int, default=5, help="after one to warm up")
    parser.add_argument("--patience", type=float, default=3, help="the seconds after which a job starts no more runs")
    parser.add_argument("--usual", action="store_true", help="race the heavy jobs against pandas and scipy")
    parser.add_argument("--cpu", action="store_true", help="count a command's processor time, on a busy machine")
    parser.add_argument("--update", action="store_true", help="put the tables into docs/speed.md")
    options = parser.parse_args()
    if options.update and (options.jobs != ["*"] or options.scale != 1 or options.cpu or options.usual):
        parser.error("the page shows every job, at its own size and by the clock")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        if not bench.chosen(HEAVY + EVERYDAY + OTHERS):
            parser.error("no job has such a name: see bench/jobs.py")
        for rows in map(list, (bench.heavy(), bench.everyday(), bench.others())):
            if len(rows) > 1:
                print(markdown(rows), flush=True)
            if options.update:
                replace_table(HERE.parent / "docs" / "speed.md", markdown(rows))


if __name__ == "__main__":
    main()
