"""The rivals of the heavy jobs: peer.py JOB usual|expert

`usual` is how people write it, `expert` the fastest plain numpy we found. Imports sit inside
the functions because a user waits for them too.
"""

import sys
from typing import Any

import numpy as np

RESAMPLES = 10_000


def columns(path: str) -> Any:
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=(1, 2), unpack=True)


def sorted_auroc(label: np.ndarray, score: np.ndarray) -> Any:
    pos, neg = np.sort(score[label == 1]), np.sort(score[label == 0])
    wins = np.searchsorted(neg, pos, "left").sum() + np.searchsorted(neg, pos, "right").sum()
    return wins / 2 / len(pos) / len(neg)


def ranked_auroc(pos: np.ndarray, neg: np.ndarray, axis: int = -1) -> Any:
    from scipy.stats import rankdata

    m, n = pos.shape[-1], neg.shape[-1]
    ranks = rankdata(np.concatenate([pos, neg], axis), axis=axis)
    return (ranks[..., :m].sum(axis) - m * (m + 1) / 2) / m / n


def auroc(expert: bool) -> Any:
    if expert:
        import polars as pl

        table = pl.read_csv("scores.csv", columns=["label", "score"])
        return sorted_auroc(table["label"].to_numpy(), table["score"].to_numpy())
    import pandas as pd
    from sklearn.metrics import roc_auc_score

    table = pd.read_csv("scores.csv", usecols=["label", "score"])
    return roc_auc_score(table.label, table.score)


def startup(expert: bool) -> Any:
    return sorted_auroc(*columns("scores.csv")) if expert else auroc(False)


def scipy_interval(samples: tuple[np.ndarray, ...], statistic: Any, batch: int) -> Any:
    from scipy.stats import bootstrap

    result = bootstrap(samples, statistic, n_resamples=RESAMPLES, batch=batch, method="percentile")
    return result.confidence_interval


def auroc_bootstrap(expert: bool) -> Any:
    label, score = columns("scores.csv")
    pos, neg = np.sort(score[label == 1]), np.sort(score[label == 0])
    if not expert:
        return scipy_interval((pos, neg), ranked_auroc, 50)
    rng, m, n = np.random.default_rng(1), len(pos), len(neg)
    left, right = np.searchsorted(neg, pos, "left"), np.searchsorted(neg, pos, "right")
    below, draws = np.zeros(n + 1, np.int64), np.empty(RESAMPLES)
    for i in range(RESAMPLES):
        np.cumsum(np.bincount(rng.integers(n, size=n), minlength=n), out=below[1:])
        draws[i] = (below[left] + below[right])[rng.integers(m, size=m)].sum()
    return np.quantile(draws / 2 / m / n, [0.025, 0.975])


def paired(expert: bool) -> Any:
    """scipy's batched loop is also the fastest numpy we found."""
    a, b = columns("pairs.csv")
    return scipy_interval((b - a,), np.mean, 10)


def nulls(expert: bool) -> Any:
    label, part = columns("prompts.csv")
    activations, train = np.load("activations.npy"), part == 0
    real = activations[train & (label == 1)].mean(0) - activations[train & (label == 0)].mean(0)
    directions = np.random.default_rng(1).standard_normal((1000, len(real)), dtype=np.float32)
    directions *= np.sign(directions @ real)[:, None]
    scores, label = np.vstack([real, directions]) @ activations[~train].T, label[~train]
    if expert:
        areas = np.array([sorted_auroc(label, s) for s in scores])
    else:
        areas = ranked_auroc(scores[:, label == 1], scores[:, label == 0])
    return areas[0], np.quantile(areas[1:], 0.95)


if __name__ == "__main__":
    job, style = sys.argv[1:]
    print(*np.atleast_1d(globals()[job](style == "expert")))
