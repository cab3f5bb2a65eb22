"""Real workers under torchrun, on 127.0.0.1."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import torch
from pyarrow import feather
from test_resume import SWEEP, data
from tiny import add, noise, sbcapture, write_job

from sbcapture import workers
from sbcapture.cli import GREETING, READY
from sbcapture.errors import CaptureError
from sbcapture.store import Store


@contextmanager
def torchrun(*arguments, nodes=1, **streams):
    """Start two workers, on one node or on two. Yield each node's launcher, and stop them all at the end."""
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
    command = [sys.executable, "-m", "torch.distributed.run", f"--nnodes={nodes}", f"--nproc-per-node={2 // nodes}"]
    command += ["--master-addr=127.0.0.1", f"--master-port={port}", "--local-addr=127.0.0.1"]
    paths = [str(Path(workers.__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "OMP_NUM_THREADS": "1"}
    with ExitStack() as stack:
        launchers = []
        for node in range(nodes):
            own = [*command, f"--node-rank={node}", "-m", "sbcapture", *arguments]
            launchers.append(
                stack.enter_context(subprocess.Popen(own, env=environment, **(streams if node == 0 else {})))
            )
            stack.callback(kill, launchers[-1])
        yield launchers


def kill(launcher):
    """End a node as a power cut would."""
    if launcher.poll() is None:
        node = psutil.Process(launcher.pid)
        for process in [node, *node.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        launcher.wait()


def test_two_nodes_serve_and_one_is_killed_and_the_run_resumed(tmp_path, llama, monkeypatch):
    """The first job is finished by the two together; one of them dies during the second."""
    long = [add(layer, dose / 10) for layer in (1, 3) for dose in range(40)] + [noise(0.01, seed) for seed in range(5)]
    first, second, calm_first, calm_second = (
        write_job(tmp_path / name, llama, interventions=changes)
        for name, changes in {"first": SWEEP, "second": long, "calm first": SWEEP, "calm second": long}.items()
    )
    monkeypatch.setenv("SBCAPTURE_PATIENCE", "5")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with torchrun("--device=cpu", "serve", nodes=2, **pipes) as (head, other):
        assert head.stdout.readline().strip() == GREETING
        for job in first, second:
            assert head.stdout.readline().strip() == READY
            print(json.dumps(["run", str(job)]), file=head.stdin, flush=True)
        while len(list(second.glob("units/*.arrow"))) < 20:
            assert head.poll() is None
            time.sleep(0.005)
        kill(other)
        assert head.wait(timeout=60) != 0  # the survivor gives up, and does not wait for ever
    kept = list(second.glob("units/*.arrow"))
    assert 0 < sum(feather.read_table(unit).num_rows for unit in kept) < 12 * len(long)  # each is whole
    assert not (second / "out").exists()

    saved = []
    monkeypatch.setattr(Store, "save", lambda *a, real=Store.save: saved.append(real(*a)))
    assert sbcapture("run", first, second) == 0
    assert len(saved) == len(long) - len(kept)
    assert sbcapture("run", calm_first, calm_second) == 0
    assert (data(first), data(second)) == (data(calm_first), data(calm_second))


@pytest.mark.parametrize("alive", [True, False])
def test_a_worker_that_has_finished_may_leave_while_another_straggles(monkeypatch, alive):
    """Three workers share a store and a clock. The second finishes at once, and the third takes an hour or dies."""
    store, now, three = torch.distributed.HashStore(), [0], []
    monkeypatch.setattr(torch.distributed, "rendezvous", lambda *_, **__: iter([(store, 0, 3)]))
    monkeypatch.setattr(workers.Workers, "_beat", lambda _worker, name: store.add(name, 1))
    monkeypatch.setenv("WORLD_SIZE", "3")
    for rank in "012":
        monkeypatch.setenv("RANK", rank)
        three.append(workers.Workers(quiet=True))

    def finish(worker):
        with worker.share("job", 1) as progress:
            progress.advance(1)

    def minute(_seconds):
        time.sleep(0.001)  # for the first beats
        now[0] += 60
        store.add("sbcapture/alive/2", int(alive))
        if alive and now[0] == 3600:
            finish(three[2])

    monkeypatch.setattr(workers, "time", SimpleNamespace(monotonic=lambda: now[0], sleep=minute))
    finish(three[1])
    with ExitStack() if alive else pytest.raises(CaptureError, match="worker 2 has stopped"):
        finish(three[0])
    assert now[0] == 3600 or not alive
