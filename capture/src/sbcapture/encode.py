"""Turns prompts into tokens."""

from dataclasses import dataclass
from typing import Any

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
    options: tuple[str, ...]  # in a train job, the target alone
    option_tokens: Tokens


def encode_prompts(job: Job, source: Source) -> tuple[list[Encoded], set[str]]:
    """Return the job's prompts as tokens, and notes on what had to be done to them."""
    renderer, encoder = Renderer(source.tokenizer), _Encoder(source.tokenizer, job.kind)
    encoded = []
    for prompt in job.prompts:
        encoded.append(encoder.encode(prompt, renderer.render(prompt)))
        if 0 < source.context < (count := len(encoded[-1].tokens)):
            raise CaptureError(
                f"{prompt.place}: its {count} tokens are past the model's context of {source.context}; shorten it"
            )
    return encoded, renderer.notes


class _Encoder:
    def __init__(self, tokenizer: Any, kind: str) -> None:
        self._tokenizer, self._kind = tokenizer, kind
        self._endings: dict[object, tuple[Tokens, Tokens]] = {}

    def encode(self, prompt: Prompt, rendered: Rendered) -> Encoded:
        tokens = self._tokens(rendered)
        if not tokens:
            raise CaptureError(f"{prompt.place}: it has no tokens; check the text, and that the model has a tokeniser")
        options = {"answers": prompt.options, "train": (prompt.target,)}.get(self._kind, ())
        ending = (tokens[-4:], rendered.lead, options)
        if ending not in self._endings:
            self._endings[ending] = self._option_tokens(prompt.place, rendered, tokens, options)
        space, option_tokens = self._endings[ending]
        tokens += space
        averaged = prompt.span and self._kind == "activations"
        span = self._span(prompt, rendered) if averaged else (len(tokens) - 1, len(tokens))
        return Encoded(key([tokens, span, options, option_tokens]), tokens, span, options, option_tokens)

    def _tokens(self, rendered: Rendered, answer: str = "") -> Tokens:
        return tuple(self._tokenizer.encode(rendered.text + answer, add_special_tokens=not rendered.templated))

    def _option_tokens(
        self, place: str, rendered: Rendered, tokens: Tokens, options: tuple[str, ...]
    ) -> tuple[Tokens, Tokens]:
        """Return any white space that all options begin with, and each one's first token after it."""
        tails = []
        for option in options:
            whole = self._tokens(rendered, rendered.lead + option.strip())
            if whole[: len(tokens)] != tokens or len(whole) == len(tokens):
                raise CaptureError(f'{place}: "{option}" merges with the prompt\'s last token; end it with a colon')
            tails.append(whole[len(tokens) :])
        space: Tokens = ()
        if len({tail[0] for tail in tails}) == 1 and min(map(len, tails)) > 1:
            space = () if self._tokenizer.decode(tails[0][:1]).strip() else tails[0][:1]
        firsts = tuple(tail[len(space)] for tail in tails)
        for i, (option, token) in enumerate(zip(options, firsts, strict=True)):
            if token == self._tokenizer.unk_token_id:
                raise CaptureError(f'{place}: the tokeniser does not know "{option}"; use letters that it knows')
            if (j := firsts.index(token)) < i:
                raise CaptureError(
                    f'{place}: the options "{options[j]}" and "{option}" share their first token; use letters'
                )
        return space, firsts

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
