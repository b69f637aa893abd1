import json
import math
import re
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from probe_studio import Capsule, Scene, Vec2, load_scene, save_scene
from probe_studio.audit.checks import CheckCase, results_in_worker
from probe_studio.cli.main import main
from probe_studio.common.worker import Worker
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.controllers.step import advance
from probe_studio.plugins import user_controller
from probe_studio.plugins.user_controller import UserController, template
from probe_studio.plugins.user_probe import UserProbe
from probe_studio.probes.catalogue import PROBES
from probe_studio.probes.probe import ProbeError
from probe_studio.scene.model import Check
from probe_studio.scene.player import Held, Input
from probe_studio.scene.units import Units
from probe_studio.tracing.stages import stages_of
from tests.support.building import FLOOR, line, slope, solid
from tests.support.own_code import loaded, played, setup_of
from tests.support.playing import hold, kinds, states

HEAD = "import probe_studio as ps\ndef controller(world, capsule, state, input, dt, speed: ps.Speed = 3.0):\n"
GLIDES = HEAD + "    return state._replace(position=state.position + (input.move * speed * dt, 0))"
LEVEL = Scene([FLOOR], Capsule((0, 0)), units=Units(32))
BOX = Capsule((0, 0), shape="box", size=(0.8, 1))


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with closing(UserController(tmp_path_factory.mktemp("controller") / "mine.py")) as made:
        yield made


@pytest.mark.parametrize(
    "counting",
    [
        "kept = state.memory or {'n': []}; kept['n'].append(1); n = len(kept['n'])",
        "kept = state.memory or Mine(); kept.n += 1; n = kept.n",
        "global count; count += 1; n, kept = count, None",
    ],
)
def test_rewinding_is_exact_whatever_it_keeps_and_changes(own, counting):
    source = f"class Mine: n = 0\ncount = 0\n{HEAD}    {counting}\n    return (n, 0), [0, 0], 1, kept"
    setup = setup_of(controller := loaded(own, source), LEVEL)
    run = played(controller, LEVEL, hold(0, 5))
    assert run.frames["position"][:, 0].tolist() == [1, 2, 3, 4, 5]
    assert [advance(setup, run.state_before(n), Input()).state.position.x for n in (2, 2, 0)] == [3, 3, 1]


def test_a_kept_hit_still_names_the_very_collider_and_memory_may_be_left_out(own):
    body = """    hit = world.raycast((0, 1), ps.DOWN)
    if state.memory is None:
        return state._replace(memory=hit)
    return dict(position=(0, 0), velocity=(0, 0), grounded=state.memory.collider is hit.collider)"""
    assert played(loaded(own, HEAD + body), LEVEL, hold(0, 4)).frames["grounded"].all()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1 / 0", "The controller failed at frame 0: mine.py, line 3: ZeroDivisionError"),
        ("def (", "mine.py, line 3: SyntaxError"),
        ("pass", "returned None, but must return a state"),
        ("return state._replace(position=(0, float('nan')))", "nan in its position"),
        ("return state._replace(velocity=3)", "the velocity 3, which is not"),
        ("return state._replace(grounded=world.is_on_floor)", "for grounded"),
        ("return state._replace(memory=lambda: 0)", "memory cannot be copied"),
        ("return world.move_and_slide(state, snap=1)", "line 3: .* no parameter .snap."),
        ("return world.nothing()", "line 3: AttributeError: world has no 'nothing'"),
    ],
)
def test_a_mistake_is_named(own, body, message):
    with pytest.raises(ProbeError, match=message):
        played(loaded(own, f"{HEAD}    {body}"), LEVEL, hold(0, 1))


def test_it_runs_a_users_probe_and_a_hang_after_that_is_still_stopped(own, tmp_path, monkeypatch):
    with closing(UserProbe(tmp_path / "feeler.py")) as feeler:
        feeler.path.write_text("import probe_studio as ps\ndef probe(w, c): return ps.Ground('air', 'Mine.')")
        feeler.load()
        asks = HEAD + "    ground = world.find_ground(capsule)\n"
        controller = loaded(own, asks + "    return state._replace(grounded=ground)")
        run = played(controller, LEVEL, hold(0, 1), feeler.probe)
        [probed] = advance(setup_of(controller, LEVEL, feeler.probe), run.state_before(0), Input()).runs
        assert (run.frames["grounded"][0], probed.probe, probed.ground.reason) == (
            False,
            feeler.probe,
            "Mine.",
        )
        with monkeypatch.context() as patched:
            patched.setattr(user_controller, "ANSWER_WITHIN", 0.3)
            with pytest.raises(ProbeError, match=r"mine\.py .* did not return within 0\.3 s"):
                played(loaded(own, asks + "    while True: pass"), LEVEL, hold(0, 1), feeler.probe)
    assert played(loaded(own, GLIDES), LEVEL, hold(1, 20)).frames["position"][-1] == approx((1, 0))


def test_it_may_declare_its_frame_rate(own):
    controller = loaded(own, GLIDES.replace("3.0)", "3.0, frame_rate=30)"))
    assert played(controller, LEVEL, hold(1, 10)).frames["position"][-1] == approx((1, 0))
    loaded(own, GLIDES.replace("3.0)", "3.0, frame_rate=0)"))
    assert "frame_rate is 0, but must be from 1 to 1000" in own.problem


@pytest.mark.parametrize("snap", [1 / 32, 0.5])
def test_the_godot_script_goes_as_the_built_in_body_does(own, snap):
    hill = solid("hill", (-8, -1), (-8, 0), (1, 0), (3, 1), (5, 1), (7, 0), (30, 0), (30, -1))
    scene, inputs = Scene([hill], BOX, units=Units(32)), hold(1, 90) + hold(-1, 60, jump=True)
    mine = played(loaded(own, template("godot_script")), scene, inputs, floor_snap_length=snap)
    theirs = played(CONTROLLERS["godot4"], scene, inputs, floor_snap_length=snap)
    assert mine.frames["position"] == approx(theirs.frames["position"], abs=1e-3)
    assert (states(mine), kinds(mine)) == (states(theirs), kinds(theirs))


@pytest.mark.parametrize("name", ["simple", "godot_script"])
@pytest.mark.parametrize(("late", "jumps"), [(3, True), (9, False)])
def test_the_templates_have_a_tenth_of_a_second_of_coyote_time(own, name, late, jumps):
    controller = loaded(own, template(name))
    scene = Scene([line("ledge", (-3, 0), (1, 0))], BOX, units=Units(32))
    on_foot = np.flatnonzero(played(controller, scene, hold(1, 40), PROBES["box-cast"]).frames["grounded"])[
        -1
    ]
    run = played(controller, scene, hold(1, on_foot + 1 + late) + hold(1, 1, jump=True), PROBES["box-cast"])
    assert (states(run)[-1] == "jump") == jumps


@pytest.mark.parametrize("move", [1, -1])
@pytest.mark.parametrize("degrees", [10, 30, 55])
def test_the_box_with_rays_keeps_its_speed_along_a_slope(own, degrees, move):
    angle, rays = math.radians(degrees), loaded(own, template("box_and_rays"))
    scene = Scene([slope(degrees)], BOX.at((0, 0.4 * math.tan(angle))))
    run = played(rays, scene, hold(move, 60))
    assert run.frames["grounded"].all()
    assert run.frames["position"][-1, 0] == approx(6 * move * math.cos(angle), abs=0.03)
    assert max(run.frames["gap"].max(), run.frames["depth"].max()) < 0.03  # The skin, times tan 55°.
    steps = advance(setup_of(rays, scene), run.state_before(5), Input(move)).steps
    assert [stage.idea for stage in stages_of(steps)] == ["cast", "move", "note"]


def test_the_box_with_rays_stops_at_a_wall_and_a_ceiling(own):
    room = line("room", (-3, 0), (2, 0), (2, 1.5), (-3, 1.5))
    run = played(loaded(own, template("box_and_rays")), Scene([room], BOX), hold(1, 30) + hold(1, 30, True))
    assert run.frames["position"].max(axis=0) == approx((1.6, 0.5))


def test_the_example_of_the_manual_jumps_twice(own):
    page = (Path(__file__).parents[2] / "docs" / "own-controller.md").read_text("utf-8")
    controller = loaded(own, re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    run = played(controller, LEVEL, hold(0, 3) + hold(0, 5, jump=True) * 3)
    assert run.frames["velocity"][[3, 8, 13], 1] == approx([10, 10, 10 - 5 * 30 / 60], abs=1e-4)


RUN = Check(Vec2(0, 0), {"end": Vec2(1, 0)}, inputs=(Held(1, frames=20),), controller="Mine.py")


def test_in_another_worker_it_is_the_function_itself(own):
    case = CheckCase(RUN, PROBES["ray"], loaded(own, GLIDES))
    with closing(Worker()) as worker:
        assert worker.call(results_in_worker, [Scene([FLOOR])], [case])[0].passed


def test_the_command_line_runs_the_file_only_if_it_is_named(tmp_path, capsys):
    (file := tmp_path / "Mine.py").write_text(GLIDES)
    save_scene(Scene([FLOOR], checks=[RUN], units=Units(32)), scene := tmp_path / "a.json")
    assert (json.loads(scene.read_text())["version"], load_scene(scene).checks) == (3, (RUN,))
    assert main(["check", str(scene)]) == 2
    assert "add --controller with the path to Mine.py" in capsys.readouterr().err
    assert main(["check", str(scene), "--controller", str(file)]) == 0
    assert main(["check", str(scene), "--controller", f"{file}:sped=1"]) == 2
    assert "sped" in capsys.readouterr().err
    (inputs := tmp_path / "inputs.json").write_text('[{"move": 1, "frames": 30}]')
    assert (
        main(["play", str(scene), "--inputs", str(inputs), "--controller", f"{file}:speed=64px", "--json"])
        == 0
    )
    assert json.loads(capsys.readouterr().out)[-1]["position"] == approx([1, 0])


PORTED = """
def controller(world, capsule, state, input, dt, safe_margin=0.01):
    return world.move_and_slide(state, (0, 0))
"""


def test_a_ported_script_keeps_the_settings_of_the_body_that_it_takes_over(own):
    imported = {"floor_snap_length": 1.0, "safe_margin": 0.5, "frame_rate": 120.0}
    scene = Scene(units=Units(32), controller="godot4", controller_settings={"godot4": imported})
    script = loaded(own, PORTED)
    assert script.settings_in(scene).items() >= (imported | {"safe_margin": 0.01}).items()
    changed = script.with_settings(scene, {"floor_snap_length": 2.0})
    assert script.settings_in(changed)["floor_snap_length"] == 2
    assert script.settings_in(script.with_defaults(changed))["floor_snap_length"] == 1


@pytest.mark.parametrize("name", ["simple", "godot_script", "box_and_rays"])
def test_a_new_controller_starts_with_the_numbers_of_the_character(own, name):
    numbers = {"speed": 200 / 16, "jump_speed": 330 / 16, "gravity": 1200 / 16}
    made = loaded(own, template(name, Units(16), numbers))
    assert made.settings_in(Scene(units=Units(16))).items() >= numbers.items()
