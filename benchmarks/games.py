"""The tests' small games in the real Godot: the driver's rate, and the time to findings and to fixes."""

import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import Figure
from probe_studio.audit.fixes.search import advice_for
from probe_studio.audit.walking.walk import walk
from probe_studio.controllers.step import Setup
from probe_studio.engines.godot.engine import close_engines
from probe_studio.runs.runner import run_scripts
from probe_studio.runs.scripts import Script
from probe_studio.scene.player import Held
from tests.support.games import copied_game, game_setup
from tests.support.installed import GODOT, run_godot

_FAULTY = {"crest": "level", "ray-feet": "level", "plank-bridge": "level", "sprint": "level", "tuck": "main"}
_STEPPED = "ray-feet", "sprint", "sure-foot"  # The bare engine needs no import or prelude for these.
_TURN, _FRAMES = 60, 30_000


def _engines_seconds() -> float:
    """Their CPU time so far. A process counts only once it has ended."""
    close_engines()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _all_seconds() -> float:
    return _engines_seconds() + time.process_time()


def _rate(step: Callable[[int], object]) -> float:
    """Frames a second. The time of a very short run is taken off, as that of starting the engine."""

    def seconds(frames: int) -> float:
        began = _engines_seconds()
        step(frames)
        return _engines_seconds() - began

    long, short = (min(seconds(each) for _ in range(3)) for each in (_FRAMES, 2 * _TURN))
    return (_FRAMES - 2 * _TURN) / (long - short)


def _bare(level: Path, setup: Setup, frames: int) -> None:
    launch, script = setup.scene.source["game"], Path(__file__).with_name("bare_engine.gd")
    arguments = f"res://{level.name}", launch["right"], launch["left"], str(frames)
    assert (
        "ERROR"
        not in run_godot(level.parent, "--fixed-fps", "60", "--script", script, "--", *arguments).stderr
    )


def _driven(setup: Setup, frames: int) -> None:
    inputs = (Held(1, frames=_TURN), Held(-1, frames=_TURN)) * (frames // (2 * _TURN))
    [run] = run_scripts(setup, [Script(setup.scene.capsule.position, inputs)])
    assert len(run.frames) == frames


def measure_rates(folder: Path) -> Iterator[Figure]:
    levels = [copied_game(name, folder) / "level.tscn" for name in _STEPPED]
    setups = list(map(game_setup, levels))
    rates = [
        (_rate(partial(_bare, *each)), _rate(partial(_driven, each[1])))
        for each in zip(levels, setups, strict=True)
    ]
    bare, driven = map(statistics.median, zip(*rates, strict=True))
    yield Figure("Frames a second of a small game, in the bare engine", "", bare)
    yield Figure("The same under our driver, in each process", "", driven)
    yield Figure("The driver's lowest share of the bare rate, %", "", min(100 * b / a for a, b in rates))


def _times(level: Path) -> tuple[float, float]:
    game_setup(level)  # Godot imports a project only once.
    began = _all_seconds()
    found = walk(game_setup(level))
    walked = _all_seconds()
    advice_for(found)
    return walked - began, _all_seconds() - walked


def measure() -> Iterator[Figure]:
    if not GODOT:
        print("The games are left out: set GODOT to a Godot 4.", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory() as folder:
        yield from measure_rates(Path(folder, "stepped"))
        times = [_times(copied_game(name, Path(folder)) / f"{start}.tscn") for name, start in _FAULTY.items()]
    for title, each in zip(
        ("From opening a small game to its findings", "From those to its fixes"),
        zip(*times, strict=True),
        strict=True,
    ):
        yield Figure(title, "s", statistics.median(each), max(each))
