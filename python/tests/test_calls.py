import doctest
import inspect
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import sbstat
from sbstat._messages import reword

FUNCTIONS = sbstat._commands.__all__


@pytest.mark.filterwarnings("ignore::sbstat.Note")
@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name not in ("organism", "run")])  # they need a model
def test_each_functions_example_runs(name):
    examples = doctest.DocTestParser().get_examples(getattr(sbstat, name).__doc__)
    assert examples
    exec("".join(example.source for example in examples), {"sbstat": sbstat})


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_argument_has_a_hint_and_help(name):
    function = getattr(sbstat, name)
    for argument in inspect.signature(function, eval_str=True).parameters.values():
        assert argument.annotation is not argument.empty
        assert inspect.getdoc(function).count(f"\n    {argument.name}: ") == 1


def test_lists_and_dicts_stand_for_the_command_lines_text():
    frame = pd.DataFrame({"a,b": ["x,y", "x,y", "x,y", "z"], "k": [1, 1, 2, 1], "y": [-1, -3, -50, -70]})
    for where in ([r"a,b=x\,y", "k=1"], {"a,b": ["x,y"], "k": np.int64(1)}, [{"a,b": np.array(["x,y"])}, "k<2"]):
        rows = sbstat.mean(
            frame, outcome="low", let={"low": "min(y, -2)"}, where=where, by=frame.columns[:1], against=-1.5
        )
        assert rows[["a,b", "estimate", "n"]].values.tolist()[0] == ["x,y", -2.5, 2]


def test_a_path_may_start_with_a_dash_or_a_tilde(monkeypatch):
    monkeypatch.setenv("HOME", os.getcwd())
    Path("--by").write_text("y\n1\n")
    assert sbstat.table(["--by", "~/--by"])["y"].tolist() == [1, 1]


def test_notes_are_warnings_at_the_callers_line_each_time(arms):
    script = "import sbstat\nfor _ in 1, 2: sbstat.mean('examples/arms.csv', outcome='correct', where='task=control,x')"
    told = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr
    assert told.count("<string>:2: Note: ") == 2
    with pytest.warns(sbstat.Note) as caught:
        rows = sbstat.mean(arms, outcome="correct", where="task=control,x", allow="x")
    notes = {warning.message.code: str(warning.message) for warning in caught}
    assert notes["no_match"].endswith("check `where` (no_match)")
    assert notes[None] == "`allow` is ignored: it goes with strict=True"
    assert "no_match" in rows["code"][0]


def test_a_sound_call_says_nothing(arms, capsys):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        sbstat.paired(arms, outcome="correct", arm="arm=honest,sandbag", item="item")
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        ({"level": 0.05}, sbstat.UsageError, r'^level="0.05": .*did you mean level=0.95\?.*help\(sbstat.mean\)$'),
        ({"where": "task=x"}, sbstat.DataError, "^data: `where` keeps none"),
        ({"outcome": "task"}, sbstat.DataError, "^data: row 1"),
        ({"outcome": "corect"}, sbstat.Error, "correct"),
        ({"outcome": pd.Series([1])}, sbstat.UsageError, "`outcome` takes no Series; .* by its name"),
        ({"arm": {"arm": {"honest", "sandbag"}}}, sbstat.UsageError, "`arm` takes no set"),
        ({"data": None}, sbstat.UsageError, "mean needs `data`"),
        ({"data": []}, sbstat.UsageError, "mean needs `data`"),
        ({"data": [{"correct": 1}]}, sbstat.UsageError, "make a DataFrame"),
        ({"data": pl.LazyFrame()}, sbstat.UsageError, "`data` takes no LazyFrame"),
        ({"data": pd.Series([1])}, sbstat.UsageError, "`data` takes no Series"),
        ({"data": "absent.csv"}, sbstat.DataError, "absent.csv"),
        ({"plot": True}, sbstat.UsageError, 'plot="figure.pdf"'),
    ],
)
def test_a_failure_speaks_of_the_arguments_and_leaves_nothing(arguments, kind, message, arms, monkeypatch):
    os.mkdir("scratch")
    monkeypatch.setattr(tempfile, "tempdir", os.path.abspath("scratch"))
    with pytest.raises(kind, match=message) as failure:
        sbstat.mean(**{"data": arms, "outcome": "correct"} | arguments)
    assert "--" not in str(failure.value)
    assert os.listdir("scratch") == []


def test_a_failed_gate_keeps_the_rows(arms):
    with pytest.warns(sbstat.Note), pytest.raises(sbstat.GateError, match='allow="no_match"') as failure:
        sbstat.mean(arms, outcome="correct", where="task=control,x", strict=True)
    assert failure.value.rows["estimate"][0] == pytest.approx(arms.query("task == 'control'")["correct"].mean())


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("add --by layer, or --where", 'add by="layer", or `where`'),
        ("add --repeats mean if rows repeat", 'add repeats="mean" if rows repeat'),
        ("give --key-base 0 if A is 0", "give key_base=0 if A is 0"),
        ("with --by or --where.", "with `by` or `where`."),
        ("that --where names, or", "that `where` names, or"),
        ("--strict failed", "strict=True failed"),
        (r"add --where 'a!=it'\''s so', or --where b=1,2; then", 'add where="a!=it\'s so", or where="b=1,2"; then'),
        ("needs --where COL=V[,V]; see", 'needs where="COL=V[,V]"; see'),
        ('the value "--by" in a--by', 'the value "--by" in a--by'),
        ("run 'sbstat run x --strict', or torchrun --nproc 8", "run 'sbstat run x --strict', or torchrun --nproc 8"),
    ],
)
def test_flags_become_keywords(message, expected):
    assert reword(message, dict.fromkeys(["by", "where", "repeats", "key_base"]) | {"strict": False}) == expected


def test_a_crash_is_not_taken_for_wrong_usage(monkeypatch):
    Path("crash").write_text("#!/bin/sh\necho 'fatal error: out of memory' >&2\nexit 2\n")
    os.chmod("crash", 0o755)
    monkeypatch.setenv("SBSTAT_PROGRAM", "./crash")
    with pytest.raises(sbstat.Error, match="status 2\nfatal error: out of memory") as failure:
        sbstat.power(n=10, sd=1)
    assert type(failure.value) is sbstat.Error


# It reports progress and its parent, and then works until it is told to stop.
COMPANION = """
import os, sys, time
try:
    print("working for", os.getppid(), file=sys.stderr, flush=True)
    time.sleep(600)
except KeyboardInterrupt:
    open("stopped", "w").close()
"""


@pytest.mark.parametrize("interrupt", [os.kill, os.killpg], ids=["Python alone", "as a terminal does"])
def test_progress_comes_at_once_and_ctrl_c_stops_the_study(interrupt):
    shutil.copytree("fixtures/tiny", "demo")
    Path("companion.py").write_text(COMPANION.replace("try:", "if 'serve' in sys.argv: sys.exit(2)\ntry:"))
    script = f"""
import signal, sbstat
signal.signal(signal.SIGINT, signal.default_int_handler)  # which a background job lacks
sbstat.run("demo/framing-locked", capture="'{sys.executable}' companion.py")
"""
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, start_new_session=True) as python:
        program = next(int(line.split()[-1]) for line in python.stderr if line.startswith(b"working for"))
        interrupt(python.pid, signal.SIGINT)
        assert python.stderr.read().endswith(b"KeyboardInterrupt\n")
    with pytest.raises(ProcessLookupError):
        os.kill(program, 0)
    assert interrupt is os.killpg or Path("stopped").exists()  # a second signal may cut this companion's note short
