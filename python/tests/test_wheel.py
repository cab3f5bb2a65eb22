import ast
import email
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging import tags
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

import hatch_build
import sbstat

# A platform that pip accepts on each target. macOS's come from the library that pip asks.
ACCEPTED = {
    "linux/amd64": "manylinux_2_17_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64",
    "darwin/amd64": next(tags.mac_platforms((12, 0), "x86_64")),
    "darwin/arm64": next(tags.mac_platforms((12, 0), "arm64")),
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


@pytest.fixture
def build(clone, monkeypatch):
    """Builds a target's wheel around a stand-in for the program. `make test-release` builds the real one."""

    def wheel(target):
        Path("program").write_text(target)
        Path("program").chmod(0o755)
        monkeypatch.setenv(hatch_build.PREBUILT, str(Path("program").resolve()))
        for name, value in zip(["GOOS", "GOARCH"], target.split("/"), strict=True):
            monkeypatch.setenv(name, value)
        return Path(*WheelBuilder(str(clone)).build(directory=str(Path.cwd()), versions=["standard"]))

    return wheel


@pytest.mark.parametrize("target", ACCEPTED)
def test_each_target_has_a_wheel_that_pip_takes_there_alone(target, build):
    wheel = build(target)
    name, version, _, found = parse_wheel_filename(wheel.name)
    assert (name, str(version)) == ("sbstat", sbstat.__version__)
    assert [other for other, platform in ACCEPTED.items() if tags.Tag("py3", "none", platform) in found] == [target]
    with zipfile.ZipFile(wheel) as files:
        program = files.getinfo(f"sbstat-{version}.data/scripts/sbstat" + ".exe" * target.startswith("windows"))
        assert files.read(program) == target.encode()
        assert program.external_attr >> 16 & 0o111


def test_the_extra_brings_this_companion_and_never_asks_an_index_for_it(build):
    with zipfile.ZipFile(build("linux/amd64")) as files:
        assert {"sbstat/py.typed", "sbcapture/cli.py"} <= set(files.namelist())
        about = email.message_from_bytes(files.read(f"sbstat-{sbstat.__version__}.dist-info/METADATA"))
    needs = [Requirement(line) for line in about.get_all("Requires-Dist")]
    assert {need.name for need in needs if not need.marker} == {"numpy", "pandas", "pyarrow"}
    extra = {need.name for need in needs if need.marker and need.marker.evaluate({"extra": "capture"})}
    assert {"torch", "transformers"} <= extra
    assert not {"sbstat", "sbcapture"} & {need.name for need in needs}


def test_the_wheel_is_built_by_the_go_that_the_module_names(clone):
    version = re.search(r"^go (\S+)$", (clone / "go.mod").read_text(), re.MULTILINE)[1]
    assert version in Requirement(hatch_build.GO).specifier


def test_a_call_loads_neither_pytorch_nor_what_the_package_does_not_require():
    script = "import sbstat, sys; sbstat.power(n=100, sd=1); print(list(sys.modules))"
    loaded = ast.literal_eval(subprocess.check_output([sys.executable, "-c", script], text=True))
    assert not {"torch", "polars", "IPython", "sbcapture"} & set(loaded)
