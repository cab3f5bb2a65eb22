"""Runs a chunk of prompts through the model under one intervention, with the chosen shortcuts."""

import copy
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import torch
from torch import Tensor

from . import hooks
from .batching import CHUNK_ROWS, Chunk, cut
from .encode import Encoded, Tokens
from .errors import CaptureError, out_of_memory
from .intervention import UNTOUCHED, Intervention
from .layout import Batch, Row
from .model import Model

T = TypeVar("T")

# By device: the tokens in a batch, and the tokens that would take as long as a pass takes beyond its own.
BATCH_TOKENS = {"cpu": 2_560, "cuda": 16_384}
PASS_TOKENS = {"cpu": 64, "cuda": 1_024}


@dataclass(frozen=True)
class Reading:
    values: Tensor  # float32: log-probabilities [each prompt's stems, token], or activations [prompt, layer, width]
    shifts: Tensor | None  # [prompt, 3]: the intended and the applied shift's norm at the last token, and their cosine


@dataclass
class _Prepared:
    """What one chunk's interventions share."""

    chunk: Chunk
    batches: list[Batch]
    order: list[int]  # where in the batches, laid end to end, each of the chunk's rows is
    donors: dict[tuple[Tokens, int], tuple[Batch, int]] | None = None  # (donor, shared tokens) → its batch and row


class Engine:
    def __init__(self, model: Model, layers: tuple[int, ...], shortcuts: frozenset[str], tokens: int | None) -> None:
        """With layers it reads activations, and without them the next token's log-probabilities."""
        self.model, self.layers, self.shortcuts = model, layers, shortcuts
        self.batch_tokens = tokens or BATCH_TOKENS[model.device.type]
        self.pass_tokens: float = PASS_TOKENS[model.device.type]
        if "pack" in shortcuts:
            self.pass_tokens *= 4  # padding then costs only the attention's quarter of a block
        self._prepared: _Prepared | None = None
        self._largest = 0  # tokens in the largest batch of several rows, since the last halving
        self._takes = inspect.signature(model.network.forward).parameters
        self._cache_name = "cache" if "cache" in self._takes else "past_key_values"  # renamed within transformers 5

    @torch.inference_mode()
    def read(self, chunk: Chunk, change: Intervention) -> Reading:
        """Steer as change says. Weight noise is the caller's to apply."""
        prepared = self._prepare(chunk)
        values: list[Tensor] = []
        shifts: list[Tensor] = []
        prefixes, cache = None, None
        for batch in prepared.batches:
            if batch.prefixes is not prefixes:
                prefixes = batch.prefixes
                cache = self._prefix_cache(prefixes, change)
            donated = self._donated(prepared, batch, change.layer) if change.needs_donor else None
            products: list[Tensor] = []
            depth = self._resumable(batch, change)
            with self._changing(batch, change, depth, donated, products):
                own = self._own_cache(batch, cache, depth)
                values.append(self._activations(batch, own, change) if self.layers else self.logprobs(batch, own))
            if products:
                shifts.append(hooks.shift_evidence(products))
        firsts = (i for prompt in chunk for i in range(len(prompt.stems)))
        unextended = [place for place, stem in zip(prepared.order, firsts, strict=True) if stem == 0]
        return Reading(torch.cat(values)[prepared.order], torch.cat(shifts)[unextended] if shifts else None)

    @torch.inference_mode()
    def paired(self, chunk: Chunk, layer: int) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Yield, by batch, the prompts' and the donors' activations at the shared tokens, and which are last ones."""
        prepared = self._prepare(chunk)
        for batch in prepared.batches:
            own, donated = hooks.stream(self._record(batch, layer)), self._donated(prepared, batch, layer)
            shared, last = batch.at("shared").to(own.device), batch.at("last").to(own.device)
            yield own[shared].float(), donated[shared].float(), last[shared]

    def donors(self, chunk: Chunk, layer: int) -> list[Tensor]:
        """Return the untouched activations of each prompt's donor at their shared tokens."""
        prepared = self._prepare(chunk)
        return [self._donor(prepared, prompt, layer) for prompt in chunk]

    def logprobs(self, batch: Batch, cache: Any = None) -> Tensor:
        head, last = self.model.network.get_output_embeddings(), batch.last
        with ExitStack() as stack:
            if "last" in self.shortcuts:
                stack.enter_context(hooks.last_only(head, last))
                last = torch.zeros_like(last)
            else:  # not logits_to_keep, under which Gemma 4 also cuts the stream of its later blocks short
                unread = int(last.min())
                stack.enter_context(hooks.only_columns(head, slice(unread, None)))
                last = last - unread
            stack.enter_context(hooks.float32_logits(head))
            logits = self._forward(batch, cache, tail="tail" in self.shortcuts).logits
        return hooks.at(logits, last).float().log_softmax(-1)

    def logprobs_at(self, batch: Batch, rows: list[int], columns: list[int]) -> Tensor:
        """Return the next token's log-probabilities at each of those places."""
        head = self.model.network.get_output_embeddings()
        with hooks.only_places(head, rows, columns), hooks.float32_logits(head):
            return self._forward(batch, None).logits[0].float().log_softmax(-1)

    def lay_out(self, rows: Sequence[Row]) -> list[Batch]:
        """Put the rows into batches. Those that draw on one batch of prefixes come together."""
        device, batches = self.model.device, []
        prefixes = sorted({row.tokens[: row.prefix] for row in rows if row.prefix}, key=lambda p: (len(p), p))
        for part in self._cut([len(prefix) for prefix in prefixes]):
            cached = Batch.of_prefixes(prefixes[part], device)
            lane = {prefix: i for i, prefix in enumerate(prefixes[part])}
            for some in self._split([row for row in rows if row.tokens[: row.prefix] in lane], cached.tokens.shape[1]):
                batches.append(Batch.of(some, device, cached, [lane[row.tokens[: row.prefix]] for row in some]))
        for long in (False, True):
            whole = [row for row in rows if not row.prefix and self.model.is_long(row.tokens) == long]
            batches += [Batch.of(some, device) for some in self._split(whole)]
        return batches

    def fitting(self, work: Callable[[], T], say: Callable[[str], None]) -> T:
        """Do work, halving the batch whenever it runs out of memory."""
        return fitting(work, self._halve, say)

    def _halve(self) -> int:
        self.batch_tokens, self._largest, self._prepared = self._largest // 2, 0, None
        return self.batch_tokens

    def _split(self, rows: list[Row], cached: int = 0) -> list[list[Row]]:
        rows = sorted(rows, key=lambda row: row.own)
        return [rows[part] for part in self._cut([row.own for row in rows], cached)]

    def _cut(self, lengths: list[int], cached: int = 0) -> list[slice]:
        most = CHUNK_ROWS if "batch" in self.shortcuts else 1
        parts = cut(lengths, self.batch_tokens, most, self.pass_tokens, cached)
        for part in parts:
            if (count := part.stop - part.start) > 1:
                self._largest = max(self._largest, count * (cached + lengths[part.stop - 1]))
        return parts

    def _prefix(self, tokens: Tokens, wanted: int) -> int:
        """A long row's prefix would be cached with a short one's rotations."""
        return wanted if "prefix" in self.shortcuts and not self.model.is_long(tokens) else 0

    def _prepare(self, chunk: Chunk) -> _Prepared:
        if self._prepared is None or self._prepared.chunk != chunk:
            self._prepared = None  # frees its recordings first
            extended = [(prompt.tokens + stem, prompt) for prompt in chunk for stem in prompt.stems]
            rows = [Row(tokens, self._prefix(tokens, prompt.prefix), prompt) for tokens, prompt in extended]
            batches = self.lay_out(rows)
            place = {row: i for i, row in enumerate(row for batch in batches for row in batch.rows)}
            self._prepared = _Prepared(chunk, batches, [place[row] for row in rows])
        return self._prepared

    def _resumable(self, batch: Batch, change: Intervention) -> int:
        """Return the number of blocks that change leaves as they were, and that nothing reads before their last."""
        if "resume" not in self.shortcuts or change.op == "noise":
            return 0
        if change.layer:
            return min((change.layer, *self.layers))
        return batch.depth if all(batch.depth <= layer for layer in self.layers) else 0  # whatever is at hand

    def _changing(
        self, batch: Batch, change: Intervention, depth: int, donated: Tensor | None, products: list[Tensor]
    ) -> ExitStack:
        """Return the hooks that replay the first blocks and steer."""
        recorded = self._record(batch, depth) if depth else None
        where = None if change.positions == "all" else batch.at(change.positions)
        with ExitStack() as stack:
            stack.enter_context(hooks.replaying(self.model.blocks[:depth], recorded))
            for layer in change.layers:
                shift = partial(hooks.shift, change, layer, donated)
                stack.enter_context(hooks.steering(self.model.blocks[layer - 1], shift, where, batch.last, products))
            return stack.pop_all()

    def _record(self, batch: Batch, depth: int) -> Any:
        """Return the untouched output of block depth, starting from a shallower recording if there is one."""
        if batch.depth != depth:
            start = batch.depth if batch.depth < depth and "resume" in self.shortcuts else 0
            cache = self._own_cache(batch, self._prefix_cache(batch.prefixes, UNTOUCHED), start, depth)
            block, seen = self.model.blocks[depth - 1], []  # type: ignore[var-annotated]
            replayed = hooks.replaying(self.model.blocks[:start], batch.recorded)
            with replayed, hooks.watching(block, seen.append), hooks.stopping(block):
                self._forward(batch, cache)
            batch.depth, batch.recorded = depth, seen[0]
        return batch.recorded

    def _donated(self, prepared: _Prepared, batch: Batch, layer: int) -> Tensor:
        """Return the donors' untouched activations at the shared tokens, and zeros elsewhere."""
        if batch.donated is None or batch.donated[0] != layer:
            pieces = [self._donor(prepared, row.prompt, layer) for row in batch.rows]
            donated = pieces[0].new_zeros(*batch.tokens.shape, pieces[0].shape[-1])
            donated[batch.at("shared").to(donated.device)] = torch.cat(pieces)
            batch.donated = layer, donated
        return batch.donated[1]

    def _donor(self, prepared: _Prepared, prompt: Encoded, layer: int) -> Tensor:
        if prepared.donors is None:
            prepared.donors = self._find_donors(prepared)
        home, i = prepared.donors[prompt.donor, prompt.shared]
        end = home.rows[i].own
        return hooks.stream(self._record(home, layer))[i, end - prompt.shared : end]

    def _find_donors(self, prepared: _Prepared) -> dict[tuple[Tokens, int], tuple[Batch, int]]:
        """A donor that is also a prompt is not run again. A prompt that is its own donor so gets its very own bits."""

        def homes(batches: list[Batch]) -> dict[Tokens, tuple[Batch, int]]:
            places = [(batch, i) for batch in batches for i in range(len(batch.rows))]
            places.sort(key=lambda place: place[0].rows[place[1]].own)  # so that the row with most of its own wins
            return {batch.rows[i].tokens: (batch, i) for batch, i in places}

        found, wanted = homes(prepared.batches), {}
        for prompt in sorted(prepared.chunk, key=lambda prompt: prompt.shared):
            home, i = found.get(prompt.donor, (None, 0))
            if home is None or home.rows[i].own < prompt.shared:
                prefix = self._prefix(prompt.donor, len(prompt.donor) - prompt.shared)
                wanted[prompt.donor] = Row(prompt.donor, prefix, prompt)
        found |= homes(self.lay_out(list(wanted.values())))
        return {(prompt.donor, prompt.shared): found[prompt.donor] for prompt in prepared.chunk}

    def _prefix_cache(self, prefixes: Batch | None, change: Intervention) -> Any:
        """Return the prefixes' keys and values, steered like the rest of the prompt."""
        if prefixes is None:
            return None
        if not change.reaches_every_token:
            if prefixes.cache is None:
                prefixes.cache = self._fill_cache(prefixes)
            return prefixes.cache
        depth = self._resumable(prefixes, change)
        with self._changing(prefixes, change, depth, None, []):
            cache = self._fill_cache(prefixes)
        if depth:  # the blocks that were replayed left nothing there
            cache.layers[:depth] = self._prefix_cache(prefixes, UNTOUCHED).layers[:depth]
        return cache

    def _fill_cache(self, prefixes: Batch) -> Any:
        with self._no_logits():
            return self._forward(prefixes, None, keep_cache=True)[self._cache_name]

    def _no_logits(self) -> AbstractContextManager[Any]:
        return hooks.only_columns(self.model.network.get_output_embeddings(), slice(0))

    def _own_cache(self, batch: Batch, cache: Any, start: int, end: int | None = None) -> Any:
        """Give each row its prefix's keys and values, for the blocks that will run. A pass appends to its cache."""
        if cache is None:
            return None
        cache = copy.copy(cache)
        cache.layers = [_detached(layer) for layer in cache.layers]
        for layer in cache.layers[start:end]:
            layer.reorder_cache(batch.lanes)
        return cache

    def _forward(self, batch: Batch, cache: Any, tail: bool = False, keep_cache: bool = False) -> Any:
        arguments: dict[str, Any] = {"use_cache": keep_cache or cache is not None}
        if cache is not None:
            arguments[self._cache_name] = cache
        if batch.mask is not None:
            arguments["attention_mask"] = batch.mask
            if "position_ids" in self._takes:  # the others, such as Bloom, count along the mask
                arguments["position_ids"] = batch.places
        with ExitStack() as stack:
            blocks = list(self.model.blocks)
            if tail:
                stack.enter_context(hooks.tail_only(blocks.pop(), batch.last))
            if "pack" in self.shortcuts and len(batch.rows) > 1:
                for block in blocks:
                    stack.enter_context(hooks.packed(block, *batch.packing))
            return self.model.network(input_ids=batch.tokens, **arguments)

    def _activations(self, batch: Batch, cache: Any, change: Intervention) -> Tensor:
        means: dict[int, Tensor] = {}
        inside = batch.within([row.prompt.span for row in batch.rows]).float()[:, None]

        def see(layer: int, output: Any) -> None:
            hidden = hooks.stream(output).float()
            weights = inside.to(hidden.device)
            means[layer] = ((weights @ hidden)[:, 0] / weights.sum(-1)).to(self.model.device)

        with ExitStack() as stack:
            stack.enter_context(self._no_logits())
            for layer in self.layers:
                stack.enter_context(hooks.watching(self.model.blocks[layer - 1], partial(see, layer)))
            if "stop" in self.shortcuts:
                stack.enter_context(hooks.stopping(self.model.blocks[max(change.layers + self.layers) - 1]))
            self._forward(batch, cache)
        return torch.stack([means[layer] for layer in self.layers], dim=1).cpu()


def fitting(work: Callable[[], T], halve: Callable[[], int], say: Callable[[str], None]) -> T:
    """Do work until it fits in memory. halve returns a batch's new number of tokens, or 0 if it had one prompt."""
    while True:
        try:
            return work()
        except RuntimeError as error:
            if not out_of_memory(error):
                raise
        tokens = halve()  # outside the handler, whose traceback holds the tensors
        if not tokens:
            raise CaptureError("out of memory at one prompt a batch; use --device-map auto")
        torch.cuda.empty_cache()
        say(f"out of memory, so the batch was halved to {tokens} tokens")


def _detached(layer: Any) -> Any:
    """Copy one block's cache but for its tensors, which reordering replaces. Recurrent blocks keep theirs in dicts."""
    clone = copy.copy(layer)
    vars(clone).update({name: value.copy() for name, value in vars(layer).items() if isinstance(value, dict | list)})
    return clone
