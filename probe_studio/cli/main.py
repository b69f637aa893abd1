"""The command line: it parses, dispatches, and turns bad input into one line and exit code 2."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from importlib import import_module
from typing import Any, TextIO, cast

from probe_studio.cli.arguments import parse
from probe_studio.common.errors import UserError


class _Output:
    """A stream whose reader may leave, as `head` does. The command goes on, and gives its own exit code."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._unless_broken(lambda: self._stream.write(text))
        return len(text)

    def flush(self) -> None:
        self._unless_broken(self._stream.flush)

    def _unless_broken(self, act: Callable[[], object]) -> None:
        try:
            act()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())


def main(arguments: Sequence[str] | None = None) -> int:
    with ExitStack() as stack:
        for stream, redirect in ((sys.stdout, redirect_stdout), (sys.stderr, redirect_stderr)):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")  # A terminal may lack ° or a name's script.
                stack.callback(stack.enter_context(redirect(cast(TextIO, _Output(stream)))).flush)
        try:
            options = parse(sys.argv[1:] if arguments is None else arguments)
            options.on_exit = stack.callback
            # Each command loads only what it needs: most need no Qt, and --help no numba.
            code: int = import_module(f"probe_studio.cli.{options.command}").run(options)
        except UserError as error:
            print("probe-studio:", *str(error).splitlines(), file=sys.stderr)
            return 2
        except KeyboardInterrupt:
            return 130
    return code
