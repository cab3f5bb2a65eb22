"""The few lines of polars that a user would write in place of each everyday job: scripts.py JOB

Most give only the estimate, and so do less than sbstat.
"""

import sys
from collections.abc import Callable

import polars as pl
from polars import LazyFrame, col


def auroc(table: LazyFrame) -> LazyFrame:
    positives = col("label").cast(pl.Float64).sum()
    mean_rank = col("score").rank().filter(label=1).mean()
    return table.select((mean_rank - (positives + 1) / 2) / (pl.len() - positives))


def evals() -> LazyFrame:
    return pl.scan_csv("evals.csv")


def arms() -> tuple[LazyFrame, LazyFrame]:
    table = pl.read_csv("arms.csv").lazy()
    return table.filter(arm="honest"), table.filter(arm="sandbag")


def labels() -> LazyFrame:
    honest, sandbag = arms()
    label = pl.when(correct=1).then(pl.lit("honest")).otherwise(pl.lit("sandbagged"))
    return sandbag.join(honest.filter(correct=1), on="item", how="semi").with_columns(gap_label=label)


def paired() -> LazyFrame:
    honest, sandbag = arms()
    return honest.join(sandbag, on="item").select((col("correct_right") - col("correct")).mean())


def spearman_cluster() -> LazyFrame:
    """Adds up each row's influence on ρ within its cluster, and writes the standard error to stderr."""
    table = evals().select("template", u=col("score").rank() / pl.len(), v=col("judge").rank() / pl.len()).collect()
    for own, other in ("uv", "vu"):
        table = table.sort(own).with_columns((col(other).cum_sum(reverse=True) / pl.len()).alias(f"above_{own}"))
    influence = 12 * (col("u") * col("v") + col("above_u") + col("above_v"))
    totals = table.with_columns(e=influence - influence.mean()).group_by("template").agg(col("e").sum())
    print((totals["e"] ** 2).sum() ** 0.5 / len(table), file=sys.stderr)
    return table.lazy().select(pl.corr("u", "v"))


def means(table: LazyFrame, of: str, by: str) -> LazyFrame:
    return table.group_by(by).agg(col(of).mean()).select(of)


def share(test: pl.Expr) -> LazyFrame:
    return pl.scan_parquet("replies.parquet").select(test.mean())


SCRIPTS: dict[str, Callable[[], LazyFrame]] = {
    "auroc_csv": lambda: auroc(evals()),
    "auroc_jsonl": lambda: auroc(pl.scan_ndjson("evals.jsonl")),
    "auroc_parquet": lambda: auroc(pl.scan_parquet("evals.parquet")),
    "auroc_arrow": lambda: auroc(pl.scan_ipc("evals.arrow")),
    "auroc_xlsx": lambda: auroc(pl.read_excel("evals.xlsx", columns=["score", "label"]).lazy()),
    "table_csv": evals,
    "table_parquet": lambda: pl.scan_parquet("evals.parquet"),
    "score": lambda: evals().with_columns(is_correct=(col("answer").str.to_uppercase() == col("key")).cast(pl.Int8)),
    "labels": labels,
    "paired_ids": paired,
    "mean_by": lambda: means(evals(), "score", "prompt"),
    "agree": lambda: evals().select((col("answer").str.to_uppercase() == col("key")).mean()),
    "spearman": lambda: evals().select(pl.corr("score", "judge", method="spearman")),
    "spearman_cluster": spearman_cluster,
    "wide_to_long": lambda: means(pl.read_csv("wide.csv").unpivot().lazy(), "value", "variable"),
    "matches": lambda: share(col("reply").str.contains(r"(?i)\b(cannot|decline|won.t)\b")),
    "contains": lambda: share(col("reply").str.to_lowercase().str.contains("a test", literal=True)),
}

if __name__ == "__main__":
    result = SCRIPTS[sys.argv[1]]().collect()
    result.write_csv(sys.stdout.buffer, include_header=result.width > 1)
