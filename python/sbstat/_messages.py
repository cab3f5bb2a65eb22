"""The program's notes and failures, as warnings and exceptions that speak of keyword arguments."""

import json
import re
import shlex
import warnings
from collections.abc import Mapping
from keyword import iskeyword
from typing import Any


class Error(Exception):
    """A call of sbstat failed."""


class DataError(Error):
    """The data cannot be read or analysed."""


class UsageError(Error, ValueError):
    """The arguments are wrong."""


class GateError(Error):
    """A gate of a study failed, or `strict` met a note. `rows` holds the result, if there is one."""

    rows: Any = None


class Note(UserWarning):
    """A doubt about the data or the arguments. `code` is its short name, if it has one."""

    @property
    def code(self) -> str | None:
        found = re.search(r" \((\w+)\)$", str(self))
        return found[1] if found else None


# Python would show a note only once, though a later call makes it of other data. The user's filters come first.
warnings.filterwarnings("always", category=Note, append=True)

BY_EXIT_CODE: dict[int, type[Error]] = {1: DataError, 2: UsageError, 3: GateError}

_NUMBER = r"-?\d+(?:\.\d+)?(?:e-?\d+)?"
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_FLAG = re.compile(
    rf"""
    {_QUOTED} | ['`]sbstat\ [^'`]*['`]                  # the user's own text and whole commands stay as they are
    | (?P<advice>\b(?:add|give|take|try|use|with)\ )? (?<![\w-])--(?P<name>[a-z][a-z0-9-]*)
      (?:\ (?P<value>
          {_QUOTED} | (?:'[^']*'|\\')+
        | (?:{_NUMBER}|[^\s=]+=\S*?|[A-Z]+(?:,[A-Z]+)*) (?=[,;:.?)]*(?:\s|$))
        | (?(advice) (?!(?:and|another|if|or|too)\b)\w\S*? (?=[,;:.?)]+(?:\s|$)|$|\ (?:--|if\ |or\ )) | (?!))
      ))?
    """,
    re.VERBOSE,
)


def reword(message: str, arguments: Mapping[str, Any]) -> str:
    """Writes each flag that is one of the arguments as a keyword, with the value that follows it, if one does."""

    def keyword(found: re.Match[str]) -> str:
        name, value, advice = (found["name"] or "").replace("-", "_"), found["value"], found["advice"] or ""
        name += "_" * iskeyword(name)
        if name not in arguments:
            return found[0]
        if isinstance(arguments[name], bool):
            return f"{advice}{name}=True" + (f" {value}" if value else "")
        if value is None:
            return f"{advice}`{name}`"
        if not re.fullmatch(f"{_NUMBER}|{_QUOTED}|[A-Z]+", value):
            value = json.dumps(shlex.split(value)[0] if value[0] == value[-1] == "'" else value, ensure_ascii=False)
        return f"{advice}{name}={value}"

    return _FLAG.sub(keyword, re.sub(r"'sbstat (\w+) --help'", r"help(sbstat.\1)", message))
