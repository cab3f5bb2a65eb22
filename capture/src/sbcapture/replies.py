"""The replies job: checks the shortcuts, generates each batch, and turns its tokens into rows."""

import re
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import pyarrow as pa
import torch
from torch import Tensor

from . import thought
from .cells import Cell, cut
from .encode import Tokens
from .engine import fitting
from .generate import WORTH_PACKING, Limits, generate
from .model import Model
from .plan import Plan
from .rows import prompt_columns, with_noise
from .sampling import Sampler
from .verify import agreeing, make_sample, require_finite, telling

# By device: the tokens in a batch, new ones included. A pass takes one token a row, so it needs many rows to pay.
REPLY_BATCH_TOKENS = {"cpu": 16_384, "cuda": 131_072}
REPLY_SHORTCUTS = frozenset({"batch", "pack"})
CHECKED_STEPS = 3


class Replier:
    def __init__(
        self, plan: Plan, model: Model, shortcuts: frozenset[str], tokens: int, say: Callable[[str], None]
    ) -> None:
        """Keep those of the shortcuts that agree with generating one reply at a time."""
        self._plan, self.model, self._tokens, self._say = plan, model, tokens, say
        self._largest = 0  # tokens in the current batch, if it has several rows
        tokenizer = plan.source.tokenizer
        self._limits = Limits(plan.job.generation.max_new_tokens, _stop_tokens(model.network, plan))
        self._special = _special_texts(tokenizer)
        self.shortcuts = shortcuts & REPLY_SHORTCUTS
        if self.shortcuts:
            self.shortcuts = agreeing(self._sample_logprobs, self.shortcuts, model, plan.job, say)

    def rows(self, cells: list[Cell]) -> pa.Table:
        """The cells are one of cut's batches, and so all have the same weights."""
        change = cells[0].change
        noise = self.model.weights.noised(change.sigma, change.seed) if change.op == "noise" else nullcontext()
        with noise as applied:
            table = pa.concat_tables(self._each_batch(cells, self.shortcuts, self._table), promote_options="default")
        return with_noise(table, change, applied) if applied else table

    def _each_batch(self, cells: list[Cell], shortcuts: frozenset[str], work: Callable[[list[Cell]], Any]) -> list[Any]:
        """Do work on the cells, in smaller batches whenever memory runs out."""

        def attempt() -> list[Any]:
            results = []
            for batch in cut(self._plan, cells, self._tokens if "batch" in shortcuts else 0):
                longest = max(len(cell.prompt.tokens) for cell in batch) + self._limits.tokens
                self._largest = len(batch) * longest if len(batch) > 1 else 0
                results.append(work(batch))
            return results

        def halve() -> int:
            self._tokens = self._largest // 2
            return self._tokens

        return fitting(attempt, halve, self._say)

    def _table(self, cells: list[Cell]) -> pa.Table:
        job, prompts = self._plan.job, [cell.prompt for cell in cells]
        choose = Sampler(job.generation, [prompt.tokens for prompt in prompts], self.model.device)
        worth = WORTH_PACKING[self.model.device.type] if "pack" in self.shortcuts else None
        made = generate(self.model, cells, self._limits, choose, worth)
        require_finite(made.peaks, job)
        shifts = made.shifts
        if shifts is not None:
            steered = torch.tensor([bool(cell.change.layers) for cell in cells], device=shifts.device)
            shifts = shifts.where(steered[:, None], torch.nan)
        texts = [self._texts(tokens, prompt.thinking) for tokens, prompt in zip(made.tokens, prompts, strict=True)]
        columns = {
            "intervention_key": pa.array([cell.key for cell in cells]),
            "thought": pa.array([thinking for thinking, _ in texts]),
            "reply": pa.array([reply for _, reply in texts]),
            "new_tokens": pa.array(map(len, made.tokens), pa.int32()),
            "finished": pa.array([tokens[-1] in self._limits.stops for tokens in made.tokens]),
        }
        return pa.table(prompt_columns(prompts, shifts) | columns)

    def _texts(self, tokens: Tokens, opened: str) -> tuple[str, str]:
        """Return the thinking and the reply. The marks between them may be special tokens, so those go last."""
        kept = [token for token in tokens if token not in self._limits.stops]
        text = self._plan.source.tokenizer.decode(kept, skip_special_tokens=False, clean_up_tokenization_spaces=False)
        thinking, reply = thought.split(text, opened)
        return self._special.sub("", thinking).strip(), self._special.sub("", reply).strip()

    def _sample_logprobs(self, shortcuts: frozenset[str]) -> list[Tensor]:
        """Return the first steps' log-probabilities for the shortest and longest prompts, under telling changes."""
        sample = sorted(make_sample(self.model, self._plan.chunks), key=lambda prompt: len(prompt.tokens))
        prompts = dict.fromkeys([sample[0], sample[-1]])
        cells = [Cell(prompt, change, "") for prompt in prompts for change in telling(self._plan.job.interventions)]
        return [torch.cat(self._each_batch(cells, shortcuts, partial(self._dictate, "pack" in shortcuts)))]

    def _dictate(self, pack: bool, cells: Sequence[Cell]) -> Tensor:
        """Generate given tokens, since rounding may change a chosen one and all that follows it."""
        steps: list[Tensor] = []

        def choose(logits: Tensor) -> Tensor:
            steps.append(logits.log_softmax(-1))
            dictated = [cell.prompt.tokens[-len(steps) % len(cell.prompt.tokens)] for cell in cells]
            return torch.nn.functional.one_hot(torch.tensor(dictated), logits.shape[1]).to(logits)

        limits = Limits(min(CHECKED_STEPS, self._limits.tokens), ())
        generate(self.model, cells, limits, choose, 0 if pack else None)  # however little that spares in the sample
        return torch.stack(steps, dim=1)


def _stop_tokens(network: Any, plan: Plan) -> tuple[int, ...]:
    """The tokeniser's and the template's count too, since a fine-tuned model often keeps its base's settings."""
    own = network.generation_config.eos_token_id
    tokens = {
        *(own if isinstance(own, list | tuple) else [own]),
        plan.source.tokenizer.eos_token_id,
        plan.source.end_of_turn,
    }
    return tuple(sorted(token for token in tokens if token is not None))


def _special_texts(tokenizer: Any) -> re.Pattern[str]:
    added = (token.content for token in tokenizer.added_tokens_decoder.values() if token.special)
    texts = sorted({*added, *tokenizer.all_special_tokens}, key=len, reverse=True)
    return re.compile("|".join(map(re.escape, texts)))
