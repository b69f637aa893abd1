"""Loading a user's file, and making sense of a probe's answer. This runs in the worker process."""

import ast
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
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import ProbeError, probe_from
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider
from probe_studio.scene.schema import STATES
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.parameters import Parameter
from probe_studio.tracing.tracer import Tracer

T = TypeVar("T")

MOST_STEPS = 1000
_FAR_OFF = 1e9  # Metres. No answer in a level within the limits is this large.
_OF_THE_TRACE = {"steps", "reason", "silent"}
_KNOWN_MODULES = {"probe_studio", "numpy", *sys.stdlib_module_names}


class Source(NamedTuple):
    kind: type["UserCode"]
    path: Path
    text: str
    load_number: int  # It makes loading the same text again run it again.
    load_within: float
    answer_within: float


@lru_cache(4)
def loaded_code(source: Source) -> "UserCode":
    with deadline(source.load_within):
        return source.kind(source)


class UserCode:
    """The one function of a user's file."""

    noun: str  # The function's usual name.
    arguments: tuple[str, ...]
    error = ProbeError
    parameters: tuple[Parameter, ...]

    def __init__(self, source: Source) -> None:
        """Runs the file. Raises ProbeError."""
        path = self._path = source.path
        self._answer_within = source.answer_within
        module = self._module = sys.modules[f"user_{self.noun}"] = types.ModuleType(f"user_{self.noun}")
        module.__file__ = str(path)
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        self._guarded(lambda: exec(compile(source.text, path, "exec", dont_inherit=True), vars(module)))
        self._function = self._the_function(module)
        self._defaults = {
            name: each.default for name, each in inspect.signature(self._function).parameters.items()
        }
        self._settings: dict[str, float] = {}
        self._taken: dict[str, float] = {}
        self.summary = (inspect.getdoc(self._function) or f"Your own {self.noun}").splitlines()[0].rstrip(".")

    def _answer(
        self,
        world: Tracer,
        arguments: tuple[object, ...],
        settings: Mapping[str, float],
        sensible: Callable[[object], T],
    ) -> T:
        if settings != self._settings:  # An audit gives the same ones at every pose.
            self._settings, self._taken = dict(settings), self._as_arguments(settings)
        taken = self._taken
        try:
            returned = self._guarded(lambda: self._function(*arguments, **taken))
        finally:
            count = len(world.steps) + world.unrecorded
            del world.steps[MOST_STEPS:]
        if count > MOST_STEPS:
            raise self.error(f"{self._path.name} took {count:,} steps; the limit is {MOST_STEPS:,}.")
        try:
            return sensible(returned)
        except ValueError as error:
            raise self.error(f"{self._path.name} returned {error}.") from None

    def _as_arguments(self, settings: Mapping[str, float]) -> dict[str, float]:
        return {
            name: int(value) if type(self._defaults[name]) is int and float(value).is_integer() else value
            for name, value in settings.items()
            if name in self._defaults
        }

    def _the_function(self, module: types.ModuleType) -> Callable[..., Any]:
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
            raise self.error(f"{where}: {type(error).__name__}: {cause}") from None


class ProbeCode(UserCode):
    noun, arguments = "probe", ("world", "capsule")

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.parameters = probe_from(self._function, "", "").parameters
        self.may_read_its_trace = any(map(_may_reach_the_trace, ast.walk(ast.parse(source.text))))

    def __call__(self, world: Tracer, capsule: Capsule, /, **settings: float) -> Ground:
        """Raises ProbeError, and leaves the steps that were taken until then."""
        with deadline(self._answer_within, capsule.position):
            return self._answer(world, (world, capsule), settings, _sensible)


def _may_reach_the_trace(node: ast.AST) -> bool:
    """Does it name the steps or the words, or bring in code that we have not seen?"""
    if isinstance(node, ast.Import):
        return any(each.name.partition(".")[0] not in _KNOWN_MODULES for each in node.names)
    if isinstance(node, ast.ImportFrom):
        return (node.module or "").partition(".")[0] not in _KNOWN_MODULES
    name = node.attr if isinstance(node, ast.Attribute) else getattr(node, "value", None)
    return isinstance(name, str) and name in _OF_THE_TRACE


def _sensible(returned: object) -> Ground:
    """The same answer in plain types. Raises ValueError with what was wrong with it."""
    if not isinstance(returned, Ground):
        raise ValueError(f'{shown(returned)}, but must return a Ground, such as Ground("air", "Why")')
    state, reason, distance, point, normal, collider = returned
    if not isinstance(state, str) or state not in STATES:
        raise ValueError(f"the state {shown(state)}, which is not one of {', '.join(STATES)}")
    if collider is not None and type(collider) is not Collider:
        raise ValueError(f"the collider {shown(collider)}, which is not a hit's collider")
    direction = _pair(normal, "normal")
    if direction and not direction.length:
        raise ValueError("the normal (0, 0), which has no direction")
    length = None if distance is None else _number(distance, "distance")
    return Ground(state, str(reason), length, _pair(point, "point"), direction and direction.unit(), collider)


def _number(value: object, name: str) -> float:
    # Naming float first spares nearly every number the slow check of an abstract class.
    if not isinstance(value, (float, Real)) or isinstance(value, bool) or not math.fabs(value) < _FAR_OFF:
        raise ValueError(f"{shown(value)} in its {name}, which is not a finite length")
    return float(value)


def _pair(value: Any, name: str) -> Vec2 | None:
    return None if value is None else checked_pair(value, name)


def checked_pair(value: Any, name: str) -> Vec2:
    try:
        x, y = value
    except (TypeError, ValueError):
        raise ValueError(f"the {name} {shown(value)}, which is not an (x, y) pair") from None
    return Vec2(_number(x, name), _number(y, name))


def shown(value: object) -> str:
    return " ".join(repr(value).split())[:60]
