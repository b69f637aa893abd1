"""A user's own probe: a Python file, which runs in a worker process and is used like any other probe."""

import inspect
import io
import math
import pickle
from itertools import count
from pathlib import Path
from typing import Any

from probe_studio.common.errors import SceneError
from probe_studio.common.files import read_text
from probe_studio.common.worker import Worker, WorkerStopped
from probe_studio.physics.world import World
from probe_studio.plugins.user_code import Source, UserCode, loaded_code
from probe_studio.probes import near_far
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import Probe, ProbeError
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import CAST_RULES, Collider, Scene
from probe_studio.scene.units import Units
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.parameters import Parameter
from probe_studio.tracing.tracer import Tracer

ANSWER_WITHIN, LOAD_WITHIN = 2.0, 10.0  # Seconds.

_loads = count()
_kept: tuple[World, dict[int, int]]  # In the worker, this is the world and each collider's index by its id.

_TEMPLATE_HEAD = '''"""A probe of your own, begun as a copy of near-far. Saving this file reloads it.

`probe` is called with the world and the capsule. Each cast that it makes is drawn and listed, and each
argument with a number, True or False for its default can be changed in the Probe tab. One that is marked
`Length` is shown there in the scene's pixels, and arrives here in metres. probe_studio also has `Speed`,
`Acceleration`, `Angle`, `Count` and `Number`.
"""
'''


def template() -> str:
    source = inspect.getsource(near_far)
    return _TEMPLATE_HEAD + source[source.index("\nimport ") :]


class UserProbe:
    """`probe` is a new object after each load. Until the file loads, its every run fails with `problem`."""

    def __init__(self, path: Path) -> None:
        self.path, self.problem = path.absolute(), ""
        self._worker = Worker()
        # The worker has the world of these colliders, and this rule for casts.
        self._sent: tuple[tuple[Collider, ...], bool] | None = None
        self.probe = Probe(path.name, "Your own probe", _Proxy(self, None), is_users=True)

    def load(self) -> None:
        source, described = None, (self.probe.summary, self.probe.parameters)
        try:
            source = Source(self.path, read_text(self.path, []), next(_loads), LOAD_WITHIN, ANSWER_WITHIN)
            self.problem = ""
            described = self._call(_describe, _Proxy(self, source))
        except SceneError as error:
            self.problem = f"{self.path}: {error}"
        except ProbeError as error:
            self.problem = str(error)
        self.probe = Probe(self.path.name, described[0], _Proxy(self, source), described[1], is_users=True)

    def close(self) -> None:
        self.problem = self.problem or f"{self.path.name} is no longer loaded."
        self._worker.close()
        self._sent = None

    def run(self, proxy: "_Proxy", world: Tracer, capsule: Capsule, settings: dict[str, float]) -> Ground:
        if self.problem:
            raise ProbeError(self.problem)
        colliders = world.geometry.colliders
        if self._sent is None or colliders is not self._sent[0] or world.hits_inside != self._sent[1]:
            self._call(_keep_world, Scene(colliders, casts=CAST_RULES[world.hits_inside]))
            self._sent = colliders, world.hits_inside
        reply = self._call(_answer, proxy, world.units, capsule, settings)
        ground, world.steps, world.hits = _Unpickler(reply, colliders).load()
        if isinstance(ground, ProbeError):
            raise ground
        return ground  # type: ignore[no-any-return]

    def _call(self, *request: Any) -> Any:
        try:
            return self._worker.call(*request)
        except WorkerStopped as stop:
            self.problem, self._sent = str(stopped_probe(self.path.name, stop)), None
            raise ProbeError(self.problem) from None


def stopped_probe(name: str, stop: WorkerStopped) -> ProbeError:
    what = (
        f"did not return within {stop.seconds:g} s, and was stopped"
        if stop.timed_out
        else "ended the process that it ran in"
    )
    return ProbeError(f"{name} {what}.", None if math.isnan(stop.mark[0]) else Vec2(*stop.mark))


class _Proxy:
    """Here it stands in for the user's function. Sent to any worker, it becomes that function itself."""

    def __init__(self, owner: UserProbe, source: Source | None) -> None:
        self._owner, self._source = owner, source

    def __call__(self, world: Tracer, capsule: Capsule, /, **settings: float) -> Ground:
        return self._owner.run(self, world, capsule, settings)

    def __reduce__(self) -> tuple[object, ...]:
        if self._source is None:
            raise ProbeError(self._owner.problem)
        return loaded_code, (self._source,)


def _describe(code: UserCode) -> tuple[str, tuple[Parameter, ...]]:
    return code.summary, code.parameters


def _keep_world(scene: Scene) -> None:
    global _kept
    _kept = World(scene), {id(each): index for index, each in enumerate(scene.colliders)}


def _answer(code: UserCode, units: Units, capsule: Capsule, settings: dict[str, float]) -> bytes:
    """Both processes have the colliders, so each is pickled as its index, and keeps its identity."""
    (world, indices), buffer = _kept, io.BytesIO()
    tracer = Tracer(world, units)
    try:
        ground: Ground | ProbeError = code(tracer, capsule, **settings)
    except ProbeError as error:
        ground = error
    _Pickler(buffer, indices).dump((ground, tracer.steps, tracer.hits))
    return buffer.getvalue()


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, indices: dict[int, int]) -> None:
        super().__init__(file)
        self._indices = indices

    def persistent_id(self, value: object) -> int | None:
        return self._indices.get(id(value))


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, colliders: tuple[Collider, ...]) -> None:
        super().__init__(io.BytesIO(data))
        self._colliders = colliders

    def persistent_load(self, index: int) -> Collider:
        return self._colliders[index]
