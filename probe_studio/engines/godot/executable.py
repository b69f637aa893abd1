"""Finding the user's Godot 4, and starting it so that it writes nothing of theirs and ends with us."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO, NamedTuple

from probe_studio.common.errors import UserError
from probe_studio.common.files import describe_os_error
from probe_studio.common.process_group import ProcessGroup

_NAMES = "godot4", "godot", "godot-mono", "/Applications/Godot.app/Contents/MacOS/Godot"
# Linux, Windows and macOS each find user:// and the editor's settings by some of these.
_HOMES = "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "APPDATA", "LOCALAPPDATA", "HOME"
_VERSION_SECONDS = 20


class GameError(UserError):
    """The game cannot be run. That is never a finding, nor a clean report."""


class Godot(NamedTuple):
    path: Path
    version: tuple[int, ...]
    has_csharp: bool

    @property
    def title(self) -> str:
        return f"Godot {'.'.join(map(str, self.version))}"


def usual_godot() -> str | None:
    """The one that GODOT names, or the first on the PATH. Nothing is run."""
    return os.environ.get("GODOT") or next(filter(None, map(shutil.which, _NAMES)), None)


def godot_at(given: str | None) -> Godot:
    """With no path, it is the usual one. Raises GameError."""
    if not (name := given or usual_godot()):
        raise GameError("no Godot 4 was found: give its path, set GODOT to it, or put it on the PATH")
    path = Path(shutil.which(name) or name).expanduser().absolute()
    if path.suffix == ".app":
        path /= "Contents/MacOS/Godot"
    try:
        command = [str(path), "--headless", "--version"]
        said = subprocess.run(command, input=b"", capture_output=True, timeout=_VERSION_SECONDS).stdout
    except OSError as error:
        raise GameError(f"Godot cannot be started from {path}: {describe_os_error(error)}") from None
    except subprocess.TimeoutExpired:
        said = b""
    if not (found := re.search(rb"^(\d+(?:\.\d+)+)\.[a-z]\S*", said, re.MULTILINE)):
        raise GameError(f"{path} does not answer --version as Godot does")
    godot = Godot(path, tuple(map(int, found[1].split(b"."))), b".mono" in found[0])
    if godot.version[0] != 4:
        raise GameError(f"{path} is {godot.title}, but running a game needs Godot 4")
    return godot


def start_godot(
    godot: Godot, arguments: Sequence[object], home: Path, output: IO[bytes], group: ProcessGroup
) -> "subprocess.Popen[bytes]":
    """Its errors go to a file, since a pipe that nobody reads would hang a game that prints."""
    process = subprocess.Popen(
        [godot.path, "--headless", *map(str, arguments)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=output,
        bufsize=0,
        cwd=home,
        env=os.environ | dict.fromkeys(_HOMES, str(home)),
        process_group=None if sys.platform == "win32" else group.id,
    )
    group.add(process.pid)
    return process
