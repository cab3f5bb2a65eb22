"""Compares the shortcuts with a plain forward pass before any is trusted: they fail in silence."""

from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor

from .batching import Chunk
from .encode import Encoded
from .engine import Engine
from .errors import CaptureError, brief, out_of_memory
from .intervention import UNTOUCHED, Intervention
from .job import Job
from .model import Model
from .precision import in_float32
from .settings import SHORTCUTS, Settings

# The largest relative difference that rounding explains.
TOLERANCE = {torch.float32: 1e-3, torch.float16: 2e-2, torch.bfloat16: 1e-1}

Reader = Callable[[frozenset[str]], list[Tensor]]  # runs a sample with the given shortcuts


def verified_engine(
    model: Model, job: Job, chunks: list[Chunk], settings: Settings, say: Callable[[str], None]
) -> Engine:
    """Return an engine with every wanted shortcut that agrees with the plain pass on a sample of the job."""
    sample, kept = make_sample(model, chunks), settings.shortcuts
    lengths = [len(prompt.tokens) for prompt in sample]
    trials = {_trial(job, sample, kept, change): change for change in telling(job.interventions)}
    due = {trial: change for trial, change in trials.items() if not _covered(model, trial, lengths)}

    def read(shortcuts: frozenset[str]) -> list[Tensor]:
        engine = Engine(model, job.layers, shortcuts, 4 * max(lengths))
        engine.pass_tokens = engine.batch_tokens  # so that no padding is too much to keep the sample in one batch
        return engine.fitting(lambda: _readings(engine, job, sample, list(due.values())), say)

    if kept and due:
        kept = agreeing(read, kept, model, job, say)
    if kept == settings.shortcuts:
        for trial in due:
            model.checked.setdefault(trial, []).append((min(lengths), max(lengths)))
    return Engine(model, job.layers, kept, settings.batch_tokens)


def agreeing(
    read: Reader, wanted: frozenset[str], model: Model, job: Job, say: Callable[[str], None]
) -> frozenset[str]:
    """Return the wanted shortcuts with which read gives what it gives without any.

    Rounding to 16 bits hides all but gross faults, so such a model is first compared in float32.
    """
    if model.network.dtype != torch.float32:
        exact = _in_float32(read, wanted, model, job, say)
        # A recurrent block may forget its cached state, or remember the padding before a prompt: both slight faults.
        doubtful = "batch" if job.kind == "replies" else "prefix"
        if exact is not None:
            wanted = exact
        elif model.recurrent and doubtful in wanted:
            say(f'the shortcut "{doubtful}" cannot be checked in float32 on this recurrent model, so it is off')
            wanted -= {doubtful}
    return _compare(read, wanted, TOLERANCE[model.network.dtype], job, say)


def _in_float32(
    read: Reader, wanted: frozenset[str], model: Model, job: Job, say: Callable[[str], None]
) -> frozenset[str] | None:
    """Return the shortcuts that agree in float32, or None if the model cannot run so."""
    if model.quantised:
        return None
    try:
        with in_float32(model.network, model.blocks):
            return _compare(read, wanted, TOLERANCE[torch.float32], job, say)
    except Exception:  # a fused kernel may refuse float32 in any way, and memory may run out
        return None


def _compare(
    read: Reader, wanted: frozenset[str], tolerance: float, job: Job, say: Callable[[str], None]
) -> frozenset[str]:
    plain = read(frozenset())
    for values in plain:
        require_finite(values, job)

    def fault(shortcuts: frozenset[str]) -> str | None:
        try:
            largest = max(gap(got, want) for got, want in zip(read(shortcuts), plain, strict=True))
        except Exception as error:  # an architecture may refuse a shortcut in any way
            if isinstance(error, CaptureError) or out_of_memory(error):
                raise
            return f"fails on this model ({brief(error)})"
        if largest <= tolerance:
            return None
        return f"differs from a plain forward pass by {largest:.2%}"

    if not fault(wanted):
        return wanted
    kept: frozenset[str] = frozenset()
    for name in filter(wanted.__contains__, SHORTCUTS):
        if problem := fault(kept | {name}):
            say(f'the shortcut "{name}" {problem}, so it is off; the results are unaffected')
        else:
            kept |= {name}
    return kept


def make_sample(model: Model, chunks: list[Chunk]) -> Chunk:
    """Return the shortest and the longest of each sort of prompt that can share a batch."""
    sorts: dict[tuple[bool, bool], list[Encoded]] = {}
    for prompt in sorted((prompt for chunk in chunks for prompt in chunk), key=lambda prompt: len(prompt.tokens)):
        sorts.setdefault((model.is_long(prompt.tokens), prompt.prefix > 0), []).append(prompt)
    sample = []
    for prompts in sorts.values():
        # One stem shows as much as all: its row is the prompt's with more tokens.
        short, long = (replace(p, option_tokens=()) for p in (prompts[0], prompts[-1]))
        if short.prefix == long.prefix and len({prompt.prefix for prompt in prompts}) > 1:
            short = replace(short, prefix=(short.prefix + 1) // 2)  # the job's prefixes will be padded, so pad these
        sample += [short, long]
    return tuple(dict.fromkeys(sample))


def gap(got: Tensor, want: Tensor) -> float:
    """Return the largest distance between rows, relative to the spread within the row."""
    spread = (want - want.mean(-1, keepdim=True)).norm(dim=-1).clamp_min(1e-12)
    return float(((got - want).norm(dim=-1) / spread).nan_to_num(nan=float("inf")).max())


def require_finite(values: Tensor, job: Job) -> None:
    if not values.isfinite().all():
        remedy = 'set "dtype" to bfloat16 or float32' if job.model.dtype == "float16" else "lower alpha or sigma"
        raise CaptureError(f"{job.folder}: the model produced an infinity or a NaN, which is never stored; {remedy}")


def _readings(engine: Engine, job: Job, sample: Chunk, changes: list[Intervention]) -> list[Tensor]:
    if job.kind != "differences":
        return [engine.read(sample, change).values for change in changes]
    # Sums over the tokens, since batches hold them in another order.
    return [
        torch.stack(
            [torch.stack([own.sum(0), donated.sum(0)]) for own, donated, _ in engine.paired(sample, layer)]
        ).sum(0)
        for layer in sorted(job.layers)
    ]


def telling(changes: list[Intervention]) -> list[Intervention]:
    """Return the interventions under which a fault would show most.

    Of each sort, that is the strongest at the first layer and at the last, where a prefix is steered for longest and
    where most blocks are replayed. The untouched model is there because strong steering can drown any other fault.
    """

    def strength(change: Intervention) -> tuple[bool, int, float]:
        return (
            change.op != "add" or change.alpha != 0,
            change.op == "patch",
            abs(change.alpha) * float(change.vectors.norm()),
        )

    sorts: dict[tuple[bool, str], dict[int, Intervention]] = {}
    for change in sorted(changes, key=strength):
        if change.layer:
            sorts.setdefault((change.needs_donor, change.positions), {})[change.layer] = change
    ends = {by_layer[end(by_layer)]: None for by_layer in sorts.values() for end in (min, max)}
    return [*sorted(ends, key=lambda change: change.layer), UNTOUCHED]


def _trial(job: Job, sample: Chunk, shortcuts: frozenset[str], change: Intervention) -> object:
    """Name all that a comparison tests, but for the prompts' lengths."""
    prefixes = {prompt.prefix for prompt in sample}
    layout = len(sample) > 1, max(prefixes) > 0, len(prefixes) > 1
    steering = change.layers, change.positions, change.needs_donor, change.op == "add" and change.alpha == 0
    return shortcuts, job.kind == "differences", job.layers, layout, steering


def _covered(model: Model, trial: object, lengths: list[int]) -> bool:
    return any(least <= min(lengths) and max(lengths) <= most for least, most in model.checked.get(trial, []))
