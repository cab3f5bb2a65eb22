"""The command line. PyTorch is imported only once the arguments are known to be right."""

import argparse
import json
import os
import signal
import sys
import threading
import time
import warnings
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from . import __version__
from .errors import CaptureError, brief, out_of_memory
from .settings import SHORTCUTS, Settings

if TYPE_CHECKING:
    from .session import Session

GREETING = f"sbcapture {__version__}"  # what serve prints first: sbstat requires its own version
READY = "sbcapture is ready"  # what serve prints before each command, and sbstat waits for
FIRST_COMMAND_SECONDS = 60
ECHO_SECONDS = 3


def main(argv: list[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if argv is None:  # the process is ours
        _ignore_echoed_interrupts()
    try:
        _quieten(bool(arguments.quiet))
        from .session import Session

        arguments.act(Session(_settings(arguments)), arguments)
    except (RuntimeError, MemoryError) as error:
        if not out_of_memory(error):
            raise
        print(f"sbcapture: out of memory ({brief(error)}); finished units are kept, so free some", file=sys.stderr)
        return 1
    except (CaptureError, OSError) as error:
        print("sbcapture:", *str(error).splitlines(), file=sys.stderr)
        return getattr(error, "exit_code", 1)
    except ModuleNotFoundError as error:
        print(
            f'sbcapture: {error.name} is not installed; run pip install ".[capture]" in a clone of sbstat, '
            "or add [capture] to the wheel or URL that you installed",
            file=sys.stderr,
        )
        return 1
    except KeyboardInterrupt:
        print("sbcapture: stopped; finished units are kept, and the same command goes on from there", file=sys.stderr)
        return 130
    return 0


def _ignore_echoed_interrupts() -> None:
    """One Ctrl-C arrives twice, from the terminal and from the launcher. The second must not cut the tidying short."""
    quiet_until = time.monotonic()

    def interrupt(_number: int, _frame: object) -> None:
        nonlocal quiet_until
        if time.monotonic() >= quiet_until:
            quiet_until = time.monotonic() + ECHO_SECONDS
            raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a background job ignores them all
        signal.signal(signal.SIGINT, interrupt)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="sbcapture", description="Run a language model for sbstat.")
    parser.add_argument("--version", action="version", version=GREETING)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, act, summary in [
        ("run", _run, "capture activations, answers, divergence or replies into JOB/out"),
        ("train", _train, "fit a LoRA adapter into JOB/out"),
    ]:
        command = commands.add_parser(name, help=summary, description=summary)
        command.add_argument("jobs", nargs="+", type=Path, metavar="JOB", help="a folder that holds a job.json")
        command.set_defaults(act=act)
        _add_settings(command)
    describe = commands.add_parser("describe", help="print a model's layers, width, revision and chat template")
    describe.add_argument("model", metavar="MODEL", help="a folder, or a name on the Hugging Face hub")
    describe.add_argument("--revision", help="a branch, tag or commit on the hub")
    describe.add_argument("--adapter", help="a LoRA adapter, whose revision and chat template are then given too")
    describe.add_argument("--adapter-revision", help="a branch, tag or commit of the adapter on the hub")
    describe.add_argument("--json", action="store_true", help="print one line of JSON")
    describe.set_defaults(act=_describe)
    _add_settings(describe)  # ignored but for --trust-remote-code, so that one launcher serves every command
    summary = 'keep the model loaded, and take commands such as ["run", "JOB"], one a line'
    serve = commands.add_parser("serve", help=summary, description=summary)
    serve.set_defaults(act=_serve)
    _add_settings(serve)
    _add_settings(parser, top=True)
    return parser


def _add_settings(parser: argparse.ArgumentParser, top: bool = False) -> None:
    """Settings may stand before the command too, where a launcher puts them."""
    group = parser.add_argument_group("settings", argument_default=None if top else argparse.SUPPRESS)
    group.add_argument("--device", choices=["cpu", "cuda"], help="default: cuda if there is one")
    group.add_argument("--device-map", choices=["auto", "balanced", "sequential"], help="spread the model over GPUs")
    group.add_argument("--batch-tokens", type=_positive, metavar="N", help="tokens in a batch, if memory is short")
    group.add_argument("--shortcuts", type=_shortcuts, metavar="LIST", help=f"none, or some of {','.join(SHORTCUTS)}")
    group.add_argument("--trust-remote-code", action="store_true", help="run code that comes with the model")
    group.add_argument("--allow-pickle", action="store_true", help="load weights that are not safetensors")
    group.add_argument("--quiet", action="store_true", help="print only notes and errors")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _shortcuts(text: str) -> frozenset[str]:
    names = frozenset(text.split(",")) - {"none"}
    if unknown := names - set(SHORTCUTS):
        raise argparse.ArgumentTypeError(f"no shortcut {min(unknown)!r}; give none, or some of {','.join(SHORTCUTS)}")
    return names


def _settings(arguments: argparse.Namespace) -> Settings:
    given = {name: getattr(arguments, name) for name in Settings.__dataclass_fields__}
    return Settings(**{name: value for name, value in given.items() if value is not None})


def _quieten(quiet: bool) -> None:
    """Silence the libraries' advice, unless TRANSFORMERS_VERBOSITY asks for it."""
    if "TRANSFORMERS_VERBOSITY" in os.environ:
        return
    import huggingface_hub.utils
    from transformers.utils import logging

    logging.set_verbosity(logging.CRITICAL)
    if quiet or not sys.stderr.isatty():
        logging.disable_progress_bar()
    huggingface_hub.utils.logging.set_verbosity_error()
    warnings.filterwarnings("ignore", module="peft|transformers")


def _run(session: "Session", arguments: argparse.Namespace) -> None:
    from .run import run

    run(session, arguments.jobs)


def _train(session: "Session", arguments: argparse.Namespace) -> None:
    from .train import train

    train(session, arguments.jobs)


def _describe(session: "Session", arguments: argparse.Namespace) -> None:
    from .hub import locate
    from .source import open_source

    if session.workers.rank > 0:
        return
    location = locate(arguments.model, arguments.revision, Path())
    adapter = locate(arguments.adapter, arguments.adapter_revision, Path(), "adapter") if arguments.adapter else None
    trusting = session.settings.trust_remote_code
    facts = open_source(location, adapter, trusting).describe(trusting)
    if arguments.json:
        print(json.dumps(facts))
        return
    for name, value in facts.items():
        shown = ("yes" if value else "no") if isinstance(value, bool) else value or "none"
        print(f"{name.replace('_', ' '):<18}{shown}")


def _serve(session: "Session", _arguments: argparse.Namespace) -> None:
    """Do one command after another, until the input ends or one fails. The first worker reads them for all."""
    workers = session.workers
    # A launcher that holds output back would leave each side waiting for the other.
    impatience = threading.Timer(FIRST_COMMAND_SECONDS, os._exit, [1])
    impatience.daemon = True
    if workers.rank == 0 and not sys.stdin.isatty():
        impatience.start()
    if workers.rank == 0:
        print(GREETING, flush=True)
    while True:
        if workers.rank == 0:
            print(READY, flush=True)
        line = workers.broadcast(sys.stdin.buffer.readline().decode() if workers.rank == 0 else "")
        impatience.cancel()
        if not line:
            return
        if words := _words(line):
            arguments = _parser().parse_args(words)
            arguments.act(session, arguments)


def _words(line: str) -> list[str]:
    with suppress(ValueError):
        words = json.loads(line)
        if isinstance(words, list) and all(isinstance(word, str) for word in words):
            return words
    raise CaptureError(f'serve takes each command as a JSON list, such as ["run", "JOB"], not {line.strip()[:60]}')
