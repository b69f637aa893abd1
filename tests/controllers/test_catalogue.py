"""Controllers are ordinary things: any probe runs in any, and one may run no probe at all."""

import json
from dataclasses import replace

import pytest
from pytest import approx

from probe_studio import DOWN, Capsule, Scene, Vec2, World, save_scene
from probe_studio.audit.inspection import inspect_frame
from probe_studio.cli.main import main
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.controllers.controller import BodyState, activity_from_motion
from probe_studio.controllers.step import Setup, advance
from probe_studio.probes.catalogue import PROBES
from probe_studio.scene.player import Input
from probe_studio.tracing.steps import flatten
from tests.support.building import FLOOR, line
from tests.support.playing import continued, hold, play, recorded, states

LONG_FLOOR = line("floor", (-20, 0), (20, 0))
PIT = line("pit", (-1, 2), (0, 0), (1, 2))


@pytest.mark.parametrize("controller", ["swept", "scc"])
@pytest.mark.parametrize("probe", PROBES)
def test_any_probe_walks_along_a_floor_in_any_controller(probe, controller):
    run = play(probe, [LONG_FLOOR], (0, 0.01), hold(1, 61), controller=controller)
    # A frame goes to the change of state, and 8 to reaching 4 m/s in steps of 0.5 m/s.
    assert run.frames["position"][-1, 0] == approx((0.5 * 36 + 52 * 4) / 60)
    assert (set(states(run)), run.frames["position"][-1, 1]) == ({"walk"}, approx(0.005, abs=0.0051))


def test_an_equal_copy_of_the_scc_probe_gets_the_scc_loop_unless_another_is_chosen():
    scene, copy = Scene([PIT]), PROBES["scc"]._replace()
    fell = [
        recorded(Setup(each, World(each), copy), Vec2(0.1, 1.5), hold(0, 600)).fell_out
        for each in (scene, replace(scene, controller="swept"))
    ]
    assert fell == [True, False]


def test_a_controller_with_its_own_memory_and_no_probe_is_recorded_and_rewound(monkeypatch):
    def drift(world, capsule, state, pressed, dt, player):
        count = (state.memory or 0) + 1
        world.raycast(capsule.feet, DOWN)
        return BodyState(state.position + (count * dt, 0), Vec2(count, 0), True, count)

    monkeypatch.setitem(
        CONTROLLERS, "drift", CONTROLLERS["swept"]._replace(function=drift, activity=activity_from_motion)
    )
    scene = Scene([FLOOR], controller="drift")
    setup = Setup(scene, World(scene), PROBES["near-far"])
    run = recorded(setup, Vec2(0, 0), hold(0, 5))
    run = continued(run, 3, [Input()])
    assert (run.frames["position"][:, 0] * 60).tolist() == approx([1, 3, 6, 10])
    assert set(states(run)) == {"walk"}
    inspection = inspect_frame(setup, advance(setup, run.state_before(2), Input()))
    assert ([step.role for step in inspection.steps], inspection.run.ground.state) == (["cast"], "ground")


def test_a_frame_shows_the_sweep_that_met_the_wall():
    scene = Scene([FLOOR, line("wall", (0.52, 0), (0.52, 3))], Capsule())
    frame = advance(
        Setup(scene, World(scene), PROBES["near-far"]),
        BodyState(Vec2(0, 0), Vec2(4, 0), True, "walk"),
        Input(1),
    )
    sweep, groups = next(
        (step, groups) for step, groups in flatten(frame.steps) if groups and step.role == "sweep"
    )
    assert (sweep.limit, sweep.hits[0].distance, sweep.hits[0].normal) == (
        approx(4 / 60),
        approx(0.02),
        (-1, 0),
    )
    assert [group.role for group in groups] == ["sweep"]


def test_the_command_line_chooses_a_controller_and_its_settings(tmp_path, capsys):
    save_scene(Scene([LONG_FLOOR]), scene := tmp_path / "scene.json")
    (inputs := tmp_path / "inputs.json").write_text('[{"move": 1, "frames": 61}]')
    command = ["play", str(scene), "--inputs", str(inputs), "--json", "--controller"]
    assert main([*command, "scc:walk_speed=0.5,clamping=false"]) == 0
    assert json.loads(capsys.readouterr().out)[-1]["position"] == approx([0.5, 0])
    for flag, cause in (
        ("swep", 'did you mean "swept"'),
        ("scc:speed=1", '"speed"'),
        ("scc:gravity=-1", "gravity is -1"),
    ):
        assert main([*command, flag]) == 2
        assert cause in capsys.readouterr().err
