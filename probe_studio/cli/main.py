"""The command line: it parses, dispatches, and turns bad input into one line and exit code 2."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from probe_studio.cli.arguments import parse
from probe_studio.common.errors import UserError


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A terminal may lack ° or a name's script.
    try:
        options = parse(sys.argv[1:] if arguments is None else arguments)
        # Each command loads only what it needs: most need no Qt, and --help no numba.
        code: int = import_module(f"probe_studio.cli.{options.command}").run(options)
        sys.stdout.flush()
    except UserError as error:
        print("probe-studio:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    return code
