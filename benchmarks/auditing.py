"""Standing audits: of each level, and of crowded ones."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from benchmarks.levels import hills, pile, tower
from benchmarks.timing import Figure, best_of, seconds
from probe_studio import Scene, World
from probe_studio.audit.certainty import standing_audit
from probe_studio.audit.in_worker import audit_in
from probe_studio.audit.result import DEFAULT_STEP, Audit
from probe_studio.common.worker import Worker
from probe_studio.plugins.user_probe import UserProbe, template
from probe_studio.probes.catalogue import PROBES
from probe_studio.scene.ground_check import GroundCheck

_AUDITED = 250.0  # Metres of a level.
_ONE_RAY = GroundCheck("ray", y=0.5, distance=0.6)  # It misses at every ledge.
# Each has a level, the smaller count, the probe and the step. At 1 cm the taller tower has 1.5 million poses.
_CROWDS: dict[str, tuple[Callable[[int], Scene], int, str, float]] = {
    "piled boxes": (pile, 100, "near-far", DEFAULT_STEP),
    "platforms in a tower": (tower, 200, "near-far", 0.1),
    "such platforms with a game's ground check": (tower, 200, "ground-check", 0.1),
}


def measure(scene: Scene) -> Iterator[Figure]:
    _load_what_audits_need()
    near = [
        each.with_points(each.points[each.points[:, 0] <= _AUDITED])
        for each in scene.colliders
        if each.points[:, 0].min() < _AUDITED
    ]
    part = replace(scene, colliders=near)
    yield Figure(f"An audit of {_AUDITED:g} m with `near-far`", "s", seconds(_audit_of(part, "near-far")))
    yield Figure("The same with `ray`, which is wrong on every slope", "s", seconds(_audit_of(part, "ray")))
    yield Figure("The same with a game's ground check", "s", seconds(_audit_of(part, "ground-check")))
    yield Figure("The same with a user's copy of `near-far`", "s", _with_a_users_probe(part))


def measure_crowds() -> Iterator[Figure]:
    _load_what_audits_need()
    for title, (level, count, probe, step) in _CROWDS.items():
        few, many = (_audit_of(level(each), probe, step) for each in (count, 10 * count))
        ratio = seconds(many) / best_of(3, few)
        yield Figure(f"An audit of {10 * count:,} {title}, in audits of {count:,}", "", ratio)


def _load_what_audits_need() -> None:
    for name in PROBES:
        _audit_of(hills(4), name)()


def _audit_of(scene: Scene, probe: str, step: float = DEFAULT_STEP) -> Callable[[], Audit]:
    """Each audit has a new world, since what the body can get to is remembered for the last one."""
    scene = replace(scene, ground_check=_ONE_RAY)
    return lambda: standing_audit(scene, World(scene), PROBES[probe], step, lambda _: None)


def _with_a_users_probe(scene: Scene) -> float:
    with tempfile.TemporaryDirectory() as folder, closing(Worker()) as worker:
        (path := Path(folder, "mine.py")).write_text(template(), encoding="utf-8")
        with closing(UserProbe(path)) as mine:
            mine.load()
            audit_in(worker, hills(4), mine.probe, DEFAULT_STEP, lambda _: None)  # It starts the worker.
            began = worker.call(time.process_time)
            audit_in(worker, scene, mine.probe, DEFAULT_STEP, lambda _: None)
            return worker.call(time.process_time) - began
