"""The workers that torchrun starts, and the progress of them all.

They exchange no tensors: only counters and commands, through the key-value store that torchrun provides.
"""

import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

import torch.distributed
from tqdm import tqdm

from .errors import CaptureError

PATIENCE_SECONDS = 300  # with a worker that gives no sign of life
LOG_SECONDS = 30  # between lines of progress, where there is no terminal


class Workers:
    def __init__(self, quiet: bool) -> None:
        self.quiet = quiet
        self.rank, self.count = rank(), int(os.environ.get("WORLD_SIZE", 1))
        self._round = 0
        self._counters: Counter[str] = Counter()
        self._store = None
        self._pulses: dict[int, tuple[int, float]] = {}  # by worker: its count of beats, and when that last changed
        self._patience = float(os.environ.get("SBCAPTURE_PATIENCE", PATIENCE_SECONDS))
        if self.count > 1:
            self._store, _, _ = next(torch.distributed.rendezvous("env://", timeout=timedelta(minutes=30)))
            threading.Thread(target=self._beat, args=[f"sbcapture/alive/{self.rank}"], daemon=True).start()

    def _beat(self, name: str) -> None:
        with suppress(RuntimeError):  # the store goes with the first node
            while self._store is not None:
                self._store.add(name, 1)
                time.sleep(1)

    def _check_pulses(self, others: list[int]) -> None:
        """Give up on a worker that has gone silent. torchrun does not notice the death of another node."""
        assert self._store is not None
        now = time.monotonic()
        for other in others:
            beats = int(self._store.add(f"sbcapture/alive/{other}", 0))
            if other not in self._pulses or self._pulses[other][0] != beats:
                self._pulses[other] = beats, now
            elif beats and now - self._pulses[other][1] > self._patience:
                raise CaptureError(f"worker {other} has stopped; finished units are kept, so start the run again")

    def add(self, name: str, amount: int = 0) -> int:
        """Add to a counter that all workers share in this round, and return it."""
        name = self._key(name)
        if self._store is not None:
            return int(self._store.add(name, amount))
        self._counters[name] += amount
        return self._counters[name]

    def broadcast(self, text: str) -> str:
        """Return the first worker's text to every worker, however long it is in coming."""
        self._round += 1
        if self._store is None:
            return text
        if self.rank == 0:
            self._store.set(self._key("text"), text)
        while not self._store.check([self._key("text")]):
            time.sleep(0.05)
        return bytes(self._store.get(self._key("text"))).decode()

    def _key(self, name: str) -> str:
        return f"sbcapture/{os.environ.get('TORCHELASTIC_RESTART_COUNT', 0)}/{self._round}/{name}"

    @contextmanager
    def share(self, title: str, work: int) -> Iterator["Progress"]:
        """Do this worker's share of a round. The first worker then waits for the others."""
        self._round += 1
        self.add("total", work)
        with Progress(self, title) as progress:
            yield progress
            self.add(f"finished/{self.rank}", 1)
            # One that has finished may have left, and its silence means nothing.
            busy = list(range(1, self.count)) if self.rank == 0 else []
            while busy := [other for other in busy if not self.add(f"finished/{other}")]:
                self._check_pulses(busy)
                time.sleep(0.05)
                progress.advance(0)


class Progress:
    """A bar with the time left on a terminal, and an occasional line elsewhere."""

    def __init__(self, workers: Workers, title: str) -> None:
        self._workers, self._title = workers, title
        self._shown = workers.rank == 0 and not workers.quiet
        self._started = self._logged = time.monotonic()
        layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed} gone, {remaining} left{postfix}"
        hidden = not (self._shown and sys.stderr.isatty() and workers.add("total"))
        self._bar = tqdm(desc=title, total=1, bar_format=layout, smoothing=0, leave=False, disable=hidden)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_error: object) -> None:
        self._bar.close()

    def advance(self, work: int, remark: str = "") -> None:
        done = self._workers.add("done", work)
        if not self._shown or not done:
            return
        total, now = self._workers.add("total"), time.monotonic()
        if not self._bar.disable:
            self._bar.total = total
            self._bar.set_postfix_str(remark, refresh=False)
            self._bar.update(done - self._bar.n)
        elif now - self._logged >= LOG_SECONDS:
            self._logged = now
            left = tqdm.format_interval((now - self._started) * (total - done) / done)
            tell(f"{self._title}: {done / total:.0%} done, {left} left{remark and ', ' + remark}")


def rank() -> int:
    return int(os.environ.get("RANK", 0))


def tell(message: str) -> None:
    tqdm.write(f"sbcapture: {message}", file=sys.stderr)
