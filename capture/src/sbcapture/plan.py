"""Checks a job against its model, and divides it into units of work."""

import hashlib
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from .batching import Chunk, make_chunks
from .encode import Encoded, encode_prompts
from .errors import CaptureError
from .files import key
from .hub import Location, locate
from .intervention import Intervention
from .job import Job, read_job
from .model import choose_device, default_dtype
from .settings import Settings
from .source import Source, open_source

# Part of every key. Raise it with any change that alters what a stored row would hold.
SEMANTICS = 1


@dataclass(frozen=True)
class Unit:
    """The work that one file holds."""

    key: str  # the intervention's
    change: Intervention
    chunks: list[Chunk]


@dataclass(frozen=True)
class Plan:
    job: Job
    source: Source
    adapter: Location | None
    dtype: str
    prompts: list[Encoded]
    chunks: list[Chunk]
    notes: set[str]

    def weights(self) -> tuple[str, str | None, str]:
        """Identify the weights by their contents, wherever they lie."""
        return self.source.location.revision, self.adapter.revision if self.adapter else None, self.dtype

    def loaded(self) -> dict[str, Any]:
        """Describe the model for the record."""
        location, source = self.source.location, self.source
        model = {"name": location.name, "revision": location.revision, "dtype": self.dtype}
        adapter = {"adapter": self.adapter.name, "adapter_revision": self.adapter.revision} if self.adapter else {}
        return model | adapter | {"layers": source.layers, "width": source.width}

    def intervention_keys(self) -> list[str]:
        job = self.job
        setting = [SEMANTICS, *self.weights(), job.kind, job.layers, job.store]
        if self.adapter and self.source.quantised:
            setting.append("unmerged")  # the first release merged the adapter away, so its rows are not reused
        setting += sorted(self.source.loading)
        if job.kind == "replies":
            setting.append(astuple(job.generation))
            if self.source.end_of_turn not in (None, self.source.tokenizer.eos_token_id):
                setting.append(self.source.end_of_turn)
        return [key([*setting, *_identity(change)]) for change in job.interventions]

    def indices(self) -> tuple[dict[str, int], dict[str, int]]:
        """Return each intervention's row in Store.done, and each prompt's column, by their keys."""
        row = {name: i for i, name in enumerate(dict.fromkeys(self.intervention_keys()))}
        column = {name: i for i, name in enumerate(dict.fromkeys(prompt.key for prompt in self.prompts))}
        return row, column

    def changes(self) -> list[tuple[str, Intervention]]:
        """Return the distinct interventions with their keys, from the lowest layer up to the untouched model."""
        distinct = dict(zip(self.intervention_keys(), self.job.interventions, strict=True))
        return sorted(distinct.items(), key=lambda item: item[1].layer or self.source.layers)

    def share(self, done: np.ndarray, rank: int, workers: int) -> list[Unit]:
        """Return what is missing of one worker's units. Whose a unit is does not depend on what is done."""
        row, column = self.indices()
        units = []
        for unit in islice(self._units(), rank, None, workers):
            have = done[row[unit.key]]
            left = [tuple(prompt for prompt in chunk if not have[column[prompt.key]]) for chunk in unit.chunks]
            if chunks := [chunk for chunk in left if chunk]:
                units.append(Unit(unit.key, unit.change, chunks))
        return units

    def _units(self) -> Iterator[Unit]:
        """Go chunk by chunk, and upwards to the untouched model, to reuse the lower blocks. Noise is drawn once."""
        changes = self.changes()
        for chunk in self.chunks:
            yield from (Unit(name, change, [chunk]) for name, change in changes if change.op != "noise")
        yield from (Unit(name, change, self.chunks) for name, change in changes if change.op == "noise")


def _identity(change: Intervention) -> list[object]:
    """List what decides an intervention's rows. What version 1 lacked enters only if used, so its rows are reused."""
    first = [change.op, change.layer, _digest(change.vectors), change.alpha, change.sigma, change.seed]
    if change.steers_reply:
        first.append("reply")
    if change.positions == "all" and len(change.layers) < 2:
        return first
    return [*first, change.positions, change.layers, None if change.onto is None else _digest(change.onto)]


def _digest(vectors: Tensor) -> str:
    return hashlib.sha256(vectors.numpy().tobytes()).hexdigest()


def make_plans(folders: list[Path], settings: Settings) -> list[Plan]:
    """Check every job before the first one starts."""
    jobs = [read_job(folder) for folder in {folder.resolve(): folder for folder in folders}.values()]
    find = cache(locate)
    plans = []
    for job in jobs:
        spec = job.model
        adapter = find(spec.adapter, spec.adapter_revision, job.folder, "adapter") if spec.adapter else None
        source = open_source(find(spec.name, spec.revision, job.folder), adapter, settings.trust_remote_code)
        job.check_fits(source.layers, source.width)
        if source.quantised and job.noised:
            raise CaptureError(
                f"{job.folder}: {spec.name} is quantised, so noise would miss most of its weights; "
                "use the model that it was made from"
            )
        dtype = job.model.dtype or default_dtype(choose_device(settings))
        prompts, notes = encode_prompts(job, source)
        chunks = make_chunks({prompt.key: prompt for prompt in prompts}.values(), job.interventions)
        plans.append(Plan(job, source, adapter, dtype, prompts, chunks, notes))
    return plans
