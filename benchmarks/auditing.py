"""Standing audits: of each level, of crowded ones, and with the probes that cost most."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.levels import hills, pile, tower
from benchmarks.timing import best_of, seconds
from probe_studio import Scene, World
from probe_studio.audit.in_a_worker import audit_in
from probe_studio.audit.standing import DEFAULT_STEP, Audit, audit
from probe_studio.common.worker import Worker
from probe_studio.plugins.user_probe import UserProbe, template
from probe_studio.probes.catalogue import PROBES

_AUDITED = 1000.0  # Metres of a level.
_WORTH_REPEATING = 5.0  # Seconds. A slower audit is run once, and with no other probe.
_KILOMETRE = 2000  # Segments of hills.
# Each has a level, the smaller count and the step. At 1 cm the taller tower has 1.5 million poses.
_CROWDS: dict[str, tuple[Callable[[int], Scene], int, float]] = {
    "Piled boxes": (pile, 100, DEFAULT_STEP),
    "Platforms in a tower, every 10 cm": (tower, 200, 0.1),
}


def measure(scene: Scene) -> dict[str, float]:
    _load_what_audits_need()
    part = replace(scene, colliders=[each for each in scene.colliders if each.points[:, 0].min() < _AUDITED])
    results, near_far = [], _audit_of(part, "near-far")
    figures = {"audit": seconds(lambda: results.append(near_far()))}
    if figures["audit"] < _WORTH_REPEATING:
        figures["audit"] = min(figures["audit"], best_of(2, near_far))
        figures |= {f"{name} audit": seconds(_audit_of(part, name)) for name in ("scc", "ray")}
    figures["positions"], figures["findings"] = results[0].positions, len(results[0].findings)
    return figures | {"audited position": figures["audit"] / results[0].positions}


def crowds() -> Iterator[tuple[str, float, float]]:
    """A title, and the seconds for a level and for one of ten times as many colliders."""
    _load_what_audits_need()
    for title, (level, count, step) in _CROWDS.items():
        for name in ("near-far", "ray"):
            few, many = (_audit_of(level(each), name, step) for each in (count, 10 * count))
            yield f"{title}, {count:,} and {10 * count:,}, with `{name}`", best_of(3, few), seconds(many)


def a_kilometre() -> Iterator[tuple[str, float]]:
    _load_what_audits_need()
    scene = hills(_KILOMETRE)
    yield "`ray`, which is wrong on every slope", seconds(_audit_of(scene, "ray"))
    yield "A user's copy of `near-far`, in a worker", _with_a_users_probe(scene)
    box = scene.capsule.reshaped("box", 0.8, 1.2).at(scene.capsule.position + (0.0, 1.0))
    for name in PROBES:
        yield f"A box, with `{name}`", seconds(_audit_of(replace(scene, capsule=box), name))


def _load_what_audits_need() -> None:
    for name in PROBES:
        _audit_of(hills(4), name)()


def _audit_of(scene: Scene, probe: str, step: float = DEFAULT_STEP) -> Callable[[], Audit]:
    return partial(audit, scene, World(scene), PROBES[probe], step)


def _with_a_users_probe(scene: Scene) -> float:
    with tempfile.TemporaryDirectory() as folder, closing(Worker()) as worker:
        (path := Path(folder, "mine.py")).write_text(template(), encoding="utf-8")
        with closing(UserProbe(path)) as mine:
            mine.load()
            audit_in(worker, hills(4), mine.probe, DEFAULT_STEP, lambda _: None)  # It starts the worker.
            return seconds(lambda: audit_in(worker, scene, mine.probe, DEFAULT_STEP, lambda _: None))
