"""Loading a user's file and calling its function. This runs in a worker process."""

import inspect
import math
import os
import sys
import traceback
import types
from collections.abc import Callable, Mapping
from functools import lru_cache
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from probe_studio.common.worker import deadline
from probe_studio.probes.probe import ProbeError
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.parameters import Parameter
from probe_studio.tracing.tracer import Tracer

T = TypeVar("T")

MOST_STEPS = 1000
_TOO_LARGE = 1e9  # Metres. No answer in a level within the limits comes near this.


class UserSource(NamedTuple):
    kind: type["UserCode"]
    path: Path
    text: str
    load_number: int  # A new number makes the same text run again.
    load_within: float
    answer_within: float


@lru_cache(4)
def loaded_code(source: UserSource) -> "UserCode":
    with deadline(source.load_within):
        return source.kind(source)


class UserCode:
    """The one function of a user's file."""

    noun: str  # The function's usual name.
    arguments: tuple[str, ...]
    error = ProbeError
    parameters: tuple[Parameter, ...]

    def __init__(self, source: UserSource) -> None:
        """Runs the file. Raises ProbeError."""
        path = self._path = source.path
        self._answer_within = source.answer_within
        module = self._module = sys.modules[f"user_{self.noun}"] = types.ModuleType(f"user_{self.noun}")
        module.__file__ = str(path)
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        self._guarded(lambda: exec(compile(source.text, path, "exec", dont_inherit=True), vars(module)))
        self._function = self._find_function(module)
        self._defaults = {
            name: each.default for name, each in inspect.signature(self._function).parameters.items()
        }
        self._settings: dict[str, float] = {}
        self._keywords: dict[str, float] = {}
        self.summary = (inspect.getdoc(self._function) or f"Your own {self.noun}").splitlines()[0].rstrip(".")

    def _call(
        self,
        world: Tracer,
        arguments: tuple[object, ...],
        settings: Mapping[str, float],
        checked: Callable[[object], T],
    ) -> T:
        if settings != self._settings:  # An audit gives the same ones at every pose.
            self._settings, self._keywords = dict(settings), self._as_arguments(settings)
        try:
            returned = self._guarded(lambda: self._function(*arguments, **self._keywords))
        finally:
            count = len(world.steps) + world.unrecorded
            del world.steps[MOST_STEPS:]
        if count > MOST_STEPS:
            raise self.error(f"{self._path.name} took {count:,} steps; the limit is {MOST_STEPS:,}.")
        try:
            return checked(returned)
        except ValueError as error:
            raise self.error(f"{self._path.name} returned {error}.") from None

    def _as_arguments(self, settings: Mapping[str, float]) -> dict[str, float]:
        return {
            name: int(value) if type(self._defaults[name]) is int and float(value).is_integer() else value
            for name, value in settings.items()
            if name in self._defaults
        }

    def _find_function(self, module: types.ModuleType) -> Callable[..., Any]:
        own = {
            name: value
            for name, value in vars(module).items()
            if inspect.isfunction(value) and value.__module__ == module.__name__ and not name.startswith("_")
        }
        function = vars(module).get(self.noun) or (next(iter(own.values())) if len(own) == 1 else None)
        arguments = ", ".join(self.arguments)
        if not inspect.isfunction(function):
            raise self.error(f"{self._path.name} needs a function called {self.noun}({arguments}).")
        try:
            inspect.signature(function).bind(*self.arguments)
        except TypeError as error:
            needed = f"must take ({arguments}), and have a default for any other argument"
            raise self.error(f"{self._path.name}: {function.__name__} {needed}: {error}.") from None
        return function

    def _guarded(self, run: Callable[[], Any]) -> Any:
        try:
            return run()
        except ProbeError:  # A controller's probe has failed, and has said where.
            raise
        except BaseException as error:  # Even sys.exit() is only the file's own mistake.
            places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
            if isinstance(error, SyntaxError):
                places.append((error.filename or "", error.lineno))
            theirs = [place for place in places if Path(place[0]).parent == self._path.parent]
            where = f"{os.path.basename(theirs[-1][0])}, line {theirs[-1][1]}" if theirs else self._path.name
            cause = error.msg if isinstance(error, SyntaxError) else error
            failure = self.error(f"{where}: {type(error).__name__}: {cause}")
            failure.line = next((line or 0 for name, line in places[::-1] if name == str(self._path)), 0)
            raise failure from None


def checked_number(value: object, name: str) -> float:
    # Naming float first spares nearly every number the slow check of an abstract class.
    if not isinstance(value, (float, Real)) or isinstance(value, bool) or not math.fabs(value) < _TOO_LARGE:
        raise ValueError(f"{short_repr(value)} in its {name}, which is not a finite length")
    return float(value)


def checked_pair(value: Any, name: str) -> Vec2:
    try:
        x, y = value
    except (TypeError, ValueError):
        raise ValueError(f"the {name} {short_repr(value)}, which is not an (x, y) pair") from None
    return Vec2(checked_number(x, name), checked_number(y, name))


def short_repr(value: object) -> str:
    return " ".join(repr(value).split())[:60]
