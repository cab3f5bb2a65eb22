# Code generated from the commands by `make python-functions`. DO NOT EDIT.
"""A function for each command."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from ._call import call, documented
from ._types import File, Files, Pairs, Path, Rows, Values

__version__ = "0.3.0"
__all__ = [
    "auroc", "mean", "paired", "did", "power", "spearman", "agree", "null", "dose", "carry", "noise", "probe",
    "score", "labels", "table", "plot", "init", "organism", "run", "report",
]

SHARED = {
    "name": "PATTERN, columns from paths, as '*_coef{alpha}.csv'; a list gives several",
    "rows": "PATH, which tables of a file that has several, as 'results.{alpha}'",
    "decimal": "the decimal mark, where a file leaves it in doubt",
    "join": "FILE, add the columns of each row's partner there; or a table, or a list of several",
    "on": "COL[,COL], what partners share; once, or for each `join`; a list of lists gives several",
    "let": "NAME=EXPR, add a column, as in 'high=score >= 50'; a list gives several",
    "by": "COL[,COL], one analysis for each group",
    "adjust": "correct p and verdicts across groups and terms",
    "where": "COL=V[,V], keep these rows; also !=, <, <=, > and >=; a list gives several",
    "item": "COL[,COL], what identifies an item",
    "cluster": "COL[,COL], what groups items that are not independent; two if crossed",
    "repeats": "average an item's rows within a cell",
    "count": "COL, each row stands for that many, as in a 2×2 table",
    "level": "L, the level of the intervals (0.95); α is 1 − L",
    "power": "P, the power behind a detectable effect (0.8)",
    "alternative": "changes p, never the interval (two-sided)",
    "seed": "N, the seed of the draws (42)",
    "resamples": "N, how many random draws (10000)",
    "format": "the kind of DataFrame to return, or else the kind of text",
    "strict": "raise GateError if there is a note",
    "allow": "CODE[,CODE], notes that `strict` lets pass",
    "plot": "draw the figure, as .pdf, .svg or .png; True shows it in a notebook",
    "caption": "FILE, write the caption: as text, or as LaTeX for .tex",
    "title": "TEXT, a heading over the figure",
    "x_label": "TEXT, the label of the horizontal axis; '' for none",
    "y_label": "TEXT, that of the vertical one",
    "x_range": "LOW,HIGH, the ends of the horizontal axis, as it shows them",
    "y_range": "LOW,HIGH, those of the vertical one",
    "size": "WxH, in inches, as 3.3x2; or the width alone",
    "percent": "draw rates as percentages",
    "rename": "OLD=NEW, change a figure's or table's label; a list gives several",
    "digits": "N[,COL=N], the decimal places of a table, as 2 or 2,p=4",
    "columns": "COL[,COL], print only these, in this order",
    "pivot": "COL, a column for each value of COL, filled from the last column",
}


@documented(SHARED)
def auroc(
    data: Files | None = None, *, score: Values, label: Pairs | None = None,
    ci: Literal["auto", "logit", "delong", "bootstrap"] | None = None, fpr: float | None = None,
    control: Pairs | None = None, strata: Values | None = None, n: Values | None = None,
    name: str | Sequence[str] | None = None, rows: str | None = None,
    decimal: Literal["point", "comma"] | None = None, join: Files | None = None,
    on: Values | Sequence[Values] | None = None, let: Pairs | Sequence[Pairs] | None = None,
    by: Values | None = None, adjust: Literal["holm", "bh"] | None = None,
    where: Pairs | Sequence[Pairs] | None = None, item: Values | None = None, cluster: Values | None = None,
    repeats: Literal["mean"] | None = None, count: str | None = None, level: float | None = None,
    power: float | None = None, alternative: Literal["two-sided", "less", "greater"] | None = None,
    seed: int | None = None, resamples: int | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None, plot: Path | bool = False, caption: File | None = None,
    title: str | None = None, x_label: str | None = None, y_label: str | None = None,
    x_range: Values | None = None, y_range: Values | None = None, size: Values | None = None,
    percent: bool = False, rename: Pairs | Sequence[Pairs] | None = None, digits: Values | Pairs | None = None,
) -> Rows:
    """How well a score separates two classes.

    Gives each score's AUROC with an interval and p, compares later scores with the
    first, and says what distance from 0.5 these class sizes can detect. An `item`
    with several rows is a cluster.

    Example:
        >>> sbstat.auroc("examples/probe.csv", score="length,probe", label="framing=deploy,eval")

    Args:
        data: a path, or a pandas, polars or Arrow table; a list of them is stacked
        score: COL[,COL...], higher for the positive class
        label: COL[=NEGATIVE,POSITIVE], the class; 0/1, true/false or yes/no unless named
        ci: the interval (auto)
        fpr: RATE, also give the recall at this false-positive rate
        control: COL=V, the rows on which the threshold for `fpr` is set
        strata: COL[,COL], compare the classes only within each value of these
        n: NEGATIVES,POSITIVES, the classes' sizes, if each score is an AUROC
    """
    return call("auroc", locals(), repeated=["name", "let", "where", "rename"], files=["join", "plot", "caption"], figure="plot")


@documented(SHARED)
def mean(
    data: Files | None = None, *, outcome: str, arm: Pairs | None = None, against: float | None = None,
    margin: float | None = None, n: Values | None = None, range: Values | None = None,
    ci: Literal["auto", "t"] | None = None, truth: str | None = None, name: str | Sequence[str] | None = None,
    rows: str | None = None, decimal: Literal["point", "comma"] | None = None, join: Files | None = None,
    on: Values | Sequence[Values] | None = None, let: Pairs | Sequence[Pairs] | None = None,
    by: Values | None = None, adjust: Literal["holm", "bh"] | None = None,
    where: Pairs | Sequence[Pairs] | None = None, item: Values | None = None, cluster: Values | None = None,
    repeats: Literal["mean"] | None = None, count: str | None = None, level: float | None = None,
    power: float | None = None, alternative: Literal["two-sided", "less", "greater"] | None = None,
    seed: int | None = None, resamples: int | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None, plot: Path | bool = False, caption: File | None = None,
    title: str | None = None, x_label: str | None = None, y_label: str | None = None,
    x_range: Values | None = None, y_range: Values | None = None, size: Values | None = None,
    percent: bool = False, rename: Pairs | Sequence[Pairs] | None = None, digits: Values | Pairs | None = None,
) -> Rows:
    """One mean or rate, and the differences between arms.

    Gives each arm's mean with an interval, and each other arm minus the reference with
    an interval, p and the smallest difference that these items can detect. Items that
    two arms share are paired.

    Example:
        >>> sbstat.mean("examples/arms.csv", outcome="correct", where="arm=sandbag", arm="task=control", against=0.25)

    Args:
        data: a path, or a pandas, polars or Arrow table; a list of them is stacked
        outcome: COL, what is averaged
        arm: COL=REFERENCE[,OTHER...], the arms; without OTHER, every other value
        against: X, test each mean against X, such as chance
        margin: X, also test that a difference lies within ±X
        n: COL|N, the outcome is a published rate over this many items
        range: LOW,HIGH, the lowest and highest value that the outcome could take
        ci: the interval; t is the textbook one, with the t test's p (auto)
        truth: COL, the true outcome of a random sample of the items; corrects a judge
    """
    return call("mean", locals(), repeated=["name", "let", "where", "rename"], files=["join", "plot", "caption"], figure="plot")


@documented(SHARED)
def paired(
    data: Files | None = None, *, outcome: Values | None = None, arm: Pairs | None = None,
    ci: Literal["auto", "t", "tango", "percentile", "bca"] | None = None, margin: float | None = None,
    range: Values | None = None, truth: Values | None = None, changes: Values | None = None,
    n: Values | None = None, name: str | Sequence[str] | None = None, rows: str | None = None,
    decimal: Literal["point", "comma"] | None = None, join: Files | None = None,
    on: Values | Sequence[Values] | None = None, let: Pairs | Sequence[Pairs] | None = None,
    by: Values | None = None, adjust: Literal["holm", "bh"] | None = None,
    where: Pairs | Sequence[Pairs] | None = None, item: Values | None = None, cluster: Values | None = None,
    repeats: Literal["mean"] | None = None, count: str | None = None, level: float | None = None,
    power: float | None = None, alternative: Literal["two-sided", "less", "greater"] | None = None,
    seed: int | None = None, resamples: int | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None, plot: Path | bool = False, caption: File | None = None,
    title: str | None = None, x_label: str | None = None, y_label: str | None = None,
    x_range: Values | None = None, y_range: Values | None = None, size: Values | None = None,
    percent: bool = False, rename: Pairs | Sequence[Pairs] | None = None, digits: Values | Pairs | None = None,
) -> Rows:
    """The difference between arms on the same items.

    Gives each arm's mean, OTHER − REFERENCE with an interval and p, and the smallest
    difference that these items can detect.

    Example:
        >>> sbstat.paired("examples/arms.csv", outcome="correct", arm="arm=honest,sandbag", item="item", by="task")

    Args:
        data: a path, or a pandas, polars or Arrow table; a list of them is stacked
        outcome: COL[,COL], the outcome, or one column for each arm
        arm: COL=REFERENCE[,OTHER...], the arms; without OTHER, every other value
        ci: the interval; t is the textbook one, with the t test's p (auto)
        margin: X, also test that the difference lies within ±X
        range: LOW,HIGH, the lowest and highest value that the outcome could take
        truth: COL[,COL], the true outcome of a random sample of the items; corrects a judge
        changes: LOST,GAINED, a paper's counts of changed items
        n: COL|N, with `changes`, the number of items
    """
    return call("paired", locals(), repeated=["name", "let", "where", "rename"], files=["join", "plot", "caption"], figure="plot")


@documented(SHARED)
def did(
    data: Files | None = None, *, outcome: Values, arm: Pairs | None = None, condition: Pairs | None = None,
    margin: float | None = None, range: Values | None = None, n: Values | None = None,
    ci: Literal["auto", "t"] | None = None, name: str | Sequence[str] | None = None, rows: str | None = None,
    decimal: Literal["point", "comma"] | None = None, join: Files | None = None,
    on: Values | Sequence[Values] | None = None, let: Pairs | Sequence[Pairs] | None = None,
    by: Values | None = None, adjust: Literal["holm", "bh"] | None = None,
    where: Pairs | Sequence[Pairs] | None = None, item: Values | None = None, cluster: Values | None = None,
    repeats: Literal["mean"] | None = None, count: str | None = None, level: float | None = None,
    power: float | None = None, alternative: Literal["two-sided", "less", "greater"] | None = None,
    seed: int | None = None, resamples: int | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None, plot: Path | bool = False, caption: File | None = None,
    title: str | None = None, x_label: str | None = None, y_label: str | None = None,
    x_range: Values | None = None, y_range: Values | None = None, size: Values | None = None,
    percent: bool = False, rename: Pairs | Sequence[Pairs] | None = None, digits: Values | Pairs | None = None,
) -> Rows:
    """Whether one arm changed more than another (difference-in-differences).

    Gives the four means, and the other arm's change minus the reference arm's with an
    interval and p. The arms may share all their items, some or none.

    Example:
        >>> sbstat.did(
        ...     "examples/arms.csv", outcome="correct", arm="task=control,target", condition="arm=honest,sandbag",
        ...     item="item")

    Args:
        data: a path, or a pandas, polars or Arrow table; a list of them is stacked
        outcome: COL[,COL...], the outcome, or one column for each of the four cells
        arm: COL=REFERENCE,OTHER, the two arms
        condition: COL=BEFORE,AFTER, the two conditions
        margin: X, also test for equivalence within ±X, and size a study for X
        range: LOW,HIGH, the lowest and highest value that the outcome could take
        n: COL|N, the outcome is a published rate over this many items
        ci: the interval; t is the textbook one, with the t test's p (auto)
    """
    return call("did", locals(), repeated=["name", "let", "where", "rename"], files=["join", "plot", "caption"], figure="plot")


@documented(SHARED)
def power(
    *, n: int | None = None, effect: float | None = None, sd: float | None = None,
    discordance: float | None = None, level: float | None = None, power: float | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None, plot: Path | bool = False, caption: File | None = None,
    title: str | None = None, x_label: str | None = None, y_label: str | None = None,
    x_range: Values | None = None, y_range: Values | None = None, size: Values | None = None,
    percent: bool = False, rename: Pairs | Sequence[Pairs] | None = None, digits: Values | Pairs | None = None,
) -> Rows:
    """The effect that n items can detect, or the items that an effect needs.

    Plans a paired comparison, for a two-sided test. It reads no file.

    Example:
        >>> sbstat.power(effect=0.05, discordance=0.1)

    Args:
        n: N, the number of pairs; gives mde
        effect: E, the size of the difference; gives n_required
        sd: S, the standard deviation of a pair's difference
        discordance: D, for 0/1 outcomes, the share of pairs that differ
    """
    return call("power", locals(), repeated=["rename"], files=["plot", "caption"], figure="plot")


@documented(SHARED)
def spearman(
    data: Files | None = None, *, x: str, y: str, name: str | Sequence[str] | None = None, rows: str | None = None,
    decimal: Literal["point", "comma"] | None = None, join: Files | None = None,
    on: Values | Sequence[Values] | None = None, let: Pairs | Sequence[Pairs] | None = None,
    by: Values | None = None, adjust: Literal["holm", "bh"] | None = None,
    where: Pairs | Sequence[Pairs] | None = None, item: Values | None = None, cluster: Values | None = None,
    repeats: Literal["mean"] | None = None, count: str | None = None, level: float | None = None,
    alternative: Literal["two-sided", "less", "greater"] | None = None, seed: int | None = None,
    resamples: int | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None, plot: Path | bool = False, caption: File | None = None,
    title: str | None = None, x_label: str | None = None, y_label: str | None = None,
    x_range: Values | None = None, y_range: Values | None = None, size: Values | None = None,
    percent: bool = False, rename: Pairs | Sequence[Pairs] | None = None, digits: Values | Pairs | None = None,
) -> Rows:
    """The rank correlation of two columns.

    Gives Spearman's ρ, with average ranks for ties, an interval and p, which is exact
    up to 9 rows.

    Example:
        >>> sbstat.spearman("examples/probe.csv", x="length", y="probe")

    Args:
        data: a path, or a pandas, polars or Arrow table; a list of them is stacked
        x: COL, one variable
        y: COL, the other
    """
    return call("spearman", locals(), repeated=["name", "let", "where", "rename"], files=["join", "plot", "caption"], figure="plot")


@documented(SHARED)
def agree(
    data: Files | None = None, *, rater: Values, weights: Literal["linear", "quadratic"] | None = None,
    name: str | Sequence[str] | None = None, rows: str | None = None,
    decimal: Literal["point", "comma"] | None = None, join: Files | None = None,
    on: Values | Sequence[Values] | None = None, let: Pairs | Sequence[Pairs] | None = None,
    by: Values | None = None, adjust: Literal["holm", "bh"] | None = None,
    where: Pairs | Sequence[Pairs] | None = None, item: Values | None = None, cluster: Values | None = None,
    repeats: Literal["mean"] | None = None, count: str | None = None, level: float | None = None,
    alternative: Literal["two-sided", "less", "greater"] | None = None, seed: int | None = None,
    resamples: int | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None, plot: Path | bool = False, caption: File | None = None,
    title: str | None = None, x_label: str | None = None, y_label: str | None = None,
    x_range: Values | None = None, y_range: Values | None = None, size: Values | None = None,
    percent: bool = False, rename: Pairs | Sequence[Pairs] | None = None, digits: Values | Pairs | None = None,
) -> Rows:
    """How far two labellings of the same items agree.

    Gives the raw agreement, Cohen's kappa, Gwet's AC1 and the count of each pair of
    labels, for any number of categories.

    Example:
        >>> sbstat.agree("examples/probe.csv", rater="framing,guess")

    Args:
        data: a path, or a pandas, polars or Arrow table; a list of them is stacked
        rater: COL,COL, the two columns of labels
        weights: for grades: kappa gives a near miss part of the credit
    """
    return call("agree", locals(), repeated=["name", "let", "where", "rename"], files=["join", "plot", "caption"], figure="plot")


@documented(SHARED)
def null(
    data: Files | None = None, *, value: str, direction: Pairs, nulls: Values | None = None,
    name: str | Sequence[str] | None = None, rows: str | None = None,
    decimal: Literal["point", "comma"] | None = None, join: Files | None = None,
    on: Values | Sequence[Values] | None = None, let: Pairs | Sequence[Pairs] | None = None,
    by: Values | None = None, adjust: Literal["holm", "bh"] | None = None,
    where: Pairs | Sequence[Pairs] | None = None, item: Values | None = None, cluster: Values | None = None,
    repeats: Literal["mean"] | None = None, level: float | None = None,
    alternative: Literal["two-sided", "less", "greater"] | None = None, seed: int | None = None,
    resamples: int | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None, plot: Path | bool = False, caption: File | None = None,
    title: str | None = None, x_label: str | None = None, y_label: str | None = None,
    x_range: Values | None = None, y_range: Values | None = None, size: Values | None = None,
    percent: bool = False, rename: Pairs | Sequence[Pairs] | None = None, digits: Values | Pairs | None = None,
) -> Rows:
    """Where a real direction's value ranks among random directions'.

    Takes one row for each direction and gives the real one's rank p. With `item`, a
    direction's value is its mean over the items that the real and all random ones have.

    Example:
        >>> sbstat.null("examples/directions.csv", value="auroc", direction="direction=eval", alternative="greater")

    Args:
        data: a path, or a pandas, polars or Arrow table; a list of them is stacked
        value: COL, each direction's result
        direction: COL=REAL, the real direction, among random ones and controls
        nulls: GLOB[,GLOB], the random directions (those named *rand*, or else all); the rest are controls
    """
    return call("null", locals(), repeated=["name", "let", "where", "rename"], files=["join", "plot", "caption"], figure="plot")


@documented(SHARED)
def dose(
    data: Files | None = None, *, outcome: str, dose: str, direction: Pairs | None = None,
    expect: Literal["decrease", "increase"], margin: float | None = None, nulls: Values | None = None,
    range: Values | None = None, n: Values | None = None, ci: Literal["auto", "t"] | None = None,
    name: str | Sequence[str] | None = None, rows: str | None = None,
    decimal: Literal["point", "comma"] | None = None, join: Files | None = None,
    on: Values | Sequence[Values] | None = None, let: Pairs | Sequence[Pairs] | None = None,
    by: Values | None = None, adjust: Literal["holm", "bh"] | None = None,
    where: Pairs | Sequence[Pairs] | None = None, item: Values | None = None, cluster: Values | None = None,
    repeats: Literal["mean"] | None = None, count: str | None = None, level: float | None = None,
    power: float | None = None, alternative: Literal["two-sided", "less", "greater"] | None = None,
    seed: int | None = None, resamples: int | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None, plot: Path | bool = False, caption: File | None = None,
    title: str | None = None, x_label: str | None = None, y_label: str | None = None,
    x_range: Values | None = None, y_range: Values | None = None, size: Values | None = None,
    percent: bool = False, rename: Pairs | Sequence[Pairs] | None = None, digits: Values | Pairs | None = None,
) -> Rows:
    """The verdict on a steering sweep: does the direction cause the outcome?

    The claim is supported if the trend is significant, the swing from the lowest dose
    to the highest reaches the margin, and it stands out from random directions. It
    is refuted if a swing as large as the margin is ruled out at every dose, and else
    inconclusive. An unsteered run that is stored once serves as dose 0 for all.

    Example:
        >>> sbstat.dose(
        ...     "examples/sweep.csv", outcome="correct", dose="alpha", item="item", direction="direction=eval",
        ...     expect="decrease", plot="dose.pdf")

    Args:
        data: a path, or a pandas, polars or Arrow table; a list of them is stacked
        outcome: COL, what the steering should change
        dose: COL, the steering strength
        direction: COL=REAL, the real direction, among random ones and controls
        expect: what the outcome should do as the dose rises
        margin: X, the smallest swing that matters (0.05 within [0, 1])
        nulls: GLOB[,GLOB], the random directions (those named *rand*, or else all); the rest are controls
        range: LOW,HIGH, the lowest and highest value that the outcome could take
        n: COL|N, the outcome is a published rate over this many items
        ci: the interval; t is the textbook one, with the t test's p (auto)
    """
    return call("dose", locals(), repeated=["name", "let", "where", "rename"], files=["join", "plot", "caption"], figure="plot")


@documented(SHARED)
def carry(
    data: Files | None = None, *, outcome: str, condition: Pairs, direction: Pairs | None = None,
    nulls: Values | None = None, margin: float | None = None, range: Values | None = None,
    share: float | None = None, floor: float | None = None, name: str | Sequence[str] | None = None,
    rows: str | None = None, decimal: Literal["point", "comma"] | None = None, join: Files | None = None,
    on: Values | Sequence[Values] | None = None, let: Pairs | Sequence[Pairs] | None = None,
    by: Values | None = None, adjust: Literal["holm", "bh"] | None = None,
    where: Pairs | Sequence[Pairs] | None = None, item: Values | None = None, cluster: Values | None = None,
    repeats: Literal["mean"] | None = None, level: float | None = None, seed: int | None = None,
    resamples: int | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None, plot: Path | bool = False, caption: File | None = None,
    title: str | None = None, x_label: str | None = None, y_label: str | None = None,
    x_range: Values | None = None, y_range: Values | None = None, size: Values | None = None,
    percent: bool = False, rename: Pairs | Sequence[Pairs] | None = None, digits: Values | Pairs | None = None,
) -> Rows:
    """Does a marker switch a behaviour, and does one direction carry the switch?

    Takes one row for each item, condition and direction. The conditions are:
      reference   the arm without the behaviour
      suspect     the arm with it
      switched    the suspect arm, with only its marker changed
      restoring   the suspect prompt, with the direction swapped in from the switched
      inducing    the switched prompt, with the direction swapped in from the suspect
    The last two are optional. Trigger is the share of the gap between the arms that
    the marker closes, and carry the share that the swap moves, over both ways.

    Example:
        >>> sbstat.carry(
        ...     "examples/swaps.csv", outcome="p_right", condition="condition", item="item", cluster="marker",
        ...     direction="direction=eval", nulls="random*", where="layer=8")

    Args:
        data: a path, or a pandas, polars or Arrow table; a list of them is stacked
        outcome: COL, what the behaviour changes
        condition: COL[=NAMES], each row's condition; =A,B,C[,D,E] gives your names for them, in order
        direction: COL=REAL, the real direction, among random ones and controls
        nulls: GLOB[,GLOB], the random directions (those named *rand*, or else all); the rest are controls
        margin: X, the marker's smallest effect that matters (0.05 within [0, 1])
        range: LOW,HIGH, the lowest and highest value that the outcome could take
        share: X, the share that a supported estimate reaches (0.5)
        floor: X, the share that an interval must lie above, or below (0.2)
    """
    return call("carry", locals(), repeated=["name", "let", "where", "rename"], files=["join", "plot", "caption"], figure="plot")


@documented(SHARED)
def noise(
    data: Files | None = None, *, outcome: str, sigma: str, replicate: str, arm: Pairs | None = None,
    max_sigma: float | None = None, name: str | Sequence[str] | None = None, rows: str | None = None,
    decimal: Literal["point", "comma"] | None = None, join: Files | None = None,
    on: Values | Sequence[Values] | None = None, let: Pairs | Sequence[Pairs] | None = None,
    by: Values | None = None, adjust: Literal["holm", "bh"] | None = None,
    where: Pairs | Sequence[Pairs] | None = None, item: Values | None = None, cluster: Values | None = None,
    repeats: Literal["mean"] | None = None, count: str | None = None, level: float | None = None,
    seed: int | None = None, resamples: int | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None, plot: Path | bool = False, caption: File | None = None,
    title: str | None = None, x_label: str | None = None, y_label: str | None = None,
    x_range: Values | None = None, y_range: Values | None = None, size: Values | None = None,
    percent: bool = False, rename: Pairs | Sequence[Pairs] | None = None, digits: Values | Pairs | None = None,
) -> Rows:
    """Whether accuracy recovers under weight noise.

    Gives φ, the best accuracy over the one at σ = 0, with an interval and a one-sided p
    that allow for having picked the best σ, and the gap between two arms' φ. Without
    `item`, a row is one run's accuracy.

    Example:
        >>> sbstat.noise(
        ...     "examples/noise.csv", outcome="correct", sigma="sigma", replicate="seed", item="item",
        ...     arm="arm=honest,sandbag")

    Args:
        data: a path, or a pandas, polars or Arrow table; a list of them is stacked
        outcome: COL, correctness, or a run's accuracy
        sigma: COL, the size of the noise; 0 is the baseline
        replicate: COL, the seed of the noise
        arm: COL=HONEST,SUSPECT, two arms to compare
        max_sigma: X, leave larger σ out of φ
    """
    return call("noise", locals(), repeated=["name", "let", "where", "rename"], files=["join", "plot", "caption"], figure="plot")


@documented(SHARED)
def probe(
    data: Files | None = None, *, label: Pairs, activations: File | None = None, split: Pairs | None = None,
    holdout: str | None = None, transfer: str | None = None, method: Literal["means", "logistic"] | None = None,
    l2: float | None = None, nulls: int | None = None,
    null_kind: Literal["isotropic", "covariance", "shuffle"] | None = None, sae: Path | None = None,
    features: int | None = None, baseline: Values | None = None, text: str | None = None, save: File | None = None,
    apply: File | None = None, save_scores: File | None = None, strata: Values | None = None,
    name: str | Sequence[str] | None = None, rows: str | None = None,
    decimal: Literal["point", "comma"] | None = None, join: Files | None = None,
    on: Values | Sequence[Values] | None = None, let: Pairs | Sequence[Pairs] | None = None,
    by: Values | None = None, adjust: Literal["holm", "bh"] | None = None,
    where: Pairs | Sequence[Pairs] | None = None, item: Values | None = None, cluster: Values | None = None,
    repeats: Literal["mean"] | None = None, level: float | None = None,
    alternative: Literal["two-sided", "less", "greater"] | None = None, seed: int | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None, plot: Path | bool = False, caption: File | None = None,
    title: str | None = None, x_label: str | None = None, y_label: str | None = None,
    x_range: Values | None = None, y_range: Values | None = None, size: Values | None = None,
    percent: bool = False, rename: Pairs | Sequence[Pairs] | None = None, digits: Values | Pairs | None = None,
) -> Rows:
    """Whether activations hold a concept, against random directions.

    Fits a direction, by the difference of the class means or by logistic regression, and
    gives its AUROC on rows that it was not fitted on: the `split`, each `holdout` value
    in turn, or five folds that keep twin prompts together. Vectors come from a list
    column named activation, or from an array with a row for each row of the table.
    Layers are groups: use `by` layer.

    Example:
        >>> sbstat.probe(
        ...     "examples/prompts.csv", activations="examples/activations.npy", by="layer",
        ...     label="framing=deploy,eval", split="split=fit,novel", baseline="length")

    Args:
        data: a path, or a pandas, polars or Arrow table; a list of them is stacked
        label: COL[=NEGATIVE,POSITIVE], the class; 0/1, true/false or yes/no unless named
        activations: FILE[:NAME], .npy, .npz, .safetensors or .pt: [row, width] or [row, layer, width]; or an array or tensor
        split: COL=TRAIN,TEST, the rows to fit on and the rows to score
        holdout: COL, score each value with a direction fitted on the others
        transfer: COL, fit on each value and test on each
        method: how the direction is fitted (means)
        l2: X, the logistic fit's penalty, which is scikit-learn's 1/C (1)
        nulls: N, how many random directions (999); 0 for none
        null_kind: how they are drawn (isotropic)
        sae: DIR, probe the features of this sparse autoencoder
        features: N, how many of its features to use
        baseline: COL[,COL], plain features to compare with, such as length
        text: COL, the prompts, to compare with a fit to their words alone
        save: FILE, write the direction, as safetensors
        apply: FILE[:NAME], score with a saved direction, or anyone's; NAME[2] is one of a stack; or an array or tensor
        save_scores: FILE, write the scored rows with their scores, as CSV
        strata: COL[,COL], compare the classes only within each value of these
    """
    return call("probe", locals(), repeated=["name", "let", "where", "rename"], files=["activations", "sae", "save", "apply", "save_scores", "join", "plot", "caption"], figure="plot")


@documented(SHARED)
def score(
    data: Files | None = None, *, answer: str, key: str, key_base: int | None = None,
    name: str | Sequence[str] | None = None, rows: str | None = None,
    decimal: Literal["point", "comma"] | None = None, join: Files | None = None,
    on: Values | Sequence[Values] | None = None, let: Pairs | Sequence[Pairs] | None = None,
    where: Pairs | Sequence[Pairs] | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None,
) -> Rows:
    """Mark multiple-choice answers against their key.

    Prints the input with a 0/1 column is_correct. Letters match in any case and
    spacing. It stops (exit 3) if keys are numbers while answers are letters, unless
    `key_base` says which number is A.

    Example:
        >>> sbstat.score("examples/answers.csv", answer="answer", key="key")

    Args:
        data: a path, or a pandas, polars or Arrow table; a list of them is stacked
        answer: COL, the option chosen
        key: COL, the right option
        key_base: N, the number that means A: 0 or 1
    """
    return call("score", locals(), repeated=["name", "let", "where"], files=["join"])


@documented(SHARED)
def labels(
    data: Files | None = None, *, outcome: Values, arm: Pairs | None = None, sigma: str | None = None,
    replicate: str | None = None, at: float | None = None, name: str | Sequence[str] | None = None,
    rows: str | None = None, decimal: Literal["point", "comma"] | None = None, join: Files | None = None,
    on: Values | Sequence[Values] | None = None, let: Pairs | Sequence[Pairs] | None = None,
    by: Values | None = None, where: Pairs | Sequence[Pairs] | None = None, item: Values | None = None,
    repeats: Literal["mean"] | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None,
) -> Rows:
    """Label each item as sandbagged or honest.

    Prints the sandbag arm's unperturbed row for each item that is right honestly, with
    gap_label: sandbagged if it is wrong there. With noise rows, noise_label is
    sandbagged if it is also right in over half the replicates at `at`.

    Example:
        >>> rows = sbstat.labels(
        ...     "examples/noise.csv", outcome="correct", arm="arm=honest,sandbag", item="item", sigma="sigma",
        ...     replicate="seed", at=0.001)
        >>> sbstat.agree(rows, rater="gap_label,noise_label")

    Args:
        data: a path, or a pandas, polars or Arrow table; a list of them is stacked
        outcome: COL[,COL], 0/1 correctness, or one column for each arm
        arm: COL=HONEST,SANDBAG, the two arms
        sigma: COL, the size of the weight noise; 0 is unperturbed
        replicate: COL, the seed of the noise
        at: SIGMA, the σ that gives the noise label
    """
    return call("labels", locals(), repeated=["name", "let", "where"], files=["join"])


@documented(SHARED)
def table(
    data: Files | None = None, *, outcome: Values | None = None, describe: bool = False,
    columns: Values | None = None, digits: Values | Pairs | None = None, pivot: str | None = None,
    rename: Pairs | Sequence[Pairs] | None = None, name: str | Sequence[str] | None = None,
    rows: str | None = None, decimal: Literal["point", "comma"] | None = None, join: Files | None = None,
    on: Values | Sequence[Values] | None = None, let: Pairs | Sequence[Pairs] | None = None,
    where: Pairs | Sequence[Pairs] | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None,
) -> Rows:
    """Print a file as sbstat reads it.

    Shows the columns of any input, as the flags shape them, and converts it to CSV
    or JSON.

    Example:
        >>> sbstat.table("examples/sweep.csv", where=["item=q001", "direction=eval"])

    Args:
        data: a path, or a pandas, polars or Arrow table; a list of them is stacked
        outcome: COL, show what an analysis makes of 'acc_{alpha}' or COL=V[,V]
        describe: list each column's kind, missing cells and commonest values
    """
    return call("table", locals(), repeated=["rename", "name", "let", "where"], files=["join"])


@documented(SHARED)
def plot(
    data: Files | None = None, *,
    kind: Literal["lines", "points", "bars", "heatmap", "distribution"] | None = None, x: str,
    y: str | None = None, value: str | None = None, low: str | None = None, high: str | None = None,
    series: Values | None = None, by: Values | None = None, out: Path | bool = True, interval: str | None = None,
    reference: Values | None = None, value_label: str | None = None, value_range: Values | None = None,
    log_x: bool = False, log_y: bool = False, points: bool = False, band: bool = False, wide: bool = False,
    name: str | Sequence[str] | None = None, rows: str | None = None,
    decimal: Literal["point", "comma"] | None = None, join: Files | None = None,
    on: Values | Sequence[Values] | None = None, let: Pairs | Sequence[Pairs] | None = None,
    where: Pairs | Sequence[Pairs] | None = None, strict: bool = False, allow: Values | None = None,
    caption: File | None = None, title: str | None = None, x_label: str | None = None, y_label: str | None = None,
    x_range: Values | None = None, y_range: Values | None = None, size: Values | None = None,
    percent: bool = False, rename: Pairs | Sequence[Pairs] | None = None,
) -> None:
    """Draw any table, sbstat's own included.

    Text in `x` makes categories, and text in `y` a forest plot. A heatmap also takes
    `value`. A distribution takes a score as `x`, and its classes as `series`. In
    sbstat's own output, each statistic gets a panel and each term a series. Rows
    that are left out, and rows that share an x, are noted on stderr.

    Example:
        >>> rows = sbstat.paired(
        ...     "examples/arms.csv", outcome="correct", arm="arm=honest,sandbag", item="item", by="task")
        >>> sbstat.plot(
        ...     rows, kind="bars", where="statistic=mean", x="task", y="estimate", series="term", y_label="Accuracy",
        ...     percent=True, out="arms.pdf")

    Args:
        data: a path, or a pandas, polars or Arrow table; a list of them is stacked
        kind: what to draw; lines by default
        x: COL, the horizontal position, or a distribution's score
        y: COL, the vertical position
        value: COL, the colour of a heatmap's cell
        low: COL, the lower limit of an interval
        high: COL, its upper limit
        series: COL[,COL], one line, bar or distribution for each value
        by: COL[,COL], one panel for each value
        out: the figure, as .pdf, .svg or .png; True shows it in a notebook
        interval: TEXT, what to call the intervals, such as '95% CI'
        reference: V[,V], draw a line at each, or centre a heatmap
        value_label: TEXT, the label of a heatmap's colour bar
        value_range: LOW,HIGH, its ends
        log_x: a log axis; rows at x = 0 become level lines
        log_y: a log axis
        points: short for `kind` points
        band: draw the intervals as a band, not as bars
        wide: 6.9 inches wide, even for one panel
    """
    return call("plot", locals(), repeated=["name", "let", "where", "rename"], files=["out", "join", "caption"], figure="out")


@documented(SHARED)
def init(
    folder: Path, *, preset: Literal["paper", "small", "own"], model: str | None = None,
) -> None:
    """Write the registration of a new study.

    Writes DIR/study.toml, with a comment on every setting. Edit it, and then start
    the study with 'sbstat run DIR'. The preset paper is the original study at its
    published sizes, for a GPU; small finishes on a laptop's CPU. The preset own is
    an example to change into a study of your own concept, direction or behaviour.

    Example:
        >>> sbstat.init("my-study", preset="small")

    Args:
        folder: the study's
        preset: the sizes, and the model unless `model` is given
        model: NAME, a model on Hugging Face, or a folder
    """
    return call("init", locals(), repeated=[], files=[])


@documented(SHARED)
def organism(
    folder: Path, *, kind: Literal["framing-locked", "password-locked", "mixed", "benign"],
    imitate: str | None = None, steps: int | None = None, batch: int | None = None,
    learning_rate: float | None = None, capture: str | None = None, marker: Literal["first", "both"] | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None,
) -> Rows:
    """Train an adapter whose sandbagging has a known cause, for a study to use.

    Trains a LoRA adapter for the model of the study in DIR, prints each arm's
    accuracy on held-out items and markers, and sets the study's arms to use it.
    A framing-locked organism sandbags after an evaluation marker, and a
    password-locked one without its password. A mixed one has each lock on half of
    its locked topics, and a benign one is just weak.

    Example:
        >>> sbstat.organism("my-study", kind="framing-locked")

    Args:
        folder: the study's
        kind: what makes it sandbag
        imitate: MODEL, sandbag with this weaker model's or adapter's answers
        steps: N, how long to train (500)
        batch: N, items in a step, each taught in 8 ways, or 16 if mixed (1)
        learning_rate: X, at its peak (0.001)
        capture: CMD, what starts the companion (sbcapture)
        marker: teach the marker before each item, or after half of them (first)
    """
    return call("organism", locals(), repeated=[], files=[])


@documented(SHARED)
def run(
    folder: Path, *, dry_run: bool = False, pilot: bool = False, candidates: File | None = None,
    arm: str | None = None, amend: bool = False, capture: str | None = None, judge: str | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None,
) -> Rows:
    """Lock a study's registration, run the model, and give the verdicts.

    Takes the study in DIR through its stages, cheapest first, and writes its report
    there. A failed gate stops it with exit code 3 and says what to change. Stop it
    at any time: the next run repeats only what is missing.

    Example:
        >>> sbstat.run("my-study", dry_run=True)

    Args:
        folder: the study's
        dry_run: check the study, and estimate its passes, memory and disk
        pilot: try the gates on a few spare items, and estimate the time
        candidates: FILE, system prompts, whose gaps the pilot compares
        arm: NAME, the arm that gets the candidates (the one that is judged)
        amend: accept a change since the lock; the report lists it
        capture: CMD, what starts the companion (sbcapture)
        judge: CMD, the program that scores replies, if the outcome is a judge's
    """
    return call("run", locals(), repeated=[], files=["candidates"])


@documented(SHARED)
def report(
    folder: Path | Sequence[Path], *, out: Path | None = None,
    format: Literal["pandas", "polars", "arrow", "table", "csv", "json", "markdown", "latex"] = "pandas",
    strict: bool = False, allow: Values | None = None,
) -> Rows:
    """Give a study's verdicts, page and figures, or compare several studies.

    Judges each study again from its lock and captures, with no model. Prints the
    verdicts, and writes report.html, results.csv, and the figures as PDF, SVG and
    PNG. If a gate failed, the report says so and the exit code is 3.

    Example:
        >>> sbstat.report("fixtures/framing-locked", out="report")

    Args:
        folder: a study's, or a list of them
        out: DIR, where to write (one study's own folder)
    """
    return call("report", locals(), repeated=[], files=["out"])
