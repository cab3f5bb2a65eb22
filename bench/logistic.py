"""Time the package logistic beside scikit-learn's solvers, on 5,000 rows of 4,096 float32 values.

Both sides start from the rows in memory, standardise them and fit with C = 1. Each fit's largest slope is then
worked out here, to show that both met the same tolerance. Prints a Markdown table of medians.

On a busy machine, use `OMP_NUM_THREADS=1 GOMAXPROCS=1` and `--clock cpu`.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

ROWS, WIDTH = 5000, 4096
CLASSES = np.arange(ROWS) % 2
# Each solver's most iterations. The slow ones are stopped once they have long lost.
FAST = {"lbfgs": 5000, "newton-cg": 100}
SLOW = {"liblinear": 100, "newton-cholesky": 2, "sag": 20, "saga": 20}
Rows = NDArray[np.float32]


@dataclass
class Fit:
    seconds: float
    scaling: float  # the part of those that standardising took, where it is a step of its own
    weights: NDArray[np.float64]  # in the rows' own units
    intercept: float


def make(kind: str, seed: int) -> Rows:
    """Return independent columns, or ones that share 512 factors whose variance falls as 1/k, as activations' does."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((ROWS, WIDTH), dtype=np.float32)
    if kind == "correlated":
        factors = rng.standard_normal((ROWS, 512), dtype=np.float32) / np.sqrt(np.arange(1, 513, dtype=np.float32))
        x += factors @ rng.standard_normal((512, WIDTH), dtype=np.float32)
    x += np.outer(CLASSES, 3 * rng.standard_normal(WIDTH) / np.sqrt(WIDTH)).astype(np.float32)
    return x


def ours(program: Path, x: Rows, tolerance: float, clock: str) -> Fit:
    command = [str(program), f"-rows={ROWS}", f"-width={WIDTH}", f"-tolerance={tolerance}"]
    report = json.loads(subprocess.run(command, input=x.tobytes(), stdout=subprocess.PIPE, check=True).stdout)
    return Fit(report[clock], 0, np.array(report["model"]["Weights"]), report["model"]["Intercept"])


def theirs(solver: str, x: Rows, tolerance: float, clock: str) -> Fit:
    now = time.process_time if clock == "cpu" else time.perf_counter
    start = now()
    scaler = StandardScaler()
    scaled = scaler.fit_transform(x)
    scaling = now() - start
    model = LogisticRegression(solver=solver, tol=tolerance, max_iter=(FAST | SLOW)[solver]).fit(scaled, CLASSES)
    seconds = now() - start
    weights = model.coef_[0] / scaler.scale_
    return Fit(seconds, scaling, weights, model.intercept_[0] - weights @ scaler.mean_)


def slope(x: Rows, fit: Fit) -> float:
    """Return the largest slope of the mean objective, by the standardised weights and the intercept."""
    exact = x.astype(np.float64)
    mean, spread = exact.mean(axis=0), exact.std(axis=0)
    residuals = expit(exact @ fit.weights + fit.intercept) - CLASSES
    slopes = (residuals @ exact - residuals.sum() * mean) / spread + fit.weights * spread
    return float(max(np.abs(slopes).max(), abs(residuals.sum())) / ROWS)


def compare(program: Path, kind: str, x: Rows, tolerance: float, args: argparse.Namespace) -> None:
    solvers = list(FAST | SLOW if args.all else FAST)
    turns = [
        [ours(program, x, tolerance, args.clock), *(theirs(solver, x, tolerance, args.clock) for solver in solvers)]
        for _ in range(args.runs)
    ]
    own = statistics.median(turn[0].seconds for turn in turns)
    for name, fits in zip(["sbstat", *solvers], zip(*turns, strict=True), strict=True):
        seconds = statistics.median(fit.seconds for fit in fits)
        scaling = f"{statistics.median(fit.scaling for fit in fits):.2f}" if name in solvers else ""
        cells = f"{seconds:.2f} | {scaling} | {slope(x, fits[0]):.1e} | {seconds / own:.1f}"
        print(f"| {kind} | {tolerance:.0e} | {name} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--all", action="store_true", help="also time the slow solvers")
    args = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)  # the slope shows it
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "logistic"
        subprocess.run(["go", "build", "-o", str(program), "./logistic"], cwd=Path(__file__).parent, check=True)
        print("| columns | tolerance | solver | seconds | of them, standardising | slope left | times as long |")
        print("|---|--:|---|--:|--:|--:|--:|")
        for kind in ("independent", "correlated"):
            x = make(kind, args.seed)
            for tolerance in (1e-4, 1e-6):  # scikit-learn's default, and ours
                compare(program, kind, x, tolerance, args)


if __name__ == "__main__":
    main()
