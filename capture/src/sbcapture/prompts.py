"""Reads a job's prompts.arrow."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from .errors import CaptureError, brief

# Each column, with the version of the format that it came in. In earlier ones it is a tag.
COLUMNS = {"messages": 1, "text": 1, "options": 1, "span": 1, "target": 1, "donor": 2, "option_texts": 4}
ROLES = ("system", "user", "assistant")

Messages = list[dict[str, str]]


@dataclass(frozen=True)
class Prompt:
    place: str
    messages: Messages
    text: str
    options: tuple[str, ...]
    span: str
    target: str
    donor: "Prompt | None" = None
    option_texts: tuple[str, ...] = ()  # what is scored for each option, if not its own name

    @property
    def prefill(self) -> str:
        """The words that the model continues as its own: a final assistant message, or plain text."""
        return self.messages[-1]["content"] if self.messages and self.messages[-1]["role"] == "assistant" else self.text


def read_prompts(path: Path, kind: str, version: int) -> tuple[list[Prompt], dict[str, pa.Array]]:
    """Return the prompts, and their tags by name."""
    try:
        data = path.read_bytes()
        table = (pa.ipc.open_file if data.startswith(b"ARROW1") else pa.ipc.open_stream)(data).read_all()
        table.validate(full=True)
    except (OSError, pa.ArrowException) as error:
        raise CaptureError(f"{path}: cannot be read as Arrow ({brief(error)}); write it again") from error
    names = table.column_names
    if len(set(names)) < len(names):
        raise CaptureError(f"{path}: two columns have one name; rename one")
    if not table.num_rows or not {"messages", "text"} & set(names):
        raise CaptureError(f'{path}: there are no prompts; give rows with a "messages" or a "text" column')
    own = {name for name, since in COLUMNS.items() if since <= version}
    rows = table.select([name for name in names if name in own]).to_pylist()
    prompts = [_prompt(row, f"{path}: prompt {i}", kind) for i, row in enumerate(rows)]
    return prompts, {name: _tag(table[name]) for name in names if name not in own}


def _tag(column: pa.ChunkedArray) -> pa.Array:
    """Undo the layouts that differ between writers, so that any tag can be indexed."""
    if pa.types.is_dictionary(column.type) or pa.types.is_string_view(column.type):
        return pa.array(column.to_pylist())
    return column.combine_chunks()


def _prompt(row: dict[str, Any], place: str, kind: str) -> Prompt:
    text, span, target = ("" if row.get(name) is None else row[name] for name in ("text", "span", "target"))
    messages = row.get("messages") or []
    options, option_texts = (_texts(row, name, place) for name in ("options", "option_texts"))
    if not all(isinstance(value, str) for value in (text, span, target)):
        raise CaptureError(f'{place}: "text", "span" and "target" must be text')
    if not isinstance(messages, list) or not all(map(_is_message, messages)):
        raise CaptureError(f'{place}: "messages" must list a "role" ({", ".join(ROLES)}) and a "content" for each turn')
    if bool(messages) == bool(text):
        raise CaptureError(f'{place}: give exactly one of "messages" and "text"')
    if [turn["role"] for turn in messages] == ["assistant"]:
        raise CaptureError(f"{place}: the model continues a final assistant message, so put the user's before it")
    if option_texts and not len(option_texts) == len(options) == len(set(options)):
        raise CaptureError(f'{place}: give one of "option_texts" for each of "options", and each option once')
    if kind == "answers" and len(options) < 2:
        raise CaptureError(f'{place}: an answers job needs at least two "options", such as A and B')
    if kind == "train" and not target.strip():
        raise CaptureError(f'{place}: a train job needs a "target", the answer to learn')
    return Prompt(place, messages, text, options, span, target, _donor(row.get("donor"), place), option_texts)


def _texts(row: dict[str, Any], name: str, place: str) -> tuple[str, ...]:
    texts = row.get(name) or []
    if not isinstance(texts, list) or not all(isinstance(text, str) and text.strip() for text in texts):
        raise CaptureError(f'{place}: "{name}" must be a list of texts, none of them blank')
    return tuple(texts)


def _donor(value: object, place: str) -> Prompt | None:
    if value is not None and not isinstance(value, str | list):
        raise CaptureError(f'{place}: "donor" must be the donor prompt itself, as messages or as text')
    return _prompt({"text" if isinstance(value, str) else "messages": value}, f"{place}: donor", "") if value else None


def _is_message(turn: object) -> bool:
    return isinstance(turn, dict) and turn.get("role") in ROLES and isinstance(turn.get("content"), str)
