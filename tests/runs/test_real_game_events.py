"""The judge on what the real Godot did, both as a log and as the frames of a runner that drives the game."""

import pytest

from probe_studio.runs.events import events_in
from tests.support.acrobat import TRICKS, driven, life, logged, mashed, rectangle
from tests.support.installed import needs_godot
from tests.support.playing import kinds

pytestmark = needs_godot

FLOOR = rectangle(-400, 600, 0, 64)
ROOM = [FLOOR, rectangle(-432, -400, -2000, 64), rectangle(600, 632, -2000, 64)]
LOW_ROOF, SHELF = rectangle(-400, -300, -60, -34), rectangle(-200, -80, -56, -48)
SETTLE = 10, 0, False, ""


@pytest.mark.parametrize(("shape", "rate"), [("box", 60), ("capsule", 30), ("capsule", 120)])
def test_no_move_that_a_game_means_is_a_fault(tmp_path, shape, rate):
    """The keys give double, wall, coyote, buffered and short jumps. The tricks are springs and the like."""
    starts = (-350, -0.1), (-140, -56.1), (0, -0.1), (560, -0.1)
    lives = [mashed(seed, start, 6, rate) for seed, start in enumerate(starts * 2)]
    assert {trick for each in lives for *_, trick in each["keys"]} == {"", *TRICKS}
    log = logged(tmp_path, [*ROOM, LOW_ROOF], [SHELF], lives, shape=shape, rate=rate, snap=1)
    assert [events_in(each) for each in (log, *driven(log, lives))] == [[]] * (1 + len(lives))


def test_a_death_and_a_respawn_beyond_a_wall_are_no_faults(tmp_path):
    lives = [
        life((0, -0.1), SETTLE, (20, 1, False, ""), (45, 0, False, "drop dead")),
        life((0, -0.1), SETTLE, (70, 0, False, "hop dead")),
        life((0, -0.1), SETTLE, (12, 1, True, ""), (60, 0, False, "freeze")),
        life((80, -0.1), SETTLE, (20, 1, True, ""), (50, 1, False, ""), (20, 0, False, "blink")),
    ]
    log = logged(tmp_path, [FLOOR, rectangle(100, 104, -20, 0)], [], lives)
    assert log.frames["position"][:, 1].min() < -log.setup.scene.capsule.height
    assert events_in(log) == events_in([*driven(log, lives)][-1]) == []


def test_a_fall_through_the_floor_that_no_restart_follows_is_a_fault(tmp_path):
    log = logged(tmp_path, [FLOOR], [], [life((0, -0.1), SETTLE, (45, 0, False, "drop dead"))])
    assert "passes-through" in kinds(log)


@pytest.mark.parametrize("way", [-1, 1])
def test_faults_are_found_among_held_jumps_and_restarts(tmp_path, way):
    """At 200 px/s a 30° slope drops 1.9 px a frame, which a snap of 1 px cannot follow."""
    hill = [(0, -100), (200, -100), (373, 0), (0, 0)]
    lip, cliff = rectangle(-150, -100, -2, 0), [(-600, -500), (-504, -334), (-600, -334)]
    lives = [
        life((20 * way, -100.1), SETTLE, (110, way, True, "")),
        life((-40 * way, -0.1), SETTLE, (50, -way, False, "")),
        life((-590 * way, -520), (90, 0, False, "")),
    ]
    solids = [[(x * way, y) for x, y in each] for each in (rectangle(-700, 700, 0, 64), hill, lip, cliff)]
    log = logged(tmp_path, solids, [], lives, snap=1)
    assert [kinds(each) - {"flicker"} for each in driven(log, lives)] == [
        {"lost-ground"},
        {"blocked"},
        {"lurch"},
    ]
    assert kinds(log) - {"flicker"} == {"lost-ground", "blocked", "lurch"}
