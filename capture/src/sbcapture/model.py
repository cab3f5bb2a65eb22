"""Loads the weights, and finds the blocks whose outputs are the residual stream."""

import os
from collections.abc import Sized
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from importlib import metadata
from typing import Any

import torch
from torch import nn

from . import __version__, hooks, precision
from .errors import CaptureError, brief, out_of_memory
from .hub import Location
from .noise import Weights
from .settings import Settings
from .source import Source


@dataclass
class Model:
    network: Any
    blocks: nn.ModuleList  # layer L is the output of blocks[L - 1]
    short_context: int = 0  # see Source.short_context
    quantised: bool = False
    adapter: str = ""  # merged or unmerged, if there is one
    # The comparisons that the shortcuts have passed, each with the ranges of lengths that it was made on.
    checked: dict[object, list[tuple[int, int]]] = field(default_factory=dict)

    def running(self, network: Any) -> "Model":
        """Return the model with another network of the same architecture."""
        return replace(self, network=network, blocks=find_blocks(network, len(self.blocks)))

    def is_long(self, tokens: Sized) -> bool:
        """A long row changes the rotations of its whole batch, so it shares one only with its like."""
        return 0 < self.short_context < len(tokens)

    @property
    def device(self) -> torch.device:
        """Where the tokens go in."""
        return self.network.get_input_embeddings().weight.device

    @property
    def recurrent(self) -> bool:
        """Some blocks carry a state from token to token. Mamba's, and all their like, begin with a convolution."""
        return any(isinstance(module, nn.Conv1d) for module in self.blocks.modules())

    @cached_property
    def weights(self) -> Weights:
        return Weights(self.network)

    def environment(self) -> dict[str, Any]:
        devices = sorted({parameter.device for parameter in self.network.parameters()}, key=str)
        names = [f"cuda ({torch.cuda.get_device_name(d)})" if d.type == "cuda" else d.type for d in devices]
        versions = {name: metadata.version(name) for name in ("torch", "transformers", "peft", "pyarrow")}
        adapter = {"adapter": self.adapter} if self.adapter else {}
        libraries = {"sbcapture": __version__, **versions}
        return {"device": ", ".join(names), "tf32": precision.allows_tf32(), "libraries": libraries, **adapter}


def choose_device(settings: Settings) -> torch.device:
    if settings.device_map and int(os.environ.get("LOCAL_WORLD_SIZE", 1)) > 1:
        raise CaptureError("--device-map spreads one model over a node's GPUs; start one worker a node")
    if settings.device == "cpu" or (settings.device is None and not torch.cuda.is_available()):
        return torch.device("cpu")
    index, count = int(os.environ.get("LOCAL_RANK", 0)), torch.cuda.device_count()
    if index >= count:
        raise CaptureError(f"worker {index} has no GPU: PyTorch sees {count}; use fewer workers, or --device cpu")
    return torch.device("cuda", index)


def default_dtype(device: torch.device) -> str:
    return "bfloat16" if device.type == "cuda" else "float32"


def load_model(source: Source, dtype: str, settings: Settings) -> Model:
    """Load the base model, without any adapter."""
    device = choose_device(settings)
    precision.forbid_tf32()
    if device.type == "cuda":
        torch.cuda.set_device(device)
    network = _load_network(source, dtype, device, settings)
    precision.forbid_repacking(network)
    if any(parameter.is_meta for parameter in network.parameters()):
        raise CaptureError(f"{source.location.name} does not fit in the GPUs' memory; use more GPUs, or bfloat16")
    blocks = find_blocks(network, source.layers)
    model = Model(network.eval().requires_grad_(False), blocks, source.short_context, source.quantised)
    _check_blocks(model, source)
    return model


def _load_network(source: Source, dtype: str, device: torch.device, settings: Settings) -> Any:
    location = source.location
    if not settings.allow_pickle:
        refuse_pickle(location, "model", "pytorch_model")
    try:
        network, report = source.loader.from_pretrained(
            location.path,
            dtype=getattr(torch, dtype),
            device_map=(settings.device_map or device) if device.type == "cuda" else None,
            use_safetensors=None if settings.allow_pickle else True,
            trust_remote_code=settings.trust_remote_code,
            output_loading_info=True,
            **source.loading,
            **location.pinned,
        )
    except Exception as error:  # the loaders raise many types for a damaged folder
        if out_of_memory(error):
            remedy = "pass --device-map auto" if device.type == "cuda" else 'set "dtype" to bfloat16'
            raise CaptureError(f"{location.name} does not fit in memory; {remedy}") from error
        raise location.cannot_load(error) from error
    if missing := sorted(report["missing_keys"]):  # transformers would fill them with random numbers
        raise CaptureError(f"{location.name} lacks {len(missing)} of its weights, such as {missing[0]}; fetch it again")
    if source.unpacked:  # transformers 5.0 unpacks to bfloat16, whatever the dtype
        for weight in network.parameters():
            weight.data = weight.data.to(getattr(torch, dtype)) if weight.dtype == torch.bfloat16 else weight.data
    return network


def refuse_pickle(location: Location, safe: str, pickled: str) -> None:
    if location.file(f"{safe}.safetensors.index.json", f"{safe}.safetensors"):
        return
    if location.file(f"{pickled}.bin.index.json", f"{pickled}.bin"):
        raise CaptureError(f"{location.name} has only pickled weights; if you trust them, pass --allow-pickle")
    raise CaptureError(f"{location.name} has no {safe}.safetensors; fetch or save it again")


def find_blocks(network: nn.Module, layers: int) -> nn.ModuleList:
    """Return the largest list of that many modules, which passes over a vision tower, or else an empty one."""
    lists = [module for module in network.modules() if isinstance(module, nn.ModuleList) and len(module) == layers]
    return max(lists, key=lambda blocks: sum(weight.numel() for weight in blocks.parameters()), default=nn.ModuleList())


@torch.no_grad()
def _check_blocks(model: Model, source: Source) -> None:
    """Run a few tokens, to see that each block runs once, in turn, and passes on one vector a token."""
    if not model.blocks or model.network.get_output_embeddings() is None:
        raise source.unhookable(f"it has no list of {source.layers} blocks followed by an output layer")
    tokens = torch.zeros(2, 3, dtype=torch.long, device=model.device)
    seen: list[tuple[int, object]] = []

    def see(index: int, output: Any) -> None:
        seen.append((index, getattr(hooks.stream(output), "shape", None)))

    try:
        with ExitStack() as stack:
            for index, block in enumerate(model.blocks):
                stack.enter_context(hooks.watching(block, partial(see, index)))
            model.network(input_ids=tokens, use_cache=False)
    except Exception as error:  # an architecture may fail in any way
        if out_of_memory(error):
            raise
        raise source.unhookable(f"a plain forward pass fails ({brief(error)})") from error
    if seen != [(index, (*tokens.shape, source.width)) for index in range(source.layers)]:
        raise source.unhookable("its blocks do not each pass on one vector a token, once and in turn")
