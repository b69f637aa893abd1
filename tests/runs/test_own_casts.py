"""Code that makes its own casts is told which cast is at fault, and by how much."""

import json
from contextlib import closing
from dataclasses import replace

import pytest
from pytest import approx

from probe_studio import Capsule, Hit, Scene, Vec2, World
from probe_studio.audit.inspection import inspect
from probe_studio.cli.main import main
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.controllers.step import advance
from probe_studio.plugins.user_controller import UserController, template
from probe_studio.plugins.user_probe import UserProbe
from probe_studio.runs.causes import cause_of, explain
from probe_studio.runs.causes.cast_faults import diagnose
from probe_studio.runs.causes.cast_records import CastFrame, CastRecord
from probe_studio.runs.causes.evidence import Cause
from probe_studio.runs.events import Event, events_in
from probe_studio.runs.frames import blank_frames, input_at
from probe_studio.scene.shape import POINT
from probe_studio.scene.units import Units
from probe_studio.scene.vector import DOWN, UP
from probe_studio.tracing.steps import Cast, flatten
from tests.support import rides
from tests.support.buggy_controllers import BUGS, FALL, FLOOR, LEDGE, PIT, RAMP, WALL, block
from tests.support.building import scene_text
from tests.support.own_code import loaded, played
from tests.support.playing import hold, measured_run, setup_of
from tests.support.rides import slab


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with closing(UserController(tmp_path_factory.mktemp("casts") / "mine.py")) as made:
        yield made


def first_cause(run, kind):
    events = events_in(run)
    assert kind in {each.kind for each in events}, events
    return cause_of(run, next(each for each in events if each.kind == kind))


@pytest.mark.parametrize("name", BUGS)
def test_a_bug_gets_its_true_cause(own, name):
    bug = BUGS[name]
    run = played(loaded(own, bug.source), bug.scene, bug.inputs)
    cause = first_cause(run, bug.kind)
    assert (cause.code, cause.settings) == (bug.code, bug.blamed), cause.text
    for key, value in bug.values.items():
        assert cause.values[key] == approx(value, abs=1e-3), cause.text
    assert cause.blames_a_cast == (bug.label is not None)
    if bug.label:
        steps = advance(run.setup, run.state_before(cause.frame), input_at(run.frames, cause.frame)).steps
        assert list(flatten(steps))[cause.step][0].label == bug.label
        assert f"`{bug.label}`" in cause.text
        assert cause.stage


BOX = Capsule(shape="box", size=(0.8, 1.0))


def diagnosed(kind, level, soles, cast, grounded=False):
    geometry = World(Scene(level)).geometry
    frame = CastFrame(
        (cast,), BOX.at(soles), Vec2(*soles), geometry, lambda normal, _: normal.y > 0.7, grounded
    )
    return Cause((diagnose(kind, frame),), Units(32)).text


def test_plain_records_are_enough_for_a_cause():
    soles = 0, 0.25  # The box's uphill corner is 0.4 × tan 30° = 0.23 m above the middle of the ramp.
    feet = CastRecord(Vec2(*soles), POINT, DOWN, 2 / 32, None, "Feet")
    assert (
        diagnosed("false-air", [RAMP], soles, feet)
        == "The ray `Feet` reaches 2 px, and 'ramp' is 8 px below it."
    )


def test_a_cast_that_crosses_the_ground_with_no_hit_is_told_from_one_that_hits_the_player():
    feet = CastRecord(Vec2(0, 0.5), POINT, DOWN, 0.6, None, "Feet")
    assert "as if its mask left that out" in diagnosed("false-air", [FLOOR], (0, 0), feet)
    itself = feet._replace(origin=Vec2(0, 3.5), hit=Hit(Vec2(0, 3.5), UP, 0.0, block("player", -1, 3, 1, 4)))
    assert "not in the level" in diagnosed("false-ground", [FLOOR], (0, 3), itself, grounded=True)


def test_an_endless_cast_is_not_said_to_reach_too_far():
    feet = CastRecord(Vec2(0, 3), POINT, DOWN, float("inf"), Hit(Vec2(0, 0), UP, 3.0, FLOOR))
    frame = CastFrame(
        (feet,), BOX.at((0, 3)), Vec2(0, 3), World(Scene([FLOOR])).geometry, lambda *_: True, True
    )
    assert diagnose("false-ground", frame).code == "cast-believed"


def test_the_template_with_rays_is_told_of_the_cast_that_a_switch_leaves_out(own):
    rays = loaded(own, template("box_and_rays"))
    run = played(rays, Scene([FLOOR], BOX, casts="2d"), hold(0, 20), gravity_when_grounded=False)
    causes = [cause_of(run, event) for event in events_in(run)]
    assert {(each.code, each.settings) for each in causes} == {("no-cast", ("gravity_when_grounded",))}
    assert "`vertical`" in causes[0].text


@pytest.mark.parametrize(("dx", "dy", "end"), [(2, 3, (2, 3)), (-2, -3, (-2, -3)), (4, 0, (2.6, 0))])
def test_the_template_with_rays_rides_a_platform_as_far_as_a_wall(own, dx, dy, end):
    ferry = slab("ferry", -4, 4, 0, (0, 0, 0, 0), (0.1, 0, 0, 0), (1, dx, dy, 0), repeat=False)
    scene = Scene([ferry, slab("wall", 3, 4, 9, thickness=8.9)], rides.BOX, casts="2d")
    run = played(loaded(own, template("box_and_rays")), scene, hold(0, 70))
    assert (run.end, events_in(run)) == (approx(end, abs=0.01), [])


def test_the_reach_that_a_controller_gives_its_probe_is_traced_to_its_own_setting(own):
    ball = Capsule((0, 0.4 * ((1 + FALL**2) ** 0.5 - 1) + 0.002), 0.4)
    run = played(loaded(own, template("simple")), Scene([RAMP], ball), hold(1, 30), snap_length=0.02)
    assert first_cause(run, "lost-ground").settings == ("snap_length",)


PROBE = """
import probe_studio as ps
def probe(world, capsule, reach=0.05, width=0.1):
    found = world.overlap_box(capsule.position, (width, 0.1), label="feet")
    return ps.Ground("ground" if found else "air", "")
"""


def test_a_users_probe_is_told_of_its_cast_in_a_run_and_at_a_pose(tmp_path):
    (path := tmp_path / "probe.py").write_text(PROBE)
    with closing(UserProbe(path)) as mine:
        mine.load()
        scene = Scene([LEDGE, PIT], BOX.at((0.25, 0.015)), strict_ledges=True)
        cause = first_cause(played(CONTROLLERS["rigidbody"], scene, hold(0, 30), mine.probe), "stuck")
        assert (cause.code, cause.values["by"], cause.settings) == ("cast-beside", approx(0.2), ("width",))
        scene = mine.probe.with_settings(
            replace(scene, colliders=(FLOOR, WALL), capsule=BOX.at((0.6, 3))), {"width": 0.9}
        )
        said = inspect(scene, World(scene), mine.probe).agreement.explanation
        assert "The overlap box `feet` stands 0.050 m out of the body's side, and so finds 'wall'." in said


def logged_causes(tmp_path, capsys, cell_in_the_air):
    """A box stands on the floor, and the flag is off for a while."""
    (scene := tmp_path / "level.json").write_text(scene_text(Scene([FLOOR], BOX)))
    hit = "ray:Feet 0 0.5 0 0 0 -1 0.6 0 0 0 1 0.5"
    rows = [f"{n},0,0,{'false,' + cell_in_the_air if 9 < n < 20 else 'true,' + hit}" for n in range(30)]
    (log := tmp_path / "ground.log").write_text("\n".join(["Frame,X,Y,Grounded,Casts", *rows, ""]))
    main(["log", str(scene), str(log), "--json", "--y-up", "--anchor", "soles"])
    return {each["cause"] for each in json.loads(capsys.readouterr().out)["events"]}


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("ray:Feet 0 0.5 0 0 0 -1 0.4", "The ray `Feet` reaches 0.400 m, and 'floor' is 0.500 m below it."),
        ("ray 0 -0.1 0 0 0 -1 0.4", "The ray starts 0.100 m inside 'floor', and so cannot see it."),
        ("overlap-circle 0 0 0.4 0.4 0", "reaches 'floor' and reports no hit, as if its mask left that out."),
        ("", "A frame just before it has one: the ray `Feet`."),
    ],
)
def test_the_casts_in_a_log_give_its_causes_with_no_model(tmp_path, capsys, cell, words):
    [cause] = logged_causes(tmp_path, capsys, cell)
    assert cause.endswith(words)


def test_rays_that_are_inset_by_a_skin_let_a_corner_sink_into_a_slope(own):
    scene = Scene([RAMP], BOX.at((0, 0.4 * FALL)))
    cause = first_cause(played(loaded(own, template("box_and_rays")), scene, hold(0, 9)), "overlap")
    assert (cause.code, cause.settings) == ("cast-aside", ("skin_width",))
    assert cause.values["by"] == approx(0.02, abs=1e-4)


@pytest.mark.parametrize(
    ("controller", "code"), [("swept", "cast-starts-beyond"), ("rigidbody", "steps-through")]
)
def test_a_games_cast_is_not_blamed_for_a_move_that_an_engine_made(controller, code):
    setup = setup_of(Scene([block("plank", -9, -0.1, 9, 0)], BOX, controller=controller))
    frames = blank_frames(4)
    frames["number"], frames["position"] = range(4), [(0, 2.5 - 2 * each) for each in range(4)]
    feet = Cast("cast", "", POINT, Vec2(0, -1.4), DOWN, 0.15, ())
    cause = explain(measured_run(setup, frames), Event("passes-through", 2, 2), lambda _: [feet]).cause
    assert (cause.code, cause.values["step"]) == (code, approx(2))
