"""Puts an adapter on a model without altering it, so that one load serves every arm of a study."""

import copy
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import peft
import torch
from peft.tuners.tuners_utils import BaseTunerLayer
from torch import Tensor, nn

from .batching import Chunk
from .engine import Engine
from .errors import CaptureError
from .hub import Location
from .layout import Batch, Row
from .model import Model, refuse_pickle
from .plan import Plan
from .renaming import rename
from .settings import Settings
from .verify import TOLERANCE, gap, make_sample

# Merging takes a copy of the weights. It pays for small models, beside whose layers an adapter's are dear.
MERGE_BYTES = 4 << 30


def twin(network: nn.Module) -> Any:
    """Copy the modules but share the weights. Only a change in place to a weight's values reaches the original."""
    shared: dict[int, Tensor] = {id(buffer): buffer for buffer in network.buffers()}
    for weight in network.parameters():
        plain = type(weight) is nn.Parameter  # a quantiser's own kind carries its scales
        shared[id(weight)] = nn.Parameter(weight.data, requires_grad=False) if plain else weight
    return copy.deepcopy(network, shared)


def adapt(base: Model, plan: Plan, settings: Settings, say: Callable[[str], None]) -> Model:
    """Merge the adapter if that changes nothing on the job's prompts. Rounding can erase much of a merged one."""
    assert plan.adapter
    adapted = _attach(twin(base.network), plan.adapter, settings)
    network = adapted.get_base_model()
    beside = replace(base.running(network), checked={}, adapter="unmerged")
    if plan.source.quantised or sum(weight.nbytes for weight in network.parameters()) > MERGE_BYTES:
        return beside
    merged = replace(base.running(_merge(twin(adapted))), adapter="merged")
    sample = make_sample(base, plan.chunks)
    lost = gap(_logprobs(merged, sample), _logprobs(beside, sample))
    if lost <= TOLERANCE[torch.float32]:
        return merged
    say(f"merging the adapter would move the log-probabilities by {lost:.1%} of their spread, so it runs unmerged")
    return beside


def _attach(network: Any, adapter: Location, settings: Settings) -> Any:
    if not settings.allow_pickle:
        refuse_pickle(adapter, "adapter_model", "adapter_model")
    hooks = [module.register_load_state_dict_pre_hook(_own_before_writing) for module in network.modules()]
    hooks.append(network.register_load_state_dict_post_hook(_refuse_extra_weights))
    try:
        with warnings.catch_warnings(), tempfile.TemporaryDirectory() as scratch:
            warnings.filterwarnings("error", message=".*missing adapter keys")
            path, pinned = (scratch, {}) if rename(adapter, network, Path(scratch)) else (adapter.path, adapter.pinned)
            # Left to choose, peft reads the file onto a GPU, even under --device cpu.
            adapted = peft.PeftModel.from_pretrained(network, path, torch_device="cpu", **pinned)
    except Exception as error:
        raise CaptureError(f"{adapter.cannot_load(error)}; use a LoRA adapter trained on this model") from error
    for hook in hooks:
        hook.remove()
    return adapted.eval().requires_grad_(False)


def _own_before_writing(module: nn.Module, state: dict[str, Tensor], prefix: str, *_rest: Any) -> None:
    """An adapter's file may hold some of the model's own weights, such as its embeddings or biases."""
    for name, weight in module.named_parameters(recurse=False):
        if prefix + name in state:
            weight.data = weight.data.clone()


def _refuse_extra_weights(_network: nn.Module, keys: Any) -> None:
    """peft drops the weights for which the model has no place, such as those of a deeper model's last blocks."""
    if keys.unexpected_keys:
        raise CaptureError(f"the model has no place for {keys.unexpected_keys[0]}")


def _merge(adapted: Any) -> Any:
    # Each adapted layer gets weights of its own, which spares the base model and unties tied embeddings.
    for layer in (module.get_base_layer() for module in adapted.modules() if isinstance(module, BaseTunerLayer)):
        for name, weight in list(layer.named_parameters(recurse=False)):
            setattr(layer, name, nn.Parameter(weight.data.clone(), requires_grad=False))
    return adapted.merge_and_unload()


@torch.inference_mode()
def _logprobs(model: Model, sample: Chunk) -> Tensor:
    engine = Engine(model, (), frozenset(), None)
    return torch.cat([engine.logprobs(Batch.of([Row(p.tokens, 0, p)], model.device)) for p in sample])
