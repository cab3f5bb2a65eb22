"""Time the Python package beside the command that it runs.

Prints a Markdown table. Each figure is the median of runs that take turns, after one to warm up.
"""

import argparse
import os
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.feather

import sbstat

FLAGS = ["--outcome", "correct", "--arm", "arm=honest,sandbag", "--item", "item", "--by", "task"]
REPEATS = {300: 101, 1_000_000: 15}


def answers(rows: int) -> pd.DataFrame:
    """Two arms' answers to the same items, which have ids of text and belong to three tasks."""
    items = np.arange(rows) // 2
    return pd.DataFrame(
        {
            "task": np.array(["biology", "chemistry", "law"])[items % 3],
            "item": [f"q{item:07}" for item in items],
            "arm": ["honest", "sandbag"] * (rows // 2),
            "correct": np.random.default_rng(1).binomial(1, np.tile([0.7, 0.6], rows // 2)),
        }
    )


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def medians(jobs: list[Callable[[], object]], repeats: int, clock: Callable[[], float]) -> list[float]:
    """Returns each job's milliseconds."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(1 + repeats):
        for job, taken in zip(jobs, times, strict=True):
            start = clock()
            job()
            taken.append(1000 * (clock() - start))
    return [statistics.median(taken[1:]) for taken in times]


def compare(program: str, frame: pd.DataFrame | pl.DataFrame, folder: Path, clock: Callable[[], float]) -> list[float]:
    """Times the command on an Arrow file, writing a new such file and then the command, and the function."""
    file = folder / "answers.arrow"

    def command() -> str:
        return subprocess.check_output([program, "paired", str(file), *FLAGS], text=True)

    def write_and_command() -> str:
        file.unlink(missing_ok=True)
        if isinstance(frame, pl.DataFrame):
            frame.write_ipc(file)
        else:
            pyarrow.feather.write_feather(frame, file, compression="uncompressed")
        return command()

    def function(form: Literal["pandas", "csv"] = "pandas") -> object:
        return sbstat.paired(frame, outcome="correct", arm="arm=honest,sandbag", item="item", by="task", format=form)

    if write_and_command() != function("csv"):
        raise SystemExit("the function and the command disagree")
    return medians([command, write_and_command, function], REPEATS[len(frame)], clock)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of sbstat")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a machine that is busy")
    arguments = parser.parse_args()
    os.environ["SBSTAT_PROGRAM"] = arguments.program
    clock = cpu_seconds if arguments.cpu else time.perf_counter
    print("| rows | frame | the command | writing its file, and the command | the function |")
    print("|---:|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for rows in REPEATS:
            frame = answers(rows)
            for name, form in (("pandas", frame), ("polars", pl.from_pandas(frame))):
                times = compare(arguments.program, form, Path(folder), clock)
                print(f"| {rows:,} | {name} |", *(f"{taken:.0f} ms |" for taken in times))


if __name__ == "__main__":
    main()
