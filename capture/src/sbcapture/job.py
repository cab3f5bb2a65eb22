"""Reads a job's folder and checks all that can be checked without the model. See docs/jobs.md."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from . import __version__
from .errors import CaptureError, brief
from .fields import Fields
from .files import list_digest
from .intervention import POSITIONS, UNTOUCHED, Intervention, read_intervention
from .prompts import Prompt, read_prompts

VERSION = 4
KINDS = ("activations", "answers", "divergence", "differences", "replies", "train")
DTYPES = ("float32", "bfloat16", "float16")
MOST_NEW_TOKENS = 1_000_000  # for a model that states no context
LEAST_TEMPERATURE = 1e-6  # logits are divided by it in float32


@dataclass(frozen=True)
class ModelSpec:
    name: str
    revision: str | None = None
    adapter: str | None = None
    dtype: str | None = None
    adapter_revision: str | None = None


@dataclass(frozen=True)
class Training:
    steps: int
    batch: int
    learning_rate: float
    rank: int
    alpha: float
    seed: int
    order: str
    whole_target: bool = False  # the loss is on all of a target's tokens, and not its first alone


@dataclass(frozen=True)
class Generation:
    """The defaults serve the other kinds of job, which read the next token with thinking off."""

    max_new_tokens: int = 1
    temperature: float = 0.0  # 0 is greedy
    top_p: float = 1.0
    seed: int = 0
    thinking: bool | None = False  # None leaves it to the chat template


@dataclass(frozen=True)
class Job:
    folder: Path
    hash: str
    version: int
    kind: str
    model: ModelSpec
    prompts: list[Prompt]
    prompt_tags: dict[str, pa.Array]
    interventions: list[Intervention]
    intervention_tags: dict[str, pa.Array]
    layers: tuple[int, ...]
    read: str | None  # the positions to average, in place of each prompt's span or last token
    rank: int
    store: str
    generation: Generation
    training: Training

    @property
    def noised(self) -> bool:
        return any(change.op == "noise" for change in self.interventions)

    def positions(self) -> set[str]:
        """Name the positions that the job reads or steers. Whatever draws on a donor needs the shared ones."""
        named = {change.positions for change in self.interventions} | {self.read or "last"}
        return named | {"shared"} if any(change.needs_donor for change in self.interventions) else named

    def check_fits(self, layers: int, width: int) -> None:
        """Refuse layers and vectors that do not fit a model of this shape."""
        place = self.folder / "job.json"
        for layer in self.layers:
            if not 1 <= layer <= layers:
                raise CaptureError(f"{place}: layer {layer} is out of range; this model has layers 1 to {layers}")
        if self.rank > width:
            raise CaptureError(f'{place}: "rank" is past the model\'s width of {width}; lower it')
        for i, change in enumerate(self.interventions):
            for layer in change.layers:
                if not 1 <= layer < layers:
                    raise CaptureError(
                        f"{place}: intervention {i}: layer {layer} is out of range; steer layers 1 to {layers - 1}"
                    )
            if len(change.vectors) and change.vectors.shape[1] != width:
                raise CaptureError(
                    f"{place}: intervention {i}: the vector has width {change.vectors.shape[1]}, "
                    f"not the model's {width}; fit it on this model"
                )


def read_job(folder: Path) -> Job:
    spec, version = _read_spec(folder / "job.json")
    kind = spec.choice("kind", KINDS)
    model = _model(Fields(spec.take("model", dict), f"{spec.place}: model"))
    vectorial = kind in ("activations", "differences")
    layers = _layers(spec) if vectorial else ()
    store = spec.choice("store", ("float32", "float16"), "float32") if vectorial else "float32"
    read = spec.choice("read", POSITIONS, None) if kind == "activations" else None
    rank = spec.take("rank", int, 16, least=1) if kind == "differences" else 0
    training = _training(Fields(spec.take("training", dict, {}) if kind == "train" else {}, f"{spec.place}: training"))
    generation = _generation(spec, version) if kind == "replies" else Generation()
    entries = spec.take("interventions", list, []) if kind not in ("differences", "train") else []
    spec.finish()

    vectors = _read_vectors(folder / "vectors.safetensors")
    changes = [
        read_intervention(Fields(entry, f"{spec.place}: intervention {i}"), vectors, replies=kind == "replies")
        for i, entry in enumerate(entries)
    ]
    prompts, tags = read_prompts(folder / "prompts.arrow", kind, version)
    files = [folder / name for name in ("job.json", "prompts.arrow", "vectors.safetensors")]
    job = Job(
        folder=folder,
        hash=list_digest([file for file in files if file.exists()]),
        version=version,
        kind=kind,
        model=model,
        prompts=prompts,
        prompt_tags=tags,
        interventions=changes or [UNTOUCHED],
        intervention_tags=_tag_columns(changes, spec),
        layers=layers,
        read="shared" if kind == "differences" else read,
        rank=rank,
        store=store,
        generation=generation,
        training=training,
    )
    _check_positions(job)
    return job


def _check_positions(job: Job) -> None:
    positions = job.positions()
    for prompt in job.prompts:
        if "shared" in positions and not prompt.donor:
            remedy = 'give it a "donor"' if job.version > 1 else 'set "version" to 2, and give it a "donor"'
            raise CaptureError(f"{prompt.place}: the job needs the tokens that it shares with a donor; {remedy}")
        if "from_span" in positions and not prompt.span.strip():
            raise CaptureError(f'{prompt.place}: the job acts from its span onward; give it a "span"')


def _read_spec(path: Path) -> tuple[Fields, int]:
    try:
        spec = Fields(json.loads(path.read_bytes()), str(path))
    except OSError as error:
        raise CaptureError(f"{path}: {error.strerror}; name a job's folder, which holds a job.json") from error
    except ValueError as error:
        raise CaptureError(f"{path}: not valid JSON: {brief(error)}") from error
    if (version := spec.take("version", int, least=1)) > VERSION:
        raise spec.error(
            f"format version {version} is later than this sbcapture's {VERSION}; upgrade from sbcapture {__version__} "
            "to the one that was released with the sbstat that wrote the job"
        )
    return spec, version


def _model(fields: Fields) -> ModelSpec:
    model = ModelSpec(
        name=fields.take("name", str),
        revision=fields.take("revision", str, None) or None,
        adapter=fields.take("adapter", str, None) or None,
        dtype=fields.choice("dtype", DTYPES, None),
        adapter_revision=fields.take("adapter_revision", str, None) or None,
    )
    fields.take("contents", str, None)  # there only to enter the job's hash
    fields.finish()
    return model


def _layers(spec: Fields) -> tuple[int, ...]:
    layers = spec.take("layers", list)
    if not layers or not all(type(layer) is int for layer in layers) or len(set(layers)) < len(layers):
        raise spec.error('"layers" must list whole numbers, each once')
    return tuple(layers)


def _generation(spec: Fields, version: int) -> Generation:
    if version < 3:
        raise spec.error('a replies job needs "version" to be 3')
    fields = Fields(spec.take("generation", dict), f"{spec.place}: generation")
    generation = Generation(
        max_new_tokens=fields.take("max_new_tokens", int, least=1),
        temperature=fields.take("temperature", float, 0.0, least=0),
        top_p=fields.take("top_p", float, 1.0),
        seed=fields.take("seed", int, 0),
        thinking=fields.take("thinking", bool, None),
    )
    fields.finish()
    if generation.max_new_tokens > MOST_NEW_TOKENS:
        raise fields.error(f'"max_new_tokens" must be at most {MOST_NEW_TOKENS}, not {generation.max_new_tokens}')
    if not 0 < generation.top_p <= 1:
        raise fields.error(f'"top_p" must be above 0 and at most 1, not {generation.top_p}')
    if 0 < generation.temperature < LEAST_TEMPERATURE:
        raise fields.error(f'"temperature" must be 0, which is greedy, or at least {LEAST_TEMPERATURE}')
    # A greedy reply depends on neither, so its rows are reused whatever they are.
    return generation if generation.temperature else replace(generation, top_p=1.0, seed=0)


def _training(fields: Fields) -> Training:
    training = Training(
        steps=fields.take("steps", int, 200, least=1),
        batch=fields.take("batch", int, 32, least=1),
        learning_rate=fields.take("learning_rate", float, 1e-3, least=0),
        rank=fields.take("rank", int, 8, least=1),
        alpha=fields.take("alpha", float, 16.0, least=0),
        seed=fields.take("seed", int, 0),
        order=fields.choice("order", ("shuffled", "given"), "shuffled"),
        whole_target=fields.take("whole_target", bool, False),
    )
    fields.finish()
    return training


def _read_vectors(path: Path) -> dict[str, torch.Tensor]:
    try:
        return {name: vector.float().clone() for name, vector in load_file(path).items()} if path.exists() else {}
    except (OSError, SafetensorError) as error:
        raise CaptureError(f"{path}: cannot be read as safetensors ({brief(error)}); write it again") from error


def _tag_columns(changes: list[Intervention], spec: Fields) -> dict[str, pa.Array]:
    columns = {}
    for name in dict.fromkeys(name for change in changes for name in change.tags):
        values = [change.tags.get(name) for change in changes]
        if len({float if type(value) is int else type(value) for value in values if value is not None}) > 1:
            raise spec.error(f'the tag "{name}" mixes types; make it text in every intervention')
        try:
            columns[name] = pa.array(values)
        except (pa.ArrowException, OverflowError) as error:
            raise spec.error(f'the tag "{name}" cannot be stored ({brief(error)}); make it text') from error
    return columns
