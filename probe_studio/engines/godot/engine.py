"""A running Godot with our driver in it, and the pool of those that are idle."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, TypeVar

from probe_studio.common import bundled
from probe_studio.common.files import one_line
from probe_studio.common.process_group import ProcessGroup
from probe_studio.engines.godot.executable import GameError, Godot, start_godot
from probe_studio.engines.godot.project_copy import ProjectCopy

T = TypeVar("T")
R = TypeVar("R")
Json = dict[str, Any]

LONGEST_SILENCE = 10.0  # Seconds. The driver gives a sign of life twice a second while frames pass.
_LONGEST_LOAD = 60.0  # Seconds. Starting Godot and loading a scene take long on a busy machine.
_LOADING = b"\t\n"  # The driver's sign that it begins to load one.
_SHORTEST_POLL, _LONGEST_POLL = 1e-4, 2e-3  # Seconds.
_MOST_ENGINES = 8  # Each takes up to 400 MB.
_ERROR = re.compile(r"^(?:USER )?SCRIPT ERROR: (.*)((?:\n\s+.*)*)", re.M)
_PLACE = re.compile(r"\((res://[^\n]*):(\d+)\)")


_processes = weakref.WeakSet["subprocess.Popen[bytes]"]()


class ScriptError(NamedTuple):
    message: str
    places: tuple[tuple[str, int], ...]  # Files and lines, from where it happened to the outermost caller.

    @property
    def text(self) -> str:
        where = [f"{file.removeprefix('res://')}, line {line}: " for file, line in self.places[:1]]
        return "".join(where) + one_line(self.message).rstrip(".")


class GameQuit(GameError):
    """The game ended its own process."""


class Engine:
    """One thread at a time may ask. The process ends with ours, however that ends."""

    def __init__(self, godot: Godot, copy: ProjectCopy) -> None:
        self.key, self._has_spoken = (godot, copy), False
        with ExitStack() as stack:
            folder = Path(tempfile.mkdtemp(dir=copy.runs_folder))
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            self._requests, output = (
                stack.enter_context((folder / each).open("ab", 0)) for each in ("requests", "errors")
            )
            (folder / "replies").touch()
            self._replies, self._errors = (
                stack.enter_context((folder / each).open("rb")) for each in ("replies", "errors")
            )
            stack.callback((group := ProcessGroup()).close)
            driver = bundled.RESOURCES / "godot" / "driver.gd"
            arguments = "--path", copy.folder, "--script", driver, "--fixed-fps", copy.tick_rate, "--", folder
            self._process = start_godot(godot, arguments, folder, output, group)
            stack.callback(_end, self._process)
            self.close = weakref.finalize(self, stack.pop_all().close)
        _processes.add(self._process)

    def ask(self, request: Json) -> tuple[Json, list[ScriptError]]:
        """The reply, and the errors of the game's scripts since the last. Raises GameError, and then ends."""
        assert self._process.stdin
        try:
            self._requests.write(json.dumps(request).encode() + b"\n")
            with suppress(OSError):  # A process that has gone is noticed below.
                self._process.stdin.write(b"next\n")
            if (reply := json.loads(self._reply())).get("has_quit"):
                raise self._why_it_ended(0)
            return reply, self._script_errors()
        except BaseException:
            self.close()
            raise

    def _reply(self) -> bytes:
        line, heard, allowed = b"", time.monotonic(), LONGEST_SILENCE if self._has_spoken else _LONGEST_LOAD
        while True:
            has_ended = self._process.poll() is not None
            if more := self._replies.readline():
                line, heard = (line + more).lstrip(), time.monotonic()
                self._has_spoken, allowed = True, _LONGEST_LOAD if more == _LOADING else LONGEST_SILENCE
                if line.endswith(b"\n"):
                    return line
            elif has_ended:
                raise self._why_it_ended(self._process.returncode)
            elif (silence := time.monotonic() - heard) > allowed:
                errors = "".join(
                    f" Its last error was in {each.text}." for each in self._script_errors()[-1:]
                )
                raise GameError(
                    f"the game hung: no frame ended in {allowed:g} s.{errors} "
                    "Look for a loop that never ends, in the player's script or in a _ready"
                )
            else:
                time.sleep(min(_SHORTEST_POLL + silence / 10, _LONGEST_POLL))

    def _why_it_ended(self, code: int) -> GameError:
        errors = "".join(f", after an error in {each.text}" for each in self._script_errors()[:1])
        if code:
            return GameError(f"Godot stopped with exit code {code}{errors}")
        return GameQuit(f"the game quit by itself{errors}")

    def _script_errors(self) -> list[ScriptError]:
        text = self._errors.read().decode(errors="replace").replace("\r", "")
        found = (
            ScriptError(message, tuple((file, int(line)) for file, line in _PLACE.findall(rest)))
            for message, rest in _ERROR.findall(text)
        )
        return list(dict.fromkeys(found))


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.communicate()


_idle: list[Engine] = []
_idle_lock = Lock()


def take(godot: Godot, copy: ProjectCopy) -> Engine:
    """An idle engine, or else a new one. Those of another game, or of its earlier files, are ended."""
    with _idle_lock:
        if any(each.key != (godot, copy) for each in _idle):
            _close_idle()
        if _idle:
            return _idle.pop()
    return Engine(godot, copy)


def release(engine: Engine) -> None:
    if engine.close.alive:
        with _idle_lock:
            _idle.append(engine)


def close_engines() -> None:
    with _idle_lock:
        _close_idle()


def _close_idle() -> None:
    while _idle:
        _idle.pop().close()


def on_every_core(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Yields the results in order. Each thread only waits for an engine."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    pool = ThreadPoolExecutor(min(cores, _MOST_ENGINES))
    try:
        yield from pool.map(work, items)
    except KeyboardInterrupt:
        for process in list(_processes):  # A thread would wait on for a game that hangs.
            process.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
