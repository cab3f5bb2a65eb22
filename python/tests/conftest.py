import io
import os
import subprocess
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def clone(tmp_path, monkeypatch):
    """Each test runs the program of `make build`, in a folder of its own that has the examples."""
    monkeypatch.setenv("SBSTAT_PROGRAM", str(ROOT / "bin/sbstat"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    for folder in ("examples", "fixtures"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    return ROOT


@pytest.fixture
def arms():
    return pd.read_csv("examples/arms.csv")


@pytest.fixture
def shell():
    """Returns what a command line prints, as pandas reads it."""

    def run(line):
        printed = subprocess.check_output([os.environ["SBSTAT_PROGRAM"], *line.split()], stderr=subprocess.DEVNULL)
        return pd.read_csv(io.BytesIO(printed), engine="pyarrow")  # which rounds correctly

    return run
