"""Write the evaluation logs in this folder with the tools themselves, from sums made up here.

Needs inspect-ai and lm-eval; no model is run. accuracy.csv holds what each tool reported.
"""

import csv
import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Score, Scorer, Target, accuracy, match, mean, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

HERE = Path(__file__).resolve().parent
SUMS = [(a, a % 3 + 1) for a in range(1, 7)]
Reported = list[tuple[str, str, str, float]]


@solver
def answer(wrong_every: int) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        wrong = (int(state.sample_id) + state.epoch) % wrong_every == 0
        state.output = ModelOutput.from_content("mockllm/model", "0" if wrong else state.target.text)
        return state

    return solve


@scorer(metrics=[accuracy()])
def grade() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        values = ["C", "I", "P", "N", True, "0.25"]
        return Score(value=values[int(state.sample_id) - 1], answer="C")

    return score


@scorer(metrics={"short": [mean()], "polite": [mean()]})
def style() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(value={"short": int(state.sample_id) / 8, "polite": "yes" if state.sample_id != 2 else "no"})

    return score


@scorer(metrics=[mean()])
def patchy() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=float("nan") if state.sample_id == 3 else int(state.sample_id))

    return score


def inspect_logs() -> Reported:
    reported: Reported = []
    runs = [
        ("a.eval", 2, 6, 1, [match()]),
        ("b.eval", 6, 6, 1, [match()]),
        ("tiny.eval", 2, 1, 1, [match()]),
        ("scorers.eval", 4, 6, 2, [match(), grade(), style(), patchy()]),
        ("scorers.json.gz", 4, 6, 2, [match(), grade(), style(), patchy()]),
    ]
    for name, wrong_every, size, epochs, scorers in runs:
        samples = [
            Sample(id=a, input=f"{a} + {b}?", target=str(a + b), metadata={"terms": {"first": a}, "odd": a % 2 == 1})
            for a, b in SUMS[:size]
        ]
        task = Task(name="sums", dataset=samples, solver=answer(wrong_every), scorer=scorers, epochs=epochs)
        kind = "eval" if name.endswith(".eval") else "json"
        (log,) = eval(task, model="mockllm/model", log_dir="logs", log_format=kind, display="none")
        content = Path(log.location).read_bytes()
        (HERE / name).write_bytes(content if kind == "eval" else gzip.compress(content, mtime=0))
        assert log.results
        for s in log.results.scores:
            column = s.name if s.name == s.scorer else f"{s.scorer}.{s.name}"
            reported.append((name, column, "", next(iter(s.metrics.values())).value))
    return reported


def harness_logs() -> Reported:
    docs = [{"q": f"{a} + {b}?", "options": [str(a + b - a % 2 + i) for i in range(2)], "gold": a % 2} for a, b in SUMS]
    Path("sums.jsonl").write_text("".join(json.dumps(d) + "\n" for d in docs))
    common = {
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": "sums.jsonl"}},
        "test_split": "test",
        "doc_to_text": "q",
    }
    tasks = {
        "sums_choice": {
            "output_type": "multiple_choice",
            "doc_to_choice": "options",
            "doc_to_target": "gold",
            "metric_list": [{"metric": "acc"}, {"metric": "acc_norm"}],
        },
        "sums_text": {
            "output_type": "generate_until",
            "doc_to_target": "{{['lol', 'l', 'lol'][(options[0]|int) % 3]}}",
            "generation_kwargs": {"until": ["."]},
            "metric_list": [{"metric": "exact_match"}],
            "filter_list": [
                {"name": "whole", "filter": [{"function": "take_first"}]},
                {
                    "name": "letter",
                    "filter": [{"function": "regex", "regex_pattern": "(l)"}, {"function": "take_first"}],
                },
            ],
        },
    }
    Path("tasks").mkdir()
    for name, config in tasks.items():
        Path("tasks", f"{name}.yaml").write_text(json.dumps({"task": name, **common, **config}))
    options = ["--model", "dummy", "--include_path", "tasks", "--output_path", "out", "--log_samples"]
    subprocess.run([sys.executable, "-m", "lm_eval", "--tasks", ",".join(tasks), *options], check=True)
    results = json.loads(next(Path("out").rglob("results_*.json")).read_text())["results"]
    reported: Reported = []
    for name in tasks:
        kept = f"samples_{name}_2026-01-01T00-00-00.000000.jsonl"
        shutil.copy(next(Path("out").rglob(f"samples_{name}_*")), HERE / kept)
        for key, value in results[name].items():
            if "," in key and "stderr" not in key:
                metric, kept_by = key.split(",")
                reported.append((kept, metric, kept_by, value))
    return reported


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        rows = inspect_logs() + harness_logs()
    with (HERE / "accuracy.csv").open("w") as out:
        csv.writer(out, lineterminator="\n").writerows([("log", "column", "filter", "reported"), *rows])
