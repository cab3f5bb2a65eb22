"""The workers that torchrun starts, and the progress of them all.

They exchange no tensors: only counters, through the key-value store that torchrun provides.
"""

import os
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch.distributed
from tqdm import tqdm

LOG_SECONDS = 30  # between lines of progress, where there is no terminal


class Workers:
    def __init__(self, quiet: bool) -> None:
        self.quiet = quiet
        self.rank, self.count = rank(), int(os.environ.get("WORLD_SIZE", 1))
        self._round = 0
        self._counters: Counter[str] = Counter()
        self._store = None
        if self.count > 1:
            self._store, _, _ = next(torch.distributed.rendezvous("env://", timeout=timedelta(minutes=30)))

    def add(self, name: str, amount: int = 0) -> int:
        """Add to a counter that all workers share in this round, and return it."""
        name = f"sbcapture/{os.environ.get('TORCHELASTIC_RESTART_COUNT', 0)}/{self._round}/{name}"
        if self._store is not None:
            return int(self._store.add(name, amount))
        self._counters[name] += amount
        return self._counters[name]

    @contextmanager
    def share(self, title: str, work: int) -> Iterator["Progress"]:
        """Do this worker's share of a round. The first worker then waits for the others."""
        self._round += 1
        self.add("total", work)
        with Progress(self, title) as progress:
            yield progress
            self.add("finished", 1)
            while self.rank == 0 and self.add("finished") < self.count:
                time.sleep(0.2)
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
