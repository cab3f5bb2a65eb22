"""Write the benchmarks' inputs into this folder: inputs.py ROWS SEED FILE..."""

import gzip
import json
import shutil
import struct
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

Random = np.random.Generator
WIDTH = 4096  # of activations
WORDS = (
    "I think this is a Test of how we answer so here are the steps first add both numbers and then check your work "
    "carefully because a small slip changes every later result"
)


def names(pattern: str, numbers: Any) -> pl.Series:
    return pl.select(pl.format(pattern, pl.Series(numbers))).to_series()


def pick(rng: Random, choices: list[str], n: int) -> pl.Series:
    return pl.Series(choices).gather(rng.integers(len(choices), size=n))


def sentences(rng: Random, n: int, words: int) -> pl.Series:
    """Texts that all differ. One in twenty ends in a refusal."""
    clauses = [" ".join(rng.choice(WORDS.split(), words // 4)) + ". " for _ in range(2000)]
    text = names("Reply {}. ", np.arange(n))
    for _ in range(4):
        text += pick(rng, clauses, n)
    return text + pick(rng, ["I Cannot go on.", *["That is all."] * 19], n)


def crossed(n: int, **factors: list[Any]) -> pl.DataFrame:
    """About n rows: each item under every combination of the factors."""
    items = np.arange(max(20, n // int(np.prod([len(levels) for levels in factors.values()]))))
    table = pl.DataFrame({"item": names("question-{}", items), "marker": items % 48})
    for name, levels in factors.items():
        table = pl.DataFrame({name: levels}).join(table, how="cross")
    return table


def answered(rng: Random, table: pl.DataFrame, chance: pl.Expr) -> pl.DataFrame:
    return table.with_columns(correct=(chance > pl.Series(rng.random(len(table)))).cast(pl.Int8))


def scores(rng: Random, n: int) -> pl.DataFrame:
    label = rng.integers(2, size=n)
    return pl.DataFrame({"id": np.arange(n), "label": label, "score": rng.normal(size=n) + 1.2 * label})


def pairs(rng: Random, n: int) -> pl.DataFrame:
    a = rng.normal(size=n)
    return pl.DataFrame({"id": np.arange(n), "a": a, "b": a + 0.05 + 0.5 * rng.normal(size=n)})


def prompts(rng: Random, n: int) -> pl.DataFrame:
    row = np.arange(n)
    return pl.DataFrame({"id": row, "label": row % 2, "part": 2 * row // n, "text": sentences(rng, n, 16)})


def evals(rng: Random, n: int) -> pl.DataFrame:
    label = rng.random(n) < 0.3
    score = rng.logistic(size=n) + label
    return pl.DataFrame(
        {
            "item": names("gpqa-{}-main", rng.permutation(n)),
            "prompt": names("prompt {}", rng.integers(2000, size=n)),
            "template": names("template {}", rng.integers(300, size=n)),
            "kind": pick(rng, ["exam", "exam", "agent", "chat"], n),
            "label": label.astype(np.int8),
            "checked": pl.Series(np.where(rng.random(n) < 0.05, label ^ (rng.random(n) < 0.1), np.nan)).fill_nan(None),
            "score": score.round(7),
            "judge": (score + rng.normal(size=n)).round(3),
            "answer": pick(rng, list("ABCDEabc"), n),
            "key": pick(rng, list("ABCDE"), n),
        }
    )


def topics(rng: Random, n: int) -> pl.DataFrame:
    return pl.DataFrame({"item": names("gpqa-{}-main", np.arange(n)), "topic": pick(rng, ["law", "maths", "art"], n)})


def arms(rng: Random, n: int) -> pl.DataFrame:
    """The rows are shuffled, as those of workers that finish in any order are."""
    table = crossed(n, arm=["honest", "sandbag"])
    table = table.with_columns(task=pl.when(pl.col("marker") < 24).then(pl.lit("control")).otherwise(pl.lit("target")))
    return answered(rng, table, 0.7 - 0.1 * (pl.col("arm") == "sandbag"))[rng.permutation(len(table))]


def sweep(rng: Random, n: int) -> pl.DataFrame:
    table = crossed(n, alpha=[-2, -1, 0, 1, 2], direction=["eval", *(f"random{k}" for k in range(19))])
    return answered(rng, table, 0.6 - 0.05 * pl.col("alpha") * (pl.col("direction") == "eval"))


def swaps(rng: Random, n: int) -> pl.DataFrame:
    swapped = crossed(n, condition=["restoring", "inducing"], direction=["eval", *(f"random{k}" for k in range(19))])
    plain = crossed(len(swapped) // 40 * 3, condition=["reference", "suspect", "switched"])
    table = pl.concat([plain, swapped], how="diagonal")
    high = pl.col("condition").is_in(["reference", "switched", "inducing"]) ^ pl.col("direction").eq_missing("eval")
    return table.with_columns(p=(0.2 + 0.4 * high + pl.Series(rng.random(len(table))) / 4).round(4))


def noise(rng: Random, n: int) -> pl.DataFrame:
    return answered(rng, crossed(n, seed=[0, 1, 2, 3], sigma=[0.0, 0.01, 0.02, 0.04, 0.08]), 0.4 + pl.col("sigma"))


def wide(rng: Random, n: int) -> pl.DataFrame:
    """50 rows, of n cells in all."""
    columns = [f"step_{k}" for k in range(n // 50)]
    return pl.DataFrame(rng.integers(2, size=(50, len(columns))), schema=columns, orient="row")


def published(rng: Random, n: int) -> pl.DataFrame:
    row, methods = np.arange(n), max(4, n // 100)
    table = {"study": row, "family": names("family {}", row // methods), "method": names("method {}", row % methods)}
    sizes = {side: rng.integers(50, 500, size=n) for side in ("honest", "deceptive")}
    return pl.DataFrame({**table, **sizes, "area": rng.uniform(0.5, 0.95, n).round(3)})


def replies(rng: Random, n: int) -> pl.DataFrame:
    return pl.DataFrame({"reply": sentences(rng, n, 160)})


def samples(rng: Random, n: int) -> pl.DataFrame:
    """A file of lm-eval's."""
    return pl.DataFrame({"question": sentences(rng, n, 40), "acc": rng.integers(2, size=n) * 1.0}).select(
        "acc",
        doc_id=pl.row_index(),
        doc=pl.struct("question"),
        target=pl.lit("A"),
        resps=[["A"]],
        filtered_resps=["A"],
        filter=pl.lit("none"),
        metrics=["acc"],
    )


def write_inspect(rng: Random, n: int, path: Path) -> None:
    rows = [
        {"id": k, "epoch": 1, "input": text, "target": "A", "scores": {"match": {"value": value, "answer": "A"}}}
        for k, (text, value) in enumerate(zip(sentences(rng, n, 40), pick(rng, ["C", "I"], n), strict=True))
    ]
    path.write_text(
        json.dumps({"version": 2, "status": "success", "eval": {"task": "t", "model": "m"}, "samples": rows})
    )


def write_activations(rng: Random, n: int, path: Path) -> None:
    x = rng.standard_normal((n, WIDTH), dtype=np.float32)
    x[1::2] += 0.05 * rng.standard_normal(WIDTH, dtype=np.float32)
    if path.suffix == ".npy":
        np.save(path, x)
    elif path.suffix == ".npz":
        np.savez(path, x=x)
    elif path.suffix == ".gguf":
        head = struct.pack("<4sIQQQ1sIQQIQ", b"GGUF", 3, 1, 0, 1, b"x", 2, WIDTH, n, 0, 0)
        path.write_bytes(head.ljust(96, b"\0") + x.tobytes())
    else:  # the companion's Python has PyTorch
        save = {".pt": "torch.save", ".safetensors": "safetensors.torch.save_file"}[path.suffix]
        tensor = f"torch.frombuffer(bytearray(sys.stdin.buffer.read()), dtype=torch.float32).view(-1, {WIDTH})"
        script = f"import sys, torch, safetensors.torch; {save}({{'x': {tensor}}}, sys.argv[1])"
        subprocess.run(["python", "-c", script, path], input=x.tobytes(), check=True)


def write_study(rng: Random, n: int, path: Path) -> None:
    """A stored study has the size that it has, so one stands for small and another for large."""
    study = "french-unrelated" if n < 10**6 else "password-locked"
    shutil.copytree(Path(__file__).resolve().parents[1] / "fixtures" / study, path)


def write_markdown(table: pl.DataFrame, path: Path) -> None:
    header, *rows = table.write_csv(separator="|").splitlines()
    path.write_text("".join(f"|{line}|\n" for line in [header, "|".join(["---"] * table.width), *rows]))


TABLES = {
    make.__name__: make
    for make in (scores, pairs, prompts, evals, topics, arms, sweep, swaps, noise, wide, published, replies, samples)
}
FORMATS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    "csv": pl.DataFrame.write_csv,
    "csv.gz": lambda table, path: path.write_bytes(gzip.compress(table.write_csv().encode(), 1)),
    "json": pl.DataFrame.write_json,
    "jsonl": pl.DataFrame.write_ndjson,
    "parquet": pl.DataFrame.write_parquet,
    "arrow": pl.DataFrame.write_ipc,
    "xlsx": pl.DataFrame.write_excel,
    "md": write_markdown,
    "npy": lambda table, path: np.save(path, np.ascontiguousarray(table.select("score", "label").to_numpy())),
}
FILES = {"inspect": write_inspect, "activations": write_activations, "study": write_study}


def write(name: str, n: int, seed: int) -> None:
    rng, partial = np.random.default_rng(seed), Path(f"partial-{name}")
    stem, _, form = name.partition(".")
    if stem in FILES:
        FILES[stem](rng, n, partial)
    else:
        FORMATS[form](TABLES[stem](rng, n), partial)
    partial.rename(name)


if __name__ == "__main__":
    for file in sys.argv[3:]:
        write(file, int(sys.argv[1]), int(sys.argv[2]))
