"""Turns prompts into tokens."""

import sys
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from typing import Any

from . import thought
from .chat import Rendered, Renderer
from .errors import CaptureError
from .files import key
from .job import Job
from .prompts import Prompt
from .source import Source

Tokens = tuple[int, ...]


@dataclass(frozen=True)
class Encoded:
    key: str
    tokens: Tokens
    span: tuple[int, int]  # the positions to average, end excluded
    options: tuple[str, ...] = ()  # in a train job, the target alone
    option_tokens: tuple[Tokens, ...] = ()
    donor: Tokens = ()
    onward: int = 0  # where from_span begins
    thinking: str = ""  # in a replies job: the mark that opened the thinking in which the prompt ends
    prefix: int = 0  # leading tokens whose keys and values may come from a cache; see batching

    @cached_property
    def shared(self) -> int:
        """The number of tokens that the prompt and its donor have in common, from the end."""
        return common_length(self.tokens[::-1], self.donor[::-1])

    @cached_property
    def stems(self) -> tuple[Tokens, ...]:
        """What must follow the prompt, each in a row of its own, to give the odds of every token of every option."""
        return tuple(dict.fromkeys([(), *(option[:i] for option in self.option_tokens for i in range(len(option)))]))

    @property
    def taught(self) -> Tokens:
        """In a train job: the tokens that go in, which are the prompt's and all but the last of the target's."""
        return self.tokens + self.option_tokens[0][:-1]

    def region(self, positions: str) -> tuple[int, int]:
        """Return the first position of that name, and the one after the last. Some run on into an option's tokens."""
        end = len(self.tokens)
        return {
            "all": (0, sys.maxsize),
            "from_span": (self.onward, sys.maxsize),
            "shared": (end - self.shared, end),
            "last": (end - 1, end),
        }[positions]


def common_length(first: Tokens, second: Tokens) -> int:
    """Count the tokens that both begin with."""
    unequal = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(unequal, min(len(first), len(second)))


def encode_prompts(job: Job, source: Source) -> tuple[list[Encoded], set[str]]:
    """Return the job's prompts as tokens, and notes on what had to be done to them."""
    encoder = _Encoder(job, source)
    return [encoder.encode(prompt) for prompt in job.prompts], encoder.notes


@dataclass(frozen=True)
class _Ending:
    """Where a prompt's tokens give way to its options'."""

    dropped: int  # final tokens that merge with an option, and so are scored with it
    space: Tokens  # white space that all options begin with, which joins the prompt
    options: tuple[Tokens, ...]


class _Encoder:
    def __init__(self, job: Job, source: Source) -> None:
        self._job, self._source = job, source
        self._tokenizer: Any = source.tokenizer
        self._renderer = Renderer(source.tokenizer, job.generation.thinking)
        self.notes = self._renderer.notes
        self._endings: dict[object, _Ending] = {}
        self._positions = job.positions()

    def encode(self, prompt: Prompt) -> Encoded:
        job, rendered = self._job, self._renderer.render(prompt)
        options = {"answers": prompt.options, "train": (prompt.target,)}.get(job.kind, ())
        texts = prompt.option_texts if job.kind == "answers" and prompt.option_texts else options
        tokens, option_tokens = self._ended(prompt.place, rendered, texts)
        if not prompt.option_texts:
            _check_apart(prompt.place, options, option_tokens)
        end = len(tokens)
        encoded = Encoded("", tokens, (end - 1, end), options, option_tokens)
        if prompt.donor and "shared" in self._positions:
            donor, _ = self._ended(prompt.donor.place, self._renderer.render(prompt.donor), texts)
            encoded = replace(encoded, donor=donor)
            if not encoded.shared:
                raise CaptureError(f"{prompt.place}: it and its donor end in different tokens; make them end alike")
        if "from_span" in self._positions:
            encoded = replace(encoded, onward=min(self._span(prompt, rendered)[0], end - 1))
        if job.read:
            encoded = replace(encoded, span=(encoded.region(job.read)[0], end))
        elif prompt.span and job.kind == "activations":
            encoded = replace(encoded, span=self._span(prompt, rendered))
        if job.kind == "replies":
            self._check_room(prompt, end)
            encoded = replace(encoded, thinking=thought.left_open(rendered.text, prompt.prefill))
        return replace(encoded, key=_key(encoded))

    def _check_room(self, prompt: Prompt, tokens: int) -> None:
        new, context = self._job.generation.max_new_tokens, self._source.context
        if 0 < context < tokens + new:
            raise CaptureError(
                f"{prompt.place}: its {tokens} tokens and {new} new ones are past the model's context of {context}; "
                'lower "max_new_tokens"'
            )

    def _ended(self, place: str, rendered: Rendered, options: tuple[str, ...]) -> tuple[Tokens, tuple[Tokens, ...]]:
        """Return the prompt's tokens, and each option's after them."""
        tokens = self._tokens(rendered)
        if not tokens:
            raise CaptureError(f"{place}: it has no tokens; check the text, and that the model has a tokeniser")
        like = (tokens[-4:], rendered.lead, options)  # tokenisers look no further back than a word
        if like not in self._endings:
            self._endings[like] = self._ending(place, rendered, tokens, options)
        ending = self._endings[like]
        tokens = tokens[: len(tokens) - ending.dropped] + ending.space
        count, context = len(tokens) + max(map(len, ending.options), default=1) - 1, self._source.context
        if 0 < context < count:
            raise CaptureError(f"{place}: its {count} tokens are past the model's context of {context}; shorten it")
        if 0 < self._source.vocabulary <= (largest := max(sum(ending.options, tokens))):
            unknown = self._tokenizer.decode([largest])
            raise CaptureError(f"{place}: the model has no embedding for {unknown!r}; use the model's own tokeniser")
        return tokens, ending.options

    def _tokens(self, rendered: Rendered, answer: str = "") -> Tokens:
        return tuple(self._tokenizer.encode(rendered.text + answer, add_special_tokens=not rendered.templated))

    def _ending(self, place: str, rendered: Rendered, tokens: Tokens, options: tuple[str, ...]) -> _Ending:
        """Encode each option with its prompt, as the model met such text in training."""
        wholes = [self._tokens(rendered, rendered.lead + option.strip()) for option in options]
        kept = min((common_length(tokens, whole) for whole in wholes), default=len(tokens))
        tails = [whole[kept:] for whole in wholes]
        if not kept or tokens in wholes or set(tokens[kept:]) & set(self._tokenizer.all_special_ids):
            raise CaptureError(f"{place}: the tokeniser cannot tell where it ends and an option begins; add a colon")
        if kept < len(tokens):
            merged = self._tokenizer.decode(tokens[kept:])
            self.notes.add(f"a prompt's final {merged!r} forms one token with an option, so it is scored with it")
        space: Tokens = ()
        if len({tail[0] for tail in tails}) == 1 and min(map(len, tails)) > 1:
            space = () if self._tokenizer.decode(tails[0][:1]).strip() else tails[0][:1]
        tails = [tail[len(space) :] for tail in tails]
        for option, tail in zip(options, tails, strict=True):
            if self._tokenizer.unk_token_id in tail:
                raise CaptureError(f'{place}: the tokeniser does not know "{option}"; use letters that it knows')
        if self._job.kind == "train" and len(tails[0]) > 1 and not self._job.training.whole_target:
            self.notes.add("a target has several tokens, and only its first is learnt")
            tails = [tails[0][:1]]
        return _Ending(len(tokens) - kept, space, tuple(tails))

    def _span(self, prompt: Prompt, rendered: Rendered) -> tuple[int, int]:
        text = prompt.span.strip()
        start = rendered.text.rfind(text)
        offsets = self._tokenizer(
            rendered.text, add_special_tokens=not rendered.templated, return_offsets_mapping=True
        ).get("offset_mapping")
        if offsets is None:
            raise CaptureError(f"{prompt.place}: this tokeniser cannot locate a span; leave the span out")
        inside = [i for i, (first, end) in enumerate(offsets) if max(first, start) < min(end, start + len(text))]
        if start < 0 or not inside:
            raise CaptureError(f"{prompt.place}: the span {text[:60]!r} is not in the prompt; copy it exactly")
        return inside[0], inside[-1] + 1


def _check_apart(place: str, options: tuple[str, ...], tails: tuple[Tokens, ...]) -> None:
    for i, j in permutations(range(len(options)), 2):
        if tails[j][: len(tails[i])] == tails[i]:
            raise CaptureError(
                f'{place}: the option "{options[j]}" begins with all of "{options[i]}", so it could never be '
                'the likelier; use letters, and give the texts as "option_texts"'
            )


def _key(prompt: Encoded) -> str:
    """Hash what decides a prompt's rows. What version 1 lacked enters only if used, so that its rows are reused."""
    options = [tokens[0] if len(tokens) == 1 else tokens for tokens in prompt.option_tokens]
    later: list[object] = [prompt.donor, prompt.onward] if prompt.donor or prompt.onward else []
    later += [prompt.thinking] if prompt.thinking else []
    return key([prompt.tokens, prompt.span, prompt.options, options, *later])
