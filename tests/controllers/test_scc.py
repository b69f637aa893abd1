import json
from pathlib import Path

import pytest
from pytest import approx

from probe_studio.scene.player import Input
from probe_studio.scene.reading import parse_scene
from tests.support.building import FLOOR, FLOOR_AND_WALL, line
from tests.support.playing import hold, kinds, play, states

WALKS = json.loads((Path(__file__).parent.parent / "vectors" / "scc-walks.json").read_text())["walks"]


@pytest.mark.parametrize("walk", WALKS, ids=lambda walk: walk["scene"]["name"])
def test_it_walks_as_the_original_did(walk):
    colliders = parse_scene(json.dumps(walk["scene"]), []).colliders
    run = play(
        "scc", colliders, walk["start"], [Input(each["move"], each["jump"]) for each in walk["frames"]]
    )
    assert states(run) == [each["state"] for each in walk["frames"]]
    assert run.frames["position"].tolist() == [approx(each["position"], abs=1e-3) for each in walk["frames"]]


def test_it_hangs_on_a_wall():
    run = play("scc", [FLOOR_AND_WALL], (0.58, 0.4463), hold(0, 60))
    assert (run.frames["position"][-1, 1], set(states(run)), kinds(run)) == (
        approx(0.4463, abs=0.02),
        {"idle"},
        {"stuck"},
    )


def test_it_sticks_inside_the_floor_at_a_low_fence():
    run = play("scc", [FLOOR, line("fence", (0, 0), (0, 0.2))], (-1.5, 0.01), hold(1, 120))
    assert "overlap" in kinds(run)


def test_it_falls_through_a_wedge():
    run = play("scc", [line("pit", (-1, 2), (0, 0), (1, 2))], (0.1, 1.5), hold(0, 600))
    assert ("idle" in states(run), run.fell_out) == (False, True)


def test_its_slope_limit_leaks():
    ramp = line("ramp", (1, 0), (4, 2.5173), slope_limit=30)
    run = play("scc", [line("floor", (-12, 0), (12, 0)), ramp], (-1, 0.01), hold(1, 200))
    assert run.frames["position"][-1, 1] == approx(0.708, abs=5e-3)  # It gains 4 mm a frame.
