"""What the functions take and return."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from typing import Any, Protocol, TypeAlias

import pandas as pd


class Table(Protocol):
    """A pandas or polars DataFrame, an Arrow table, or anything else that offers Arrow's stream."""

    @property
    def __arrow_c_stream__(self) -> Any: ...


class Array(Protocol):
    """A numpy array or a torch tensor."""

    @property
    def __dlpack__(self) -> Any: ...


Path: TypeAlias = str | PathLike[str]
File: TypeAlias = Path | Table | Array | Mapping[str, Any]
Files: TypeAlias = File | Sequence[File] | Iterator[File]

# A string is read as on the command line. The items of a list are taken as they are, commas and all.
Values: TypeAlias = str | float | Sequence[str | float]
# "arm=honest,sandbag", or {"arm": ["honest", "sandbag"]}.
Pairs: TypeAlias = str | Mapping[str, Values]

# A pandas DataFrame, unless `format` asks for something else.
Rows: TypeAlias = pd.DataFrame | Any
