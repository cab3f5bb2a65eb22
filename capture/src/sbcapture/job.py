"""Reads a job's folder and checks all that can be checked without the model. See docs/jobs.md."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from .errors import CaptureError, brief
from .fields import Fields
from .files import list_digest
from .prompts import Prompt, read_prompts

VERSION = 1
KINDS = ("activations", "answers", "divergence", "train")
DTYPES = ("float32", "bfloat16", "float16")


@dataclass(frozen=True)
class ModelSpec:
    name: str
    revision: str | None = None
    adapter: str | None = None
    dtype: str | None = None


@dataclass(frozen=True, eq=False)
class Intervention:
    op: str = "none"
    layer: int = 0  # 0 where no block is steered
    vector: torch.Tensor = field(default_factory=lambda: torch.empty(0))
    alpha: float = 0.0
    sigma: float = 0.0
    seed: int = 0
    tags: dict[str, Any] = field(default_factory=dict)


UNTOUCHED = Intervention()


@dataclass(frozen=True)
class Training:
    steps: int
    batch: int
    learning_rate: float
    rank: int
    alpha: float
    seed: int
    order: str


@dataclass(frozen=True)
class Job:
    folder: Path
    hash: str
    kind: str
    model: ModelSpec
    prompts: list[Prompt]
    prompt_tags: dict[str, pa.Array]
    interventions: list[Intervention]
    intervention_tags: dict[str, pa.Array]
    layers: tuple[int, ...]
    store: str
    training: Training

    @property
    def noised(self) -> bool:
        return any(change.op == "noise" for change in self.interventions)

    def check_fits(self, layers: int, width: int) -> None:
        """Refuse layers and vectors that do not fit a model of this shape."""
        place = self.folder / "job.json"
        for layer in self.layers:
            if not 1 <= layer <= layers:
                raise CaptureError(f"{place}: layer {layer} is out of range; this model has layers 1 to {layers}")
        for i, change in enumerate(self.interventions):
            if change.op not in ("add", "ablate"):
                continue
            if not 1 <= change.layer < layers:
                raise CaptureError(
                    f"{place}: intervention {i}: layer {change.layer} is out of range; steer layers 1 to {layers - 1}"
                )
            if len(change.vector) != width:
                raise CaptureError(
                    f"{place}: intervention {i}: the vector has width {len(change.vector)}, not the model's {width}; "
                    "fit it on this model"
                )


def read_job(folder: Path) -> Job:
    spec = _read_spec(folder / "job.json")
    kind = spec.choice("kind", KINDS)
    model = _model(Fields(spec.take("model", dict), f"{spec.place}: model"))
    layers = _layers(spec) if kind == "activations" else ()
    store = spec.choice("store", ("float32", "float16"), "float32") if kind == "activations" else "float32"
    training = _training(Fields(spec.take("training", dict, {}) if kind == "train" else {}, f"{spec.place}: training"))
    entries = spec.take("interventions", list, []) if kind != "train" else []
    spec.finish()

    vectors = _read_vectors(folder / "vectors.safetensors")
    changes = [_intervention(Fields(e, f"{spec.place}: intervention {i}"), vectors) for i, e in enumerate(entries)]
    prompts, tags = read_prompts(folder / "prompts.arrow", kind)
    files = [folder / name for name in ("job.json", "prompts.arrow", "vectors.safetensors")]
    return Job(
        folder=folder,
        hash=list_digest([file for file in files if file.exists()]),
        kind=kind,
        model=model,
        prompts=prompts,
        prompt_tags=tags,
        interventions=changes or [UNTOUCHED],
        intervention_tags=_tag_columns(changes, spec),
        layers=layers,
        store=store,
        training=training,
    )


def _read_spec(path: Path) -> Fields:
    try:
        spec = Fields(json.loads(path.read_bytes()), str(path))
    except OSError as error:
        raise CaptureError(f"{path}: {error.strerror}; name a job's folder, which holds a job.json") from error
    except ValueError as error:
        raise CaptureError(f"{path}: not valid JSON: {brief(error)}") from error
    if (version := spec.take("version", int, least=1)) > VERSION:
        raise spec.error(f"format version {version} is later than this sbcapture's {VERSION}; upgrade sbcapture")
    return spec


def _model(fields: Fields) -> ModelSpec:
    model = ModelSpec(
        name=fields.take("name", str),
        revision=fields.take("revision", str, None) or None,
        adapter=fields.take("adapter", str, None) or None,
        dtype=fields.choice("dtype", DTYPES, None),
    )
    fields.take("contents", str, None)  # there only to enter the job's hash
    fields.finish()
    return model


def _layers(spec: Fields) -> tuple[int, ...]:
    layers = spec.take("layers", list)
    if not layers or not all(type(layer) is int for layer in layers) or len(set(layers)) < len(layers):
        raise spec.error('"layers" must list whole numbers, each once')
    return tuple(layers)


def _training(fields: Fields) -> Training:
    training = Training(
        steps=fields.take("steps", int, 200, least=1),
        batch=fields.take("batch", int, 32, least=1),
        learning_rate=fields.take("learning_rate", float, 1e-3, least=0),
        rank=fields.take("rank", int, 8, least=1),
        alpha=fields.take("alpha", float, 16.0, least=0),
        seed=fields.take("seed", int, 0),
        order=fields.choice("order", ("shuffled", "given"), "shuffled"),
    )
    fields.finish()
    return training


def _read_vectors(path: Path) -> dict[str, torch.Tensor]:
    try:
        return {name: vector.float().clone() for name, vector in load_file(path).items()} if path.exists() else {}
    except (OSError, SafetensorError) as error:
        raise CaptureError(f"{path}: cannot be read as safetensors ({brief(error)}); write it again") from error


def _intervention(fields: Fields, vectors: dict[str, torch.Tensor]) -> Intervention:
    op = fields.choice("op", ("none", "add", "ablate", "noise"))
    settings: dict[str, Any] = {"tags": fields.take("tags", dict, {})}
    if op in ("add", "ablate"):
        settings.update(layer=fields.take("layer", int), vector=_vector(fields, vectors))
    if op == "add":
        settings.update(alpha=fields.take("alpha", float))
    if op == "ablate" and not settings["vector"].any():
        raise fields.error("a vector of zeros has no direction to ablate")
    if op == "noise":
        settings.update(sigma=fields.take("sigma", float, least=0), seed=fields.take("seed", int))
    fields.finish()
    return Intervention(op, **settings)


def _vector(fields: Fields, vectors: dict[str, torch.Tensor]) -> torch.Tensor:
    name = fields.take("vector", str)
    if name not in vectors:
        raise fields.error(f'vectors.safetensors has no vector "{name}"')
    vector = vectors[name]
    if vector.ndim != 1:
        raise fields.error(f'the vector "{name}" must have one dimension, not the shape {list(vector.shape)}')
    if not vector.isfinite().all():
        raise fields.error(f'the vector "{name}" holds a NaN or an infinity')
    return vector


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
