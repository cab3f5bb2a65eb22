"""Tables and arrays on their way to the program, and its rows on their way back."""

import csv
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ._messages import UsageError

# The columns of every analysis.
ESTIMATES = dict.fromkeys(["statistic", "term", "verdict", "method", "code", "note"], pa.string()) | dict.fromkeys(
    ["at", "estimate", "se", "ci_low", "ci_high", "p", "p_adjusted", "n"], pa.float64()
)


def write(value: Any, file: Path) -> pa.Table | None:
    """Stores an array as .npy, or else a table as Arrow, which it returns."""
    if hasattr(value, "__dlpack__"):
        if hasattr(value, "detach"):  # a tensor, on any device; numpy has no bfloat16
            value = value.detach().cpu()
            value = value.float() if str(value.dtype) == "torch.bfloat16" else value
        with file.open("wb") as stream:
            np.save(stream, np.asarray(value))
        return None
    if isinstance(value, pd.DataFrame):
        table = _from_pandas(value)
    elif isinstance(value, Mapping):
        table = _from_pandas(pd.DataFrame(value))
    elif hasattr(value, "__arrow_c_stream__") and not hasattr(value, "to_frame"):  # which a Series has
        table = pa.table(value)
    else:
        raise UsageError(
            f"`{file.name}` takes no {type(value).__name__}; give a path, a pandas, polars or Arrow table, or an array"
        )
    with pa.ipc.new_stream(str(file), table.schema) as writer:
        writer.write_table(table, max_chunksize=1 << 16)  # the program reads batches in parallel
    return table


def _from_pandas(frame: pd.DataFrame) -> pa.Table:
    """Makes a column of each named level of the index, and text of a column that Arrow has no plain type for."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    names, columns = [], []
    for name, values in [*((name, frame.index.get_level_values(name)) for name in levels), *frame.items()]:
        column = None
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            column = pa.array(values, from_pandas=True)
        if column is None or isinstance(_value_type(column.type), pa.ExtensionType):  # such as pd.cut's intervals
            column = pa.array(values.astype(object).map(_utf8, na_action="ignore"), pa.string(), from_pandas=True)
        names.append(".".join(str(part) for part in name if part != "") if isinstance(name, tuple) else str(name))
        columns.append(column)
    return pa.table(columns, names=names)


def _utf8(value: Any) -> bytes:
    return str(value).encode(errors="backslashreplace")  # a reply that was cut short may end in half a character


def _value_type(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def read(file: Path, given: Mapping[str, pa.Table]) -> pa.Table:
    """Reads the program's CSV. A column that came from one of the given tables has the type that it had there."""
    with file.open(encoding="utf-8", newline="") as text:
        places = [str(place) for place in range(len(next(csv.reader(text))))]
    cells = pyarrow.csv.read_csv(
        file,
        pyarrow.csv.ReadOptions(column_names=places, block_size=1 << 26),  # a row must fit in a block
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(places, pa.string())),
    )
    names = [_unguarded(column[:1])[0].as_py() for column in cells.columns]

    sources: dict[str, pa.ChunkedArray] = {}
    for stem, table in reversed(list(given.items())):
        flat = table.flatten()
        for name, column in zip(flat.column_names, flat.columns, strict=True):
            # A joined column has a gap where a row has no partner.
            source = column if stem.startswith("data") else pa.nulls(1, column.type)
            sources |= dict.fromkeys([name, f"by.{name}", f"{stem}.{name}"], source)
    if ESTIMATES.keys() <= set(names):
        sources |= {name: pa.nulls(1, kind) for name, kind in ESTIMATES.items()}
    columns = [_typed(_unguarded(cells[place][1:]), sources.get(name)) for place, name in enumerate(names)]
    return pa.table(columns, names=names)


def _unguarded(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Takes off the ' that the program puts before a spreadsheet's formula, or before text that is so guarded."""
    if not pc.any(pc.starts_with(text, "'")).as_py():
        return text
    return pc.replace_substring_regex(text, r"^'('*[-=+@\t\r])", r"\1")


def _typed(text: pa.ChunkedArray, source: pa.ChunkedArray | None) -> pa.ChunkedArray:
    """Gives cells their source's type. Without one they are numbers only if that loses nothing, as it would of 007."""
    kind = None if source is None else _value_type(source.type)
    cells = pc.if_else(pc.equal(text, ""), None, text)
    if source is not None and kind in (pa.string(), pa.large_string(), pa.string_view()):
        return cells if source.null_count else text  # CSV has one way to write both "" and null

    def all_match(pattern: str) -> bool:
        return pc.all(pc.match_substring_regex(cells, f"^({pattern})$"), min_count=0).as_py()

    whole = r"-?(0|[1-9]\d*)"
    if all_match(whole):
        kinds = [kind, pa.int64()]
    elif all_match(whole + r"(\.\d+)?([eE][-+]?\d+)?|-?inf"):
        kinds = [kind, pa.float64()]
    elif all_match("true|false"):
        kinds = [pa.bool_()]
    else:
        kinds = [kind if kind is not None and pa.types.is_temporal(kind) else None]
    for kind in filter(lambda kind: kind is not None, kinds):
        with suppress(pa.ArrowException):
            values = cells.cast(kind)
            if source is not None or pc.count_distinct(values) == pc.count_distinct(cells):  # 3.1 is not 3.10
                return values
    return cells


def to_pandas(table: pa.Table) -> pd.DataFrame:
    """Keeps whole numbers whole beside a gap, where pandas would round long ids to floats."""
    frame = table.to_pandas()
    for place, column in enumerate(table.columns):
        if pa.types.is_integer(column.type) and column.null_count:
            nullable = pd.api.types.pandas_dtype(str(column.type).replace("uint", "UInt").replace("int", "Int"))
            frame.isetitem(place, nullable.__from_arrow__(column))
    return frame


def to_polars(table: pa.Table) -> Any:
    import polars

    return polars.from_arrow(table)


FRAMES = {"pandas": to_pandas, "polars": to_polars, "arrow": lambda table: table}
