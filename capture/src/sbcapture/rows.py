"""Turns what the engine read into output rows."""

import math
from collections.abc import Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor

from .batching import Chunk
from .encode import Encoded, Tokens
from .engine import Reading
from .errors import CaptureError
from .intervention import Intervention
from .job import Job
from .noise import Applied

IDENTITY = ("prompt_index", "intervention_index", "prompt_key", "intervention_key")
SHIFT = ("shift_intended", "shift_applied", "shift_cosine")
NOISE = {"weights_changed": pa.float32(), "restored": pa.bool_()}
LEAST_SHARE = 1e-7  # of a probability, that subtraction can leave in float32


def measured_schema(job: Job, width: int) -> pa.Schema:
    """Return the columns that come from the model, as against the tags and IDENTITY."""
    columns = {"tokens": pa.int32()}
    if "shared" in job.positions():
        columns |= {"shared_tokens": pa.int32()}
    if job.kind == "activations":
        columns |= {"layer": pa.int32(), "activation": pa.list_(pa.type_for_alias(job.store), width)}
    elif job.kind == "answers":
        options = dict.fromkeys(option for prompt in job.prompts for option in prompt.options)
        numbers = ["answer_prob", "mass", *(f"logprob_{option}" for option in options)]
        columns |= {"answer": pa.string(), **dict.fromkeys(numbers, pa.float32())}
    elif job.kind == "replies":
        columns |= {"reply": pa.string(), "thought": pa.string(), "new_tokens": pa.int32(), "finished": pa.bool_()}
    else:
        columns |= {"kl": pa.float32()}
    return pa.schema(columns | dict.fromkeys(SHIFT, pa.float32()) | NOISE)


def check_tags(job: Job, schema: pa.Schema) -> None:
    for name in [*job.prompt_tags, *job.intervention_tags]:
        if name in schema.names or name in IDENTITY:
            raise CaptureError(f'{job.folder}: the tag "{name}" has the name of an output column; rename it')
        if name in job.prompt_tags and name in job.intervention_tags:
            raise CaptureError(f'{job.folder}: prompts and interventions both have the tag "{name}"; rename one')


def prompt_columns(prompts: Sequence[Encoded], shifts: Tensor | None) -> dict[str, pa.Array]:
    """Return the columns that every kind of job has."""
    columns = {
        "prompt_key": pa.array([prompt.key for prompt in prompts]),
        "tokens": pa.array([len(prompt.tokens) for prompt in prompts], pa.int32()),
        "shared_tokens": pa.array([prompt.shared for prompt in prompts], pa.int32()),
    }
    if shifts is not None:
        columns |= dict(zip(SHIFT, map(_rounded, shifts.T.tolist()), strict=True))
    return columns


def make_rows(job: Job, chunk: Chunk, reading: Reading, untouched: Tensor | None) -> pa.Table:
    """A divergence job passes the untouched model's log-probabilities."""
    columns = prompt_columns(chunk, reading.shifts)
    if untouched is not None:
        return pa.table(columns | {"kl": _kl(untouched.to(reading.values.device), reading.values)})
    if job.kind == "answers":
        return pa.table(columns | _answers(chunk, reading.values))
    table = pa.table(columns).take(np.repeat(np.arange(len(chunk)), len(job.layers)))
    table = table.append_column("layer", pa.array(job.layers * len(chunk), pa.int32()))
    return table.append_column("activation", vector_column(job, reading.values))


def with_noise(table: pa.Table, change: Intervention, applied: Applied) -> pa.Table:
    """Add the evidence of a noise run, once the weights are verified to be restored."""
    values = _rounded([change.sigma, applied.deviation, applied.cosine, applied.changed])
    for name, value in zip([*SHIFT, *NOISE], [*values, True], strict=True):
        table = table.append_column(name, pa.repeat(value, table.num_rows))
    return table


def _answers(chunk: Chunk, logprobs: Tensor) -> dict[str, pa.Array]:
    """Score an option by the sum over its tokens, each read from the row of the stem that it follows."""
    tokens: list[int] = []
    rows, first = [], 0
    for prompt in chunk:
        for option in prompt.option_tokens:
            rows += [first + prompt.stems.index(option[:i]) for i in range(len(option))]
            tokens += option
        first += len(prompt.stems)
    picked = iter(logprobs[rows, tokens].tolist())
    scores = [_exclusive(p, {option: sum(islice(picked, len(option))) for option in p.option_tokens}) for p in chunk]
    numbers = {
        "answer_prob": [np.exp(max(row.values())) for row in scores],
        "mass": [min(1.0, np.exp(list(row.values())).sum()) for row in scores],
    }
    for name in dict.fromkeys(name for row in scores for name in row):
        numbers[f"logprob_{name}"] = [row.get(name) for row in scores]
    answers = pa.array([max(row, key=row.__getitem__) for row in scores])
    return {"answer": answers, **{name: pa.array(values, pa.float32()) for name, values in numbers.items()}}


def _exclusive(prompt: Encoded, begins: dict[Tokens, float]) -> dict[str, float]:
    """Give each option its log-probability, from that of the answer's beginning with its tokens.

    An answer counts for the longest option that it begins with, so 1 does not include 10. Equal options share it.
    """
    own: dict[Tokens, float] = {}
    for option in sorted(begins, key=len, reverse=True):
        longer = sum(math.exp(value - begins[option]) for other, value in own.items() if other[: len(option)] == option)
        own[option] = begins[option] + math.log(max(1 - longer, LEAST_SHARE))
    named = zip(prompt.options, prompt.option_tokens, strict=True)
    return {name: own[option] - math.log(prompt.option_tokens.count(option)) for name, option in named}


def _kl(untouched: Tensor, changed: Tensor) -> pa.Array:
    # Normalising again in float64 keeps float32's error in the log of the sum out of a small divergence.
    p, q = untouched.double().log_softmax(-1), changed.double().log_softmax(-1)
    return pa.array((p.exp() * (p - q)).sum(-1).clamp_min(0).float().cpu().numpy())


def vector_column(job: Job, activations: Tensor) -> pa.Array:
    stored = activations.to(getattr(torch, job.store))
    if not stored.isfinite().all():
        largest = float(activations.abs().max())
        raise CaptureError(f'{job.folder}: an activation of {largest:.3g} overflows float16; set "store" to float32')
    return pa.FixedSizeListArray.from_arrays(pa.array(stored.numpy().ravel()), activations.shape[-1])


def _rounded(values: list[float]) -> pa.Array:
    """Keep four digits, so that evidence compresses to almost nothing. NaN becomes null."""
    return pa.array([float(f"{value:.4g}") for value in values], pa.float32(), from_pandas=True)
