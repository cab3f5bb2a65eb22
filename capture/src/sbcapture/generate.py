"""Generates one batch of replies through transformers' generate, each row under its own intervention.

Prompts are padded on the left, so they all end in one column, and so do the tokens that they share with their donors.
"""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
import transformers
from torch import Tensor

from . import hooks
from .batching import CHUNK_ROWS
from .cells import Cell
from .distinct import States
from .encode import Tokens
from .engine import BATCH_TOKENS, Engine
from .intervention import Intervention
from .model import Model

# By device: the fewest tokens that packing must spare to pay for gathering and spreading the others.
# CUDA's is half of the largest batch, since a pass that decodes has one token a row.
WORTH_PACKING = {"cpu": 4, "cuda": CHUNK_ROWS // 2}
PACKED_PARTS = ("mlp", *(f"self_attn.{name}_proj" for name in "qkvo"))


@dataclass(frozen=True)
class Generated:
    tokens: list[Tokens]  # each row's new ones, up to and with its first stop token
    shifts: Tensor | None  # as in Reading
    peaks: Tensor  # the largest logit of each row at each step, which shows a NaN


@dataclass(frozen=True)
class Limits:
    """When a reply ends."""

    tokens: int
    stops: tuple[int, ...]


@torch.inference_mode()
def generate(
    model: Model, cells: Sequence[Cell], limits: Limits, choose: Callable[[Tensor], Tensor], worth: int | None
) -> Generated:
    """Take at each step the token that choose scores highest, given the logits. Weight noise is the caller's.

    A block is packed if that spares it at least worth tokens, and never if worth is None.
    """
    passes = _Passes(model, cells, limits, worth)
    width, prompts = passes.width, [cell.prompt.tokens for cell in cells]
    tokens = torch.tensor([prompt[:1] * (width - len(prompt)) + prompt for prompt in prompts], device=model.device)
    mask = torch.tensor([[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts], device=model.device)
    settings = transformers.GenerationConfig(
        max_new_tokens=limits.tokens,
        do_sample=False,
        use_cache=True,
        eos_token_id=list(limits.stops) or None,
        pad_token_id=limits.stops[0] if limits.stops else None,
    )
    peaks = []

    def process(_tokens: Tensor, logits: Tensor) -> Tensor:
        peaks.append(logits.amax(-1).masked_fill(passes.finished, 0))
        return choose(logits)

    head = model.network.get_output_embeddings()
    # Under logits_to_keep Gemma 4 also cuts the stream of its later blocks short, so a hook spares the head instead.
    uncut = {"logits_to_keep": 0} if "logits_to_keep" in inspect.signature(model.network.forward).parameters else {}
    with (
        _without_defaults(model.network),
        hooks.only_columns(head, slice(-1, None)),
        hooks.float32_logits(head),
        hooks.each_pass(model.network, passes.hooks),
    ):
        whole = model.network.generate(
            input_ids=tokens,
            attention_mask=mask,
            generation_config=settings,
            logits_processor=transformers.LogitsProcessorList([process]),
            **uncut,
        )
    replies = [_until_stop(row, limits.stops) for row in whole[:, width:].tolist()]
    return Generated(replies, hooks.shift_evidence(passes.products) if passes.products else None, torch.stack(peaks))


def _until_stop(tokens: list[int], stops: tuple[int, ...]) -> Tokens:
    end = next((i + 1 for i, token in enumerate(tokens) if token in stops), len(tokens))
    return tuple(tokens[:end])


@contextmanager
def _without_defaults(network: Any) -> Iterator[None]:
    """generate fills in whatever it is not given, such as a repetition penalty, from the model's own settings."""
    own, network.generation_config = network.generation_config, transformers.GenerationConfig()
    try:
        yield
    finally:
        network.generation_config = own


class _Passes:
    """Follows generate from one forward pass to the next, and gives each its hooks."""

    def __init__(self, model: Model, cells: Sequence[Cell], limits: Limits, worth: int | None) -> None:
        self._model, device = model, model.device
        self.width = max(len(cell.prompt.tokens) for cell in cells)
        self.finished = torch.zeros(len(cells), dtype=torch.bool, device=device)
        self.products: list[Tensor] = []  # of the prompts' pass: see hooks.steering
        self._fed = 0  # columns so far, the current pass's included
        self._stops = torch.tensor(limits.stops, dtype=torch.long, device=device)
        self._states, self._worth = None if worth is None else States(cells, device), worth or 0

        rows: dict[Intervention, list[int]] = {}
        for row, cell in enumerate(cells):
            rows.setdefault(cell.change, []).append(row)
        self._rows = {change: torch.tensor(own, device=device) for change, own in rows.items() if change.layers}
        self._donated = _donated(model, cells, self.width)

        # Which columns are steered, of the prompts and of all the new tokens that can follow them.
        columns = torch.arange(self.width + limits.tokens, device=device)
        starts = torch.tensor([cell.first_steered(self.width) for cell in cells], device=device)[:, None]
        onward = torch.tensor([cell.change.steers_reply for cell in cells], device=device)[:, None]
        self._where = (columns >= starts) & (onward | (columns < self.width))

    def hooks(self, arguments: dict[str, Any]) -> ExitStack:
        tokens, first = arguments["input_ids"], not self._fed
        self._fed = self.width if first else self._fed + 1
        if not first:
            self.finished |= torch.isin(tokens[:, -1], self._stops)
        with ExitStack() as stack:
            self._steer(stack, tokens, self.products if first else None)
            if self._states and tokens.numel() > self._worth:
                if not first:
                    self._states.extend(tokens[:, -1], self.finished)
                if first or tokens.shape[1] == 1:  # Phi-3 drops its cache when longrope switches, and runs all again
                    self._pack(stack, self._states, head=not first)
            return stack.pop_all()

    def _steer(self, stack: ExitStack, tokens: Tensor, products: list[Tensor] | None) -> None:
        columns = slice(self._fed - tokens.shape[1], self._fed)
        acting = [change for change in self._rows if change.steers_reply or columns.start < self.width]
        last = torch.full_like(tokens[:, 0], -1)
        for layer in sorted({layer for change in acting for layer in change.layers}):
            shift = partial(self._shift, [change for change in acting if layer in change.layers], layer)
            block = self._model.blocks[layer - 1]
            stack.enter_context(hooks.steering(block, shift, self._where[:, columns], last, products))

    def _shift(self, changes: list[Intervention], layer: int, hidden: Tensor) -> Tensor:
        shifts = torch.zeros_like(hidden)
        for change in changes:
            rows, donated = self._rows[change].to(hidden.device), None
            if change.needs_donor:
                donated = torch.nn.functional.pad(self._donated[change], (0, 0, 0, hidden.shape[1] - self.width))
            shifts[rows] = hooks.shift(change, layer, donated, hidden[rows])
        return shifts

    def _pack(self, stack: ExitStack, states: States, head: bool) -> None:
        blocks = self._model.blocks
        parting = {0, *(change.layer for change in self._rows)}  # the depths at which rows part
        parts = [(block, PACKED_PARTS) for block in blocks]
        if head:  # the prompts' pass gives it the last column alone
            parts.append((self._model.network.get_output_embeddings(), ("",)))
        for depth, (module, names) in enumerate(parts):
            if depth in parting:
                distinct, spread = states.packing(depth)
            if spread.numel() - len(distinct) >= self._worth:
                stack.enter_context(hooks.packed(module, distinct, spread, names))


def _donated(model: Model, cells: Sequence[Cell], width: int) -> dict[Intervention, Tensor]:
    """Return, for the rows of each swap or patch, the untouched donors' activations under the shared tokens."""
    swapped = [cell for cell in cells if cell.change.needs_donor]
    chunk = tuple(dict.fromkeys(cell.prompt for cell in swapped))
    # No more tokens at once than the batch has itself, so that halving it makes room here too.
    engine = Engine(model, (), frozenset({"batch"}), min(BATCH_TOKENS[model.device.type], len(cells) * width))
    layers = sorted({cell.change.layer for cell in swapped})
    streams = {layer: dict(zip(chunk, engine.donors(chunk, layer), strict=True)) for layer in layers}
    rows: dict[Intervention, list[Tensor]] = {}
    for cell in swapped:
        stream = streams[cell.change.layer][cell.prompt]
        rows.setdefault(cell.change, []).append(torch.nn.functional.pad(stream, (0, 0, width - len(stream), 0)))
    return {change: torch.stack(own) for change, own in rows.items()}
