"""Compares the shortcuts with a plain forward pass before any is trusted: they fail in silence."""

from collections.abc import Callable

import torch
from torch import Tensor

from .batching import Chunk
from .engine import Engine, out_of_memory
from .errors import CaptureError, brief
from .job import UNTOUCHED, Intervention, Job
from .model import Model
from .settings import SHORTCUTS, Settings

# The largest relative difference that rounding explains.
TOLERANCE = {torch.float32: 1e-3, torch.float16: 2e-2, torch.bfloat16: 1e-1}


def verified_engine(
    model: Model, job: Job, chunks: list[Chunk], settings: Settings, say: Callable[[str], None]
) -> Engine:
    """Return an engine with every wanted shortcut that agrees with the plain pass on a sample of the job."""
    chunk = max(chunks, key=lambda chunk: (chunk.prefix > 0, len(chunk.prompts[-1].tokens)))
    sample = Chunk(chunk.prefix, (chunk.prompts[0], chunk.prompts[-1]))
    changes = [UNTOUCHED, *_strongest(job.interventions)]  # strong steering can drown any other fault

    def read(shortcuts: frozenset[str]) -> list[Tensor]:
        engine = Engine(model, job.layers, shortcuts, 2 * len(sample.prompts[-1].tokens))
        return engine.fitting(lambda: [engine.read(sample, change).values for change in changes], say)

    def fault(shortcuts: frozenset[str]) -> str | None:
        try:
            gap = max(_gap(got, want) for got, want in zip(read(shortcuts), plain, strict=True))
        except Exception as error:  # an architecture may refuse a shortcut in any way
            if isinstance(error, CaptureError) or out_of_memory(error):
                raise
            return f"fails on this model ({brief(error)})"
        return None if gap <= TOLERANCE[model.network.dtype] else f"differs from a plain forward pass by {gap:.2%}"

    kept = settings.shortcuts
    plain = read(frozenset()) if kept else []
    for values in plain:
        require_finite(values, job)
    if kept and fault(kept):
        kept = frozenset()
        for name in filter(settings.shortcuts.__contains__, SHORTCUTS):
            if problem := fault(kept | {name}):
                say(f'the shortcut "{name}" {problem}, so it is off; the results are unaffected')
            else:
                kept |= {name}
    return Engine(model, job.layers, kept, settings.batch_tokens)


def agrees(got: Tensor, want: Tensor, dtype: torch.dtype) -> bool:
    return _gap(got, want) <= TOLERANCE[dtype]


def require_finite(values: Tensor, job: Job) -> None:
    if not values.isfinite().all():
        remedy = 'set "dtype" to bfloat16 or float32' if job.model.dtype == "float16" else "lower alpha or sigma"
        raise CaptureError(f"{job.folder}: the model produced an infinity or a NaN, which is never stored; {remedy}")


def _strongest(changes: list[Intervention]) -> list[Intervention]:
    """Return the largest addition at each steered layer, where a shortcut that skips the steering shows most."""

    def strength(change: Intervention) -> tuple[bool, float]:
        return change.op == "ablate" or change.alpha != 0, abs(change.alpha) * float(change.vector.norm())

    by_layer = {change.layer: change for change in sorted(changes, key=strength) if change.layer}
    return [by_layer[layer] for layer in sorted(by_layer)]


def _gap(got: Tensor, want: Tensor) -> float:
    """Return the largest distance between rows, relative to the spread within the row."""
    spread = (want - want.mean(-1, keepdim=True)).norm(dim=-1).clamp_min(1e-12)
    return float(((got - want).norm(dim=-1) / spread).nan_to_num(nan=float("inf")).max())
