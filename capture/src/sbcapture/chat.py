"""Renders a prompt as the text after which the model's answer comes."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from .errors import CaptureError, brief
from .prompts import Messages, Prompt
from .thought import BETWEEN_CHANNELS, FINAL, MARKS, left_open

# Templates call strftime_now for today's date. transformers passes them no functions, so a macro shadows it.
_FIELDS = {f"%{code}": datetime(2025, 1, 1).strftime(f"%{code}") for code in "aAbBcdHIjmMpSwxXyYzZ"}
_FIELDS |= {"%-d": "1", "%-m": "1", "%e": " 1", "%F": "2025-01-01", "%T": "00:00:00"}
_REPLACEMENTS = "".join(f" | replace('{field}', '{value}')" for field, value in _FIELDS.items())
PINNED_DATE = "{% macro strftime_now(format) %}{{ format" + _REPLACEMENTS + " }}{% endmacro %}\n"

_EMPTY_THOUGHT = re.compile(r"<think>\s*(</think>\s*)?$")  # open or closed, at the end of a generation prompt
_TAG = re.compile(r"<[^<>\s]+>")
_HELLO = {"role": "user", "content": "Hello"}
_MARK = "Quince"  # a word that no template holds


@dataclass(frozen=True)
class Rendered:
    text: str
    lead: str  # a space if the answer begins with one, else empty
    templated: bool  # the text has its special tokens already


class Renderer:
    def __init__(self, tokenizer: Any, thinking: bool | None = False) -> None:
        """Thinking is switched on, switched off, or with None left to the chat template."""
        self._tokenizer, self._thinking = tokenizer, thinking
        self.notes: set[str] = set()

    def render(self, prompt: Prompt) -> Rendered:
        templated = bool(prompt.messages and self._tokenizer.chat_template)
        if self._thinking and not templated:
            raise CaptureError(f'{prompt.place}: it goes through no chat template, so leave "thinking" out')
        if templated:
            try:
                if self._thinking:
                    self._check_thinking(prompt)
                text = self._chat(prompt.messages)
            except (TemplateError, ValueError) as error:
                raise CaptureError(f"{prompt.place}: the chat template refuses it: {brief(error)}") from error
        else:
            if prompt.messages:
                self.notes.add("the model has no chat template, so messages were joined by blank lines")
            text = _spaced(prompt.text or "\n\n".join(message["content"] for message in prompt.messages))
            templated = bool(self._tokenizer.bos_token) and text.startswith(self._tokenizer.bos_token)
        # Tokenisers join a space to the word after it, so a final space belongs to the answer.
        return Rendered(text.removesuffix(" "), " " if text.endswith(" ") else "", templated)

    def end_of_turn(self) -> int | None:
        """Return the special token with which the template ends an answer, or else begins the next turn."""
        if not self._tokenizer.chat_template:
            return None
        after = self._answered(_MARK).partition(_MARK)[2].strip() or self._answered(_MARK, _HELLO).partition(_MARK)[2]
        added = self._tokenizer.get_added_vocab()
        token = max(filter(after.lstrip().startswith, added), key=len, default="")
        return None if token == BETWEEN_CHANNELS and FINAL in self._gap else added.get(token)

    def _answered(self, answer: str, *later: dict[str, str]) -> str:
        """Render a greeting with that answer, or return nothing if the template refuses."""
        try:
            return self._apply([_HELLO, {"role": "assistant", "content": answer}, *later])
        except TemplateError:
            return ""

    def _check_thinking(self, prompt: Prompt) -> None:
        """Refuse to run without the thinking that was asked for."""
        if not self._can_think:
            raise CaptureError(
                f'{prompt.place}: the chat template has no enable_thinking switch; leave "thinking" out, '
                "or use a model that has one"
            )
        if prompt.prefill and not any(mark in prompt.prefill for pair in MARKS.items() for mark in pair):
            raise CaptureError(
                f"{prompt.place}: its assistant message begins the answer, so the model could not think first; "
                'remove it, or leave "thinking" out'
            )

    def _chat(self, messages: Messages) -> str:
        if any(message["role"] == "system" for message in messages) and not self._keeps_system:
            self.notes.add("the chat template takes no system message, so it was folded into the user's turn")
            messages = _fold(messages)
        if messages[-1]["role"] != "assistant":
            return self._open_turn(messages, "")
        prefill = messages[-1]["content"]
        return self._open_turn(messages[:-1], prefill) + _spaced(prefill)

    def _open_turn(self, messages: Messages, prefill: str) -> str:
        """Return all that comes before the assistant's own words, less whatever of it the prefill brings itself."""
        text = self._apply(messages, add_generation_prompt=True)
        if (self._thinking is not None or prefill) and self._thinks_unasked:
            text += "<think>\n"
        if self._thinking is not False and not prefill:
            return text
        thought = _EMPTY_THOUGHT.search(text)
        if thought and "<think>" in prefill:
            return text[: thought.start()]
        if thought and "</think>" in prefill:
            return text[: thought.start()] + "<think>\n"
        if thought and "</think>" not in thought[0]:
            self.notes.add("the model always begins with a <think> block, so that was closed empty")
            return text + "\n</think>\n\n"
        header = _TAG.match(self._gap)
        return text if header and prefill.startswith(header[0]) else text + self._gap

    def _apply(self, messages: Messages, add_generation_prompt: bool = False) -> str:
        return self._fill(messages, add_generation_prompt, self._thinking)

    def _fill(self, messages: Messages, add_generation_prompt: bool, thinking: bool | None) -> str:
        switches = {} if thinking is None else {"enable_thinking": thinking, "thinking": thinking}
        return self._tokenizer.apply_chat_template(
            messages,
            chat_template=PINNED_DATE + self._tokenizer.get_chat_template(),
            tokenize=False,
            add_generation_prompt=add_generation_prompt,
            **switches,
        )

    @cached_property
    def _can_think(self) -> bool:
        return self._steers_thinking or self._thinks_unasked or FINAL in self._gap

    @cached_property
    def _steers_thinking(self) -> bool:
        """The template heeds the switch, or always opens the thinking."""
        on, off = (self._fill([_HELLO], True, thinking) for thinking in (True, False))
        return on != off or bool(left_open(on, ""))

    @cached_property
    def _thinks_unasked(self) -> bool:
        """The model opens its thinking itself. The template shows that by cutting it out of even the latest answer."""
        if self._steers_thinking:
            return False
        text = self._answered(f"<think>Medlar</think>{_MARK}")
        return _MARK in text and "Medlar" not in text and "think>" not in text

    @cached_property
    def _keeps_system(self) -> bool:
        """Some templates raise an error at a system message, and some drop it in silence."""
        mark = "Mention the quince."
        try:
            return mark in self._apply([{"role": "system", "content": mark}, _HELLO])
        except TemplateError:
            return False

    @cached_property
    def _gap(self) -> str:
        """What the template puts between its generation prompt and an answer: white space, or gpt-oss's channel."""
        opening, whole = self._apply([_HELLO], add_generation_prompt=True), self._answered(_MARK)
        gap, found, _ = whole.removeprefix(opening).partition(_MARK)
        return gap if found and whole.startswith(opening) and "<think>" not in gap else ""


def _spaced(text: str) -> str:
    """Add the space that would come before an answer, if one would."""
    return text if not text or text[-1].isspace() or _opens(text) else text + " "


def _opens(text: str) -> bool:
    """Say whether text ends in something that the next word follows directly, such as ( or ** or <answer>."""
    last = text[-1]
    if unicodedata.category(last) in ("Ps", "Pi", "Sc") or unicodedata.east_asian_width(last) in ("W", "F"):
        return True  # brackets, quotation marks and currencies; scripts without spaces
    if last == "'":
        return not text[-2:-1].isalnum() and text[-2:-1] not in (".", "?", "!")
    if last in '"*_`':  # these open and close alike, so count them
        run = text[len(text.rstrip(last)) :]
        return text.splitlines()[-1].count(run) % 2 == 1
    return last in "<#" or bool(re.search(_TAG.pattern + "$", text))


def _fold(messages: Messages) -> Messages:
    """Put the system messages at the head of the first user message."""
    system = [message["content"] for message in messages if message["role"] == "system"]
    rest = [message for message in messages if message["role"] != "system"]
    if rest and rest[0]["role"] == "user":
        system.append(rest.pop(0)["content"])
    return [{"role": "user", "content": "\n\n".join(system)}, *rest]
