"""One call: arguments become a command line, and the program's output becomes the result."""

import inspect
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from numbers import Real
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import pyarrow as pa

from . import _program, _tables
from ._messages import GateError, UsageError, reword
from ._show import in_notebook, show

Function = TypeVar("Function", bound=Callable[..., Any])


def documented(shared: Mapping[str, str]) -> Callable[[Function], Function]:
    """Adds to a function's docstring the help of the arguments that it shares with others."""

    def extend(function: Function) -> Function:
        own = (inspect.getdoc(function) or "").rstrip()
        names = [name for name in function.__annotations__ if name in shared and f"\n    {name}: " not in own]
        function.__doc__ = own + "".join(f"\n    {name}: {shared[name]}" for name in names)
        return function

    return extend


def call(
    command: str, arguments: Mapping[str, Any], repeated: Collection[str], files: Collection[str], figure: str = ""
) -> Any:
    """Runs a command. Of its arguments, some may be repeated, some name files, and one may name a figure."""
    given = {name: value for name, value in arguments.items() if value is not None and value is not False}
    form = given.get("format", "pandas")
    if "format" in arguments and form in _tables.FRAMES:
        given["format"] = "csv"
    with TemporaryDirectory(prefix="sbstat-") as folder:
        scratch = Scratch(folder)
        shown = given.get(figure) is True
        if shown:
            if not in_notebook():
                raise UsageError(f'only a notebook can show the figure; save it, as with {figure}="figure.pdf"')
            given[figure] = scratch.prefix + "figure.svg"
        inputs = scratch.paths("data", given.pop("data", None)) + scratch.paths("folder", given.pop("folder", None))
        flags = []
        for name, value in given.items():
            flag = "--" + name.rstrip("_").replace("_", "-")
            if name in files:
                flags += [f"{flag}={path}" for path in scratch.paths(name, value)]
            else:
                flags += [f"{flag}={text}" for text in texts(name, value, name in repeated)]

        def clean(message: str) -> str:
            return reword(message.replace(scratch.prefix, ""), arguments)

        output = Path(folder, "output")
        failure = _program.run([command, *flags, "--", *inputs], output, clean)
        if failure and "data" in arguments and not inputs and "stdin" in str(failure):
            raise UsageError(f"{command} needs `data`: a path, or a pandas, polars or Arrow table")
        if failure and not isinstance(failure, GateError):
            raise failure
        if shown and os.path.exists(given[figure]):
            show(given[figure])
        rows = scratch.result(output, form)
    if isinstance(failure, GateError):
        failure.rows = rows
        raise failure
    return rows


def texts(name: str, value: Any, repeated: bool) -> list[str]:
    """Spells a value for each time that its flag is given."""
    if isinstance(value, Mapping):
        return [f"{key}={text(name, values)}" for key, values in value.items()]
    if isinstance(value, list | tuple) and (repeated or all(isinstance(item, list | tuple) for item in value)):
        return [each for item in value for each in texts(name, item, False)]
    return [text(name, value)]


def text(name: str, value: Any) -> str:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, str | Real) or getattr(value, "shape", None) == ():
        return str(value)
    kind = type(value).__name__
    if not isinstance(value, Iterable) or kind in ("DataFrame", "Series", "set", "frozenset"):  # a set has no order
        raise UsageError(f"`{name}` takes no {kind}; give text, a number or a list of them, and a column by its name")
    return ",".join(text(name, item).replace(",", r"\,") for item in value)


class Scratch:
    """A folder that holds a call's tables and arrays, each under its argument's name, which messages then use."""

    def __init__(self, folder: str) -> None:
        self.prefix = Path(folder).as_posix() + "/"
        self.tables: dict[str, pa.Table] = {}

    def paths(self, name: str, value: Any) -> list[str]:
        """Returns the paths of a file, table or array, or of each in a list."""
        if value is None:
            return []
        if isinstance(value, str | os.PathLike):
            return [os.path.expanduser(value)]
        if isinstance(value, list | tuple | Iterator) and not hasattr(value, "__arrow_c_stream__"):
            return self._several(name, list(value))
        table = _tables.write(value, Path(self.prefix + name))
        if table is not None:
            self.tables[name] = table
        return [self.prefix + name]

    def _several(self, name: str, values: list[Any]) -> list[str]:
        if values and isinstance(values[0], Mapping | Real):
            raise UsageError(f"`{name}` is a list of rows or numbers; make a DataFrame or a numpy array of it")
        return [path for number, value in enumerate(values, 1) for path in self.paths(f"{name}{number}", value)]

    def result(self, output: Path, form: str) -> Any:
        printed = output.read_bytes()
        if not printed:
            return None
        if self.prefix.encode() in printed:  # in a note, or the column `file`
            printed = printed.replace(self.prefix.encode(), b"")
            output.write_bytes(printed)
        if form not in _tables.FRAMES:
            return printed.decode()
        return _tables.FRAMES[form](_tables.read(output, self.tables))
