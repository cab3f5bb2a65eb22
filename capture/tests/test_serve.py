"""One process takes a study's jobs in turn, and does nothing twice."""

import io
import json
import signal
import sys

import pytest
from tiny import add, make_prompts, output, run, sbcapture, write_job

from sbcapture import __version__, cli, files, session, verify
from sbcapture.cli import READY


@pytest.fixture
def serve(monkeypatch):
    def call(*commands):
        lines = "".join(json.dumps([str(word) for word in command]) + "\n" for command in commands)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
        return sbcapture("serve")

    return call


@pytest.fixture
def calls(monkeypatch):
    """Return a function that starts to list the calls of a module's function."""

    def watch(module, name):
        made, real = [], getattr(module, name)
        monkeypatch.setattr(module, name, lambda *arguments: made.append(arguments) or real(*arguments))
        return made

    return watch


def test_the_model_is_loaded_and_hashed_once(tmp_path, llama, serve, calls, monkeypatch, capsys):
    monkeypatch.setattr(files, "LARGE", (llama / "model.safetensors").stat().st_size)
    loads, hashes = calls(session, "load_model"), calls(files, "file_digest")
    lesson = write_job(tmp_path / "train", llama, "train", make_prompts(2, target="A"), training={"steps": 2})
    adapted = write_job(tmp_path / "adapted", {"name": str(llama), "adapter": "../train/out"})
    base = write_job(tmp_path / "base", llama)
    assert serve([], ["describe", "--json", llama], ["train", lesson], ["run", adapted], ["run", base]) == 0
    printed = capsys.readouterr().out.splitlines()
    assert json.loads(printed.pop(3))["layers"] == 4
    assert printed == [f"sbcapture {__version__}", *[READY] * 6]
    assert (len(loads), sum(path.name == "model.safetensors" for (path,) in hashes)) == (1, 1)
    assert output(adapted)["mass"] != output(base)["mass"] == run(write_job(tmp_path / "alone", llama))["mass"]


def test_only_what_is_new_is_checked(tmp_path, llama, serve, calls):
    readings = calls(verify, "_readings")
    specs = [
        {"interventions": [add(2, 1)]},
        {"interventions": [add(2, -3, "w")]},
        {"interventions": [add(3, 1)]},
        {"prompts": make_prompts(120)},  # longer ones
    ]
    jobs = [write_job(tmp_path / str(i), llama, **spec) for i, spec in enumerate(specs)]
    assert serve(*(["run", job] for job in jobs)) == 0
    checked = [(job.folder.name, [change.layer for change in changes]) for _, job, _, changes in readings[::2]]
    assert checked == [("0", [2, 0]), ("2", [3]), ("3", [0])]


def test_a_failure_ends_the_process_with_its_code(tmp_path, job, llama, serve, capsys):
    assert serve(["run", tmp_path / "absent"], ["run", write_job(job, llama)]) == 1
    assert capsys.readouterr().out.splitlines()[1:] == [READY]
    assert not (job / "out").exists()


def test_a_ctrl_c_that_arrives_twice_stops_it_once(monkeypatch):
    tidied = []

    def interrupted(_session, _arguments):
        try:
            signal.raise_signal(signal.SIGINT)
        finally:
            signal.raise_signal(signal.SIGINT)
            tidied.append(True)

    monkeypatch.setattr(cli, "_serve", interrupted)
    monkeypatch.setattr(sys, "argv", ["sbcapture", "--device", "cpu", "serve"])
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert cli.main() == 130
    finally:
        signal.signal(signal.SIGINT, before)
    assert tidied
