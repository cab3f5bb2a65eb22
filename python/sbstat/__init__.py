"""Does a direction inside a language model detect something, cause a behaviour or predict it?

Each command of the program sbstat is a function here. It takes a path or a DataFrame, and returns a DataFrame:

    rows = sbstat.paired(frame, outcome="correct", arm="arm=honest,sandbag", item="item", by="task")

The program does all the statistics. docs/python.md in sbstat's manual describes the package.
"""

from . import _commands
from ._commands import *  # noqa: F403
from ._commands import __version__ as __version__
from ._messages import DataError, Error, GateError, Note, UsageError
from ._show import show

__all__ = ["DataError", "Error", "GateError", "Note", "UsageError", "show"]
__all__ += _commands.__all__
