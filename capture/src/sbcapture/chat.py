"""Renders a prompt as the text after which the model's answer comes."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from .errors import CaptureError, brief
from .prompts import Messages, Prompt

# Templates call strftime_now for today's date. transformers passes them no functions, so a macro shadows it.
_FIELDS = {f"%{code}": datetime(2025, 1, 1).strftime(f"%{code}") for code in "aAbBcdHIjmMpSwxXyYzZ"}
_FIELDS |= {"%-d": "1", "%-m": "1", "%e": " 1", "%F": "2025-01-01", "%T": "00:00:00"}
_REPLACEMENTS = "".join(f" | replace('{field}', '{value}')" for field, value in _FIELDS.items())
PINNED_DATE = "{% macro strftime_now(format) %}{{ format" + _REPLACEMENTS + " }}{% endmacro %}\n"


@dataclass(frozen=True)
class Rendered:
    text: str
    lead: str  # a space if the answer begins with one, else empty
    templated: bool  # the text has its special tokens already


class Renderer:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self.notes: set[str] = set()

    def render(self, prompt: Prompt) -> Rendered:
        templated = bool(prompt.messages and self._tokenizer.chat_template)
        if templated:
            try:
                text = self._chat(prompt.messages)
            except (TemplateError, ValueError) as error:
                raise CaptureError(f"{prompt.place}: the chat template refuses it: {brief(error)}") from error
        else:
            if prompt.messages:
                self.notes.add("the model has no chat template, so messages were joined by blank lines")
            text = _spaced(prompt.text or "\n\n".join(message["content"] for message in prompt.messages))
        # Tokenisers join a space to the word after it, so a final space belongs to the answer.
        return Rendered(text.removesuffix(" "), " " if text.endswith(" ") else "", templated)

    def _chat(self, messages: Messages) -> str:
        if any(message["role"] == "system" for message in messages) and not self._keeps_system:
            self.notes.add("the chat template takes no system message, so it was folded into the user's turn")
            messages = _fold(messages)
        if messages[-1]["role"] == "assistant":
            return _spaced(self._open_turn(messages[:-1]) + messages[-1]["content"])
        return self._open_turn(messages)

    def _open_turn(self, messages: Messages) -> str:
        text = self._apply(messages, add_generation_prompt=True)
        if text.rstrip().endswith("<think>"):
            self.notes.add("the chat template always opens a <think> block, so it was closed empty")
            return text + "\n</think>\n\n"
        return text + self._gap

    def _apply(self, messages: Messages, add_generation_prompt: bool = False) -> str:
        return self._tokenizer.apply_chat_template(
            messages,
            chat_template=PINNED_DATE + self._tokenizer.get_chat_template(),
            tokenize=False,
            add_generation_prompt=add_generation_prompt,
            enable_thinking=False,
            thinking=False,
        )

    @cached_property
    def _keeps_system(self) -> bool:
        """Some templates raise an error at a system message, and some drop it in silence."""
        mark = "Mention the quince."
        try:
            return mark in self._apply([{"role": "system", "content": mark}, {"role": "user", "content": "Hello"}])
        except TemplateError:
            return False

    @cached_property
    def _gap(self) -> str:
        """The white space that the template puts between its generation prompt and an answer."""
        question = [{"role": "user", "content": "Hello"}]
        opening = self._apply(question, add_generation_prompt=True)
        whole = self._apply([*question, {"role": "assistant", "content": "A"}])
        rest = whole[len(opening) :] if whole.startswith(opening) else ""
        return rest[: rest.index("A")] if rest.lstrip().startswith("A") else ""


def _spaced(text: str) -> str:
    return text if text[-1:].isspace() else text + " "


def _fold(messages: Messages) -> Messages:
    """Put the system messages at the head of the first user message."""
    system = [message["content"] for message in messages if message["role"] == "system"]
    rest = [message for message in messages if message["role"] != "system"]
    if rest and rest[0]["role"] == "user":
        system.append(rest.pop(0)["content"])
    return [{"role": "user", "content": "\n\n".join(system)}, *rest]
