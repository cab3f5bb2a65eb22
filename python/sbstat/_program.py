"""Finding the program, running it, and passing on what it says."""

import os
import re
import subprocess
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from ._messages import BY_EXIT_CODE, Error, Note

PREFIX = "sbstat: "  # of each of the program's messages
NOTE = re.compile(PREFIX + r"(?:note: |(?=--\S+ is ignored: ))(.*)")
CALLER = 5  # the frames from a warning up to the user's line


@cache
def installed() -> str:
    """Returns the program that pip installed with this package, which need not be on the PATH."""
    with suppress(metadata.PackageNotFoundError):
        for file in metadata.files("sbstat") or []:
            if file.name in ("sbstat", "sbstat.exe"):
                return os.path.normpath(str(file.locate()))
    raise Error("the program sbstat was not found; install the package with pip, or set SBSTAT_PROGRAM to its path")


def run(words: list[str], output: Path, clean: Callable[[str], str]) -> Error | None:
    """Runs the program with its output in a file, and returns its failure. clean rewords its messages."""
    command = [os.environ.get("SBSTAT_PROGRAM") or installed(), *words]
    with output.open("wb") as stdout:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
        )
    with process:
        try:
            last = relay(process, clean)
            code = process.wait()
        except BaseException:  # Ctrl-C, or a warning that the user has made an error
            stop(process)
            raise
    if code == 0:
        return None
    if code in BY_EXIT_CODE and last.startswith(PREFIX):
        return BY_EXIT_CODE[code](clean(last.removeprefix(PREFIX).rstrip()))
    how = f"was ended by signal {-code}, perhaps for want of memory" if code < 0 else f"ended with status {code}"
    return Error(f"sbstat {how}\n{last}".rstrip())


def relay(process: "subprocess.Popen[str]", clean: Callable[[str], str]) -> str:
    """Warns of notes, and shows progress as it comes. Returns the last message, which is a failure's reason."""
    last = unshown = ""
    for line in process.stderr or []:
        if note := NOTE.match(line):
            warnings.warn(Note(clean(note[1])), stacklevel=CALLER)
            continue
        if line.startswith(PREFIX):
            print(clean(unshown), end="", file=sys.stderr)
            last = unshown = ""
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2)  # if the program now fails, the exception will say this
        last, unshown = last + line, unshown + line
        if not process.returncode:
            print(clean(unshown), end="", file=sys.stderr, flush=True)
            unshown = ""
    return last


def stop(process: "subprocess.Popen[str]") -> None:
    """Lets the program stop its companion and keep finished work. A second Ctrl-C does not wait for that."""
    try:
        process.terminate()
        process.communicate()
    finally:
        process.kill()
