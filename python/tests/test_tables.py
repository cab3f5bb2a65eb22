import datetime
import random
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sbstat

pytestmark = pytest.mark.filterwarnings("ignore::sbstat.Note")

PAIRED = {"outcome": "correct", "arm": "arm=honest,sandbag", "item": "item", "by": "task"}
PROBE = {"label": "framing=deploy,eval", "split": "split=fit,novel", "by": "layer", "nulls": 19}
AWKWARD = ["-steer", "'-steer", "=1+1", "@a", "+x", "007", "3.1", "1e5", "NA", "None", "true", 'a,"b"', "é\nλ"]


def assert_same(rows, expected):
    assert list(rows.columns) == list(expected.columns)
    for name in rows:
        assert rows[name].isna().tolist() == expected[name].isna().tolist(), name
        assert rows[name].dropna().tolist() == expected[name].dropna().tolist(), name


@pytest.mark.parametrize(
    "form",
    [
        lambda frame: frame,
        lambda frame: frame.set_index(["task", "item"]),
        lambda frame: frame.set_index("item", drop=False),
        lambda frame: frame.astype({"arm": "category", "correct": bool}),
        lambda frame: frame.assign(unused=[{"a": 1}, 2**70, "\ud800", object()] * (len(frame) // 4)),
        lambda frame: frame.to_dict("list"),
        lambda frame: [frame[:100], frame[100:]],
        lambda frame: pl.read_csv("examples/arms.csv"),
        lambda frame: pl.read_csv("examples/arms.csv").with_columns(pl.col("task").cast(pl.Categorical)),
        lambda frame: pa.Table.from_pandas(frame),
        lambda frame: pa.Table.from_pandas(frame).to_reader(),
        lambda frame: "examples/arms.csv",
        lambda frame: Path("examples").glob("arms.*"),
    ],
)
def test_every_form_of_the_data_gives_the_rows_of_the_command(form, arms, shell):
    expected = shell("paired examples/arms.csv --outcome correct --arm arm=honest,sandbag --item item --by task")
    assert_same(sbstat.paired(form(arms), **PAIRED), expected)


def test_the_result_takes_the_form_that_is_asked_for(arms):
    table = sbstat.paired(arms, **PAIRED, format="arrow")
    assert dict(zip(table.column_names[1:], table.schema.types[1:], strict=True)) == sbstat._tables.ESTIMATES
    assert sbstat.paired(arms, **PAIRED, format="polars").to_dicts() == table.to_pylist()
    assert r"\begin{tabular}" in sbstat.paired(arms, **PAIRED, format="latex")


def test_groups_and_terms_come_back_as_they_went_in():
    frame = pd.DataFrame({"g": AWKWARD * 4, "y": [0, 1] * 2 * len(AWKWARD)})
    assert set(sbstat.mean(frame, outcome="y", by="g")["g"]) == set(AWKWARD)
    for arms in (["-steer", 'a,"b"'], ["007", "3.1"], ["NA", "=1+1"]):
        rows = sbstat.mean(frame, outcome="y", arm={"g": arms})
        assert rows.query("statistic == 'mean'")["term"].tolist() == arms
    rows = sbstat.table(sbstat.mean(frame, outcome="y", arm="g=3.1,1e5"), columns=["term", "estimate"], digits=2)
    assert rows.values.tolist()[:2] == [["3.1", 0.5], ["1e5", 0.5]]


def test_any_text_survives_a_command_that_prints_its_input():
    draw = random.Random(1)
    texts = ["".join(draw.choices("'-=+@\t\r\n\", 07.aNA\\é", k=draw.randrange(5))) for _ in range(3000)]
    frame = pd.DataFrame({"-text": texts, "ids": "007", "digits": "12", "gap": "NA", "answer": "A", "key": "A"})
    frame["mixed"] = ["007", "NA", "45%"] * 1000
    for rows in (sbstat.score(frame, answer="answer", key="key"), sbstat.table(frame)):
        assert rows[frame.columns].to_dict("list") == frame.to_dict("list")


def test_columns_keep_their_types():
    table = pa.table(
        {
            "id": pa.array([2**63 + 1, None], pa.uint64()),
            "layer": pa.array([8, 12], pa.int8()),
            "dose": pa.array([0.1, 2], pa.float32()),
            "whole": [1.0, 2.0],
            "flag": [True, False],
            "day": [datetime.date(2020, 1, 2), None],
            "time": pa.array([0, 1500], pa.timestamp("ms", "UTC")),
            "text": ["1", None],
            "n": ["1", "2"],
        }
    )
    assert sbstat.table(table, format="arrow").equals(table)
    assert sbstat.table(table)["id"].tolist() == [2**63 + 1, pd.NA]
    rows = sbstat.mean(table, outcome="dose", by=["n", "layer"], format="arrow")
    assert [rows[name].type for name in ("by.n", "layer", "n")] == [pa.string(), pa.int8(), pa.float64()]


def test_a_files_column_is_numbers_only_if_nothing_is_lost():
    Path("a.csv").write_text(f"a,b,c,d,e\n007,3.1,1,0.5,{2**70}\n8,3.10,2,1,1\n")
    assert sbstat.table("a.csv", format="arrow").to_pydict() == {
        "a": ["007", "8"],
        "b": ["3.1", "3.10"],
        "c": [1, 2],
        "d": [0.5, 1.0],
        "e": [str(2**70), "1"],
    }


def test_pandas_own_kinds_of_column_and_name_are_text():
    frame = pd.DataFrame({0: [0.0, 1.0, 1.0, 1.0], "bin": pd.cut([1, 2, 3, 4], [0, 2, 4])})
    rows = sbstat.mean(frame, outcome="0", by="bin")
    assert rows[["bin", "estimate"]].values.tolist() == [["(0, 2]", 0.5], ["(2, 4]", 1]]
    summary = frame.groupby("bin", observed=True).agg(["mean"])
    assert sbstat.table(summary)["0.mean"].tolist() == [0.5, 1]


def test_frames_are_joined_and_keep_their_types():
    frame = pd.DataFrame({"item": ["007", "7x", "007"], "seed": [1, 1, 2], "label": ["a", "b", "c"]})
    judged = pl.DataFrame({"item": ["007", "007"], "seed": [2, 1], "label": ["1", "2"], "id": [2**60 + 1, 3]})
    rows = sbstat.table(frame, join=judged, on=["item", "seed"], format="arrow")
    assert rows.select(["join.label", "id"]).to_pydict() == {"join.label": ["2", None, "1"], "id": [3, None, 2**60 + 1]}
    topics = pd.DataFrame({"item": ["007", "7x"], "topic": ["-law", "NA"]})
    rows = sbstat.table(frame, join=[judged, topics], on=[["item", "seed"], ["item"]])
    assert rows["topic"].tolist() == ["-law", "NA", "-law"]


def test_no_rows_are_an_empty_frame(arms):
    rows = sbstat.table(arms[:0])
    assert (list(rows.columns), len(rows)) == (list(arms.columns), 0)


def test_activations_and_directions_may_be_arrays_or_tensors():
    import torch

    prompts, activations = pd.read_csv("examples/prompts.csv"), np.load("examples/activations.npy")
    expected = sbstat.probe("examples/prompts.csv", activations="examples/activations.npy", **PROBE)
    tensor = torch.tensor(activations, requires_grad=True)
    for form in (activations, np.asfortranarray(activations), tensor):
        assert_same(sbstat.probe(prompts, activations=form, **PROBE), expected)
    rounded = tensor.bfloat16()
    assert_same(
        sbstat.probe(prompts, activations=rounded, **PROBE),
        sbstat.probe(prompts, activations=rounded.detach().float().numpy(), **PROBE),
    )

    layer, direction = activations[:, -1], np.arange(activations.shape[-1], dtype=np.float32)
    scores = layer.astype(float) @ direction
    framed = (prompts["framing"] == "eval").to_numpy()
    area = (scores[framed][:, None] > scores[~framed]).mean()
    for data, vectors in ((prompts, layer), (prompts.assign(activation=list(layer)), None)):
        rows = sbstat.probe(data, activations=vectors, apply=torch.tensor(direction), label="framing=deploy,eval")
        assert rows.query("statistic == 'auroc'")["estimate"].iloc[0] == pytest.approx(area)
