"""Runs a chunk of prompts through the model under one intervention, with the chosen shortcuts."""

import copy
import inspect
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import torch
from torch import Tensor

from . import hooks
from .batching import CHUNK_PROMPTS, Chunk, cut
from .encode import Encoded
from .errors import CaptureError
from .job import UNTOUCHED, Intervention
from .model import Model

T = TypeVar("T")


@dataclass(frozen=True)
class Reading:
    """A row for each prompt."""

    values: Tensor  # float32: log-probabilities [prompt, token], or activations [prompt, layer, width]
    shifts: Tensor | None  # [prompt, 3]: see hooks.steering


@dataclass(frozen=True)
class Batch:
    """Prompts less their prefix, padded on the right, where causal attention needs no mask to ignore it."""

    tokens: Tensor
    last: Tensor
    spans: list[slice]

    @classmethod
    def of(cls, prompts: Sequence[Encoded], prefix: int, device: torch.device) -> "Batch":
        width = max(len(prompt.tokens) for prompt in prompts)
        rows = [(p.tokens + p.tokens[-1:] * (width - len(p.tokens)))[prefix:] for p in prompts]
        last = [len(p.tokens) - prefix - 1 for p in prompts]
        spans = [slice(p.span[0] - prefix, p.span[1] - prefix) for p in prompts]
        return cls(torch.tensor(rows, device=device), torch.tensor(last, device=device), spans)


@dataclass
class _Prepared:
    """What one chunk's interventions share."""

    chunk: Chunk
    prefix: tuple[int, ...]
    batches: list[Batch]
    depth: int = 0
    recorded: list[Any] = field(default_factory=list)  # each batch's untouched output of block depth


class Engine:
    def __init__(self, model: Model, layers: tuple[int, ...], shortcuts: frozenset[str], tokens: int | None) -> None:
        """With layers it reads activations, and without them the next token's log-probabilities."""
        self.model, self.layers, self.shortcuts = model, layers, shortcuts
        self.batch_tokens = tokens or (16_384 if model.device.type == "cuda" else 1_024)
        self._prepared: _Prepared | None = None
        self._largest = 0  # tokens in the largest batch of several prompts, since the last halving
        parameters = inspect.signature(model.network.forward).parameters
        self._cache_name = "cache" if "cache" in parameters else "past_key_values"  # renamed within transformers 5

    @torch.inference_mode()
    def read(self, chunk: Chunk, change: Intervention) -> Reading:
        """Steer as change says. Weight noise is the caller's to apply."""
        if self._prepared is None or self._prepared.chunk != chunk:
            prefix = chunk.prompts[0].tokens[: chunk.prefix] if "prefix" in self.shortcuts else ()
            batches = [Batch.of(part, len(prefix), self.model.device) for part in self.split(chunk.prompts)]
            self._prepared = _Prepared(chunk, prefix, batches)
        prepared = self._prepared
        depth = min((change.layer, *self.layers)) if "resume" in self.shortcuts else 0
        if depth and depth != prepared.depth:
            self._record(prepared, depth)
        cache = self._prefix_cache(prepared.prefix, change)
        values: list[Tensor] = []
        shifts: list[Tensor] = []
        for i, batch in enumerate(prepared.batches):
            with ExitStack() as stack:
                if depth:
                    stack.enter_context(self._replaying(prepared, i))
                if change.layer:
                    stack.enter_context(hooks.steering(self.model.blocks[change.layer - 1], change, batch.last, shifts))
                values.append(self._activations(batch, cache, change) if self.layers else self.logprobs(batch, cache))
        return Reading(torch.cat(values), torch.cat(shifts) if shifts else None)

    def split(self, prompts: Sequence[Encoded]) -> list[tuple[Encoded, ...]]:
        """Cut prompts, shortest first, into batches."""
        parts = list(cut(prompts, self.batch_tokens, CHUNK_PROMPTS if "batch" in self.shortcuts else 1))
        self._largest = max([self._largest, *(len(part) * len(part[-1].tokens) for part in parts if len(part) > 1)])
        return parts

    def logprobs(self, batch: Batch, cache: Any = None) -> Tensor:
        logits = self._logits(batch, cache).logits
        return (logits[:, 0] if "last" in self.shortcuts else hooks.at(logits, batch.last)).float().log_softmax(-1)

    def fitting(self, work: Callable[[], T], say: Callable[[str], None]) -> T:
        """Do work, halving the batch whenever it runs out of memory."""
        while True:
            try:
                return work()
            except RuntimeError as error:
                if not out_of_memory(error):
                    raise
                if not self._largest:
                    raise CaptureError("out of memory at one prompt a batch; use --device-map auto") from None
            self.batch_tokens, self._largest, self._prepared = self._largest // 2, 0, None
            torch.cuda.empty_cache()
            say(f"out of memory, so the batch was halved to {self.batch_tokens} tokens")

    def _forward(self, batch: Batch, cache: Any, keep_cache: bool = False) -> Any:
        if cache is None:
            return self.model.network(input_ids=batch.tokens, use_cache=keep_cache)
        cache = copy.deepcopy(cache)  # the pass appends to it
        cache.batch_repeat_interleave(len(batch.tokens))
        return self.model.network(input_ids=batch.tokens, use_cache=True, **{self._cache_name: cache})

    def _logits(self, batch: Batch, cache: Any, keep_cache: bool = False) -> Any:
        head = self.model.network.get_output_embeddings()
        with ExitStack() as stack:
            if "last" in self.shortcuts:
                stack.enter_context(hooks.last_only(head, batch.last))
            if "tail" in self.shortcuts and not self.layers:
                stack.enter_context(hooks.tail_only(self.model.blocks[-1], batch.last))
            stack.enter_context(hooks.float32_logits(head))
            return self._forward(batch, cache, keep_cache)

    def _activations(self, batch: Batch, cache: Any, change: Intervention) -> Tensor:
        means: dict[int, Tensor] = {}

        def see(layer: int, output: Any) -> None:
            rows = zip(hooks.stream(output), batch.spans, strict=True)
            means[layer] = torch.stack([row[span].float().mean(0) for row, span in rows]).cpu()

        with ExitStack() as stack:
            for layer in self.layers:
                stack.enter_context(hooks.watching(self.model.blocks[layer - 1], partial(see, layer)))
            if "stop" in self.shortcuts:
                stack.enter_context(hooks.stopping(self.model.blocks[max(change.layer, *self.layers) - 1]))
            self._logits(batch, cache)
        return torch.stack([means[layer] for layer in self.layers], dim=1)

    def _prefix_cache(self, prefix: tuple[int, ...], change: Intervention) -> Any:
        """Run the prefix through every block, steered like the rest of the prompt."""
        if not prefix:
            return None
        device = self.model.device
        batch = Batch(torch.tensor([prefix], device=device), torch.tensor([len(prefix) - 1], device=device), [])
        with ExitStack() as stack:
            if change.layer:
                stack.enter_context(hooks.steering(self.model.blocks[change.layer - 1], change, batch.last, []))
            return self._logits(batch, None, keep_cache=True)[self._cache_name]

    def _replaying(self, prepared: _Prepared, batch: int) -> Any:
        return hooks.replaying(self.model.blocks[: prepared.depth], prepared.recorded[batch])

    def _record(self, prepared: _Prepared, depth: int) -> None:
        """Keep the untouched output of block depth, starting from a shallower recording if there is one."""
        cache, block = self._prefix_cache(prepared.prefix, UNTOUCHED), self.model.blocks[depth - 1]
        recorded: list[Any] = []
        for i, batch in enumerate(prepared.batches):
            with ExitStack() as stack:
                if 0 < prepared.depth < depth:
                    stack.enter_context(self._replaying(prepared, i))
                stack.enter_context(hooks.watching(block, recorded.append))
                stack.enter_context(hooks.stopping(block))
                self._forward(batch, cache)
        prepared.depth, prepared.recorded = depth, recorded


def out_of_memory(error: BaseException) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or "can't allocate memory" in str(error)
