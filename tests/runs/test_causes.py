import math
from dataclasses import replace

import pytest
from pytest import approx

from probe_studio import Capsule
from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.step import advance
from probe_studio.controllers.swept import CONTROLLER
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs.causes import cause_of
from probe_studio.runs.causes.reasons import reason
from probe_studio.runs.events import Event, events_in
from probe_studio.runs.frames import blank_frames, input_at
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.model import Check
from probe_studio.scene.player import Held, Player
from probe_studio.tracing.steps import flatten
from tests.support import godot_runs
from tests.support.building import line, slope, solid
from tests.support.engines import BALL, BOX, TILES, block, played
from tests.support.playing import hold, measured_run, recorded, run_check

LIP = [block(-9, 1, 0, "Ground"), block(1, 9, 0.25 / 32, "Bridge")]


def first_cause(setup, run, kind):
    return cause_of(run, next(each for each in events_in(run) if each.kind == kind))


@pytest.mark.parametrize("way", [-1, 1])
@pytest.mark.parametrize("degrees", [20, 45])
def test_a_slope_that_drops_further_than_the_snap(degrees, way):
    fall = math.tan(math.radians(degrees))
    hill = [line("hill", (-9 * way, 9 * fall), (20 * way, -20 * fall))]
    setup, run = played("godot4", BOX, hill, (0, 0.5), hold(0, 20) + hold(way, 30), speed=300 / 32)
    cause = first_cause(setup, run, "lost-ground")
    assert cause.text == (
        f"At 300 px/s this {degrees}° slope drops {5 * fall:.1f} px a frame, and floor_snap_length is 1 px."
    )
    steps = advance(setup, run.state_before(cause.frame), input_at(run.frames, cause.frame)).steps
    assert (cause.frame, cause.settings) == (20, ("floor_snap_length",))
    assert list(flatten(steps))[cause.step][0].title == "Snap"


@pytest.mark.parametrize(
    ("clamping", "reach", "code", "ending"),
    [
        (True, 1, "beyond-reach", ": the ground is 3.2 px below, and the probe's reach is 1 px."),
        (False, 1, "beyond-reach", ": the ground is 3.2 px below, and the probe's reach is 1 px."),
        (
            False,
            5,
            "unclamped",
            ", and clamping is off: the ground is 6.4 px below, and the probe's reach is 5 px.",
        ),
    ],
)
def test_a_slope_that_drops_further_than_the_probe_reaches(clamping, reach, code, ending):
    """The clamp is blamed only where it could have followed one frame's drop."""
    setup, _ = played("swept", BALL, [line("hill", (-9, 9), (20, -20))], (0, 0.2), hold(0, 1))
    player = Player(walk_speed=6, walk_acceleration=1e6, clamping=clamping)
    scene = replace(setup.scene, player=player, probe_settings={"near-far": {"reach": reach / 32}})
    setup = replace(setup, scene=scene)
    start = 0, 0.4 * (math.sqrt(2) - 1)
    cause = first_cause(setup, recorded(setup, start, hold(0, 20) + hold(1, 9)), "lost-ground")
    assert (cause.code, cause.settings[-1]) == (code, "reach")
    assert cause.text == f"At 192 px/s this 45° slope drops 3.2 px a frame{ending}"


@pytest.mark.parametrize("controller", ["godot4", "swept"])
def test_a_lip_is_measured_and_a_failed_check_says_so(controller):
    setup, run = played(controller, BOX, LIP, (0, 0.1), hold(0, 10) + hold(1, 40))
    cause = first_cause(setup, run, "blocked")
    assert cause.text == "Stopped by a 0.25 px lip, where 'Bridge' meets 'Ground'."
    assert (cause.lip.height, cause.at) == (approx(0.25 / 32), approx((1, 0.25 / 32)))
    check = Check(run.script.start, {"never": ("blocked",)}, inputs=(Held(0, frames=10), Held(1, frames=40)))
    assert cause.text in run_check(setup.scene, setup.world, check, setup.probe).causes[0]


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("fault-flicker", "flicker", "floor_max_angle is 45°"),
        ("fault-seam-slope", "blocked", "seam"),
        ("fault-seam-one-way", "stuck", "one-way"),
        ("pit-60-circle", "stuck", "Two sides"),
    ],
)
def test_the_faults_of_godot_have_their_causes(name, kind, words):
    assert words in first_cause(*godot_runs.played(godot_runs.RUNS[name]), kind).text


def test_a_slide_off_the_top_of_a_ramp_ends_in_the_air_with_the_flag_on():
    # A stride of 32 px meets the ramp after 16 px. The rest is turned along it, and rises by sin × cos.
    angle = math.radians(30)
    top, rise = 0.05 * math.tan(angle), 0.5 * math.sin(angle) * math.cos(angle)
    level = [block(-9, 9, 0), solid("ramp", (0.9, 0), (0.95, 0), (0.95, top))]
    _, run = played("godot4", BOX, level, (0, 0.1), hold(0, 10) + hold(1, 1), speed=60)
    cause = cause_of(run, Event("false-ground", 10, 10))
    height = approx(rise - top, abs=0.15 / 32)  # The margin is 0.08 px.
    assert cause.facts == (reason("slid-into-air", height=height),)


def test_a_rigid_body_blames_its_seam_or_its_friction():
    run = played("rigidbody", BALL, TILES, (1.5, 0.5), hold(0, 30) + hold(1, 60))
    assert first_cause(*run, "snap").lip.height == 0
    run = played("rigidbody", BOX, [slope(30)], (0, 0.3), hold(0, 80))
    assert f"holds only to {math.degrees(math.atan(0.4)):.1f}°" in first_cause(*run, "slides").text


@pytest.mark.parametrize("kind", ["lost-ground", "false-air", "snap", "slides", "blocked", "stuck"])
def test_a_controller_that_takes_no_steps_gets_no_guess(kind):
    setup, _ = played("swept", BOX, [slope(0)], (0, 0), [])
    silent = CONTROLLER._replace(
        name="mine",
        function=lambda world, capsule, state, *_, **__: BodyState(state.position, grounded=False),
    )
    setup = replace(setup, override=silent)
    run = recorded(setup, setup.scene.capsule.position, hold(1, 3))
    assert not cause_of(run, Event(kind, 1, 2)).is_known


@pytest.mark.parametrize("controller", ["swept", "scc", "godot4", "rigidbody"])
def test_any_frame_can_be_asked_about_any_kind(controller):
    _, run = played(controller, BALL, [block(-1, 1, 0)], (0, 0.05), hold(0, 6) + hold(1, 50))
    for kind in EVENT_KINDS:
        assert all(cause_of(run, Event(kind, at, at)).text for at in (0, 9, 50))


ROOM = [block(-9, 1, 0, "floor"), block(1, 2, 9, "wall")]


def test_a_single_slide_is_blamed_for_a_hang_on_a_wall():
    inputs = hold(0, 5) + hold(1, 3, jump=True) + hold(1, 50)
    cause = first_cause(*played("godot4", BOX, ROOM, (0, 0.01), inputs, max_slides=1), "stuck")
    assert (cause.code, cause.settings) == ("slides-run-out", ("max_slides",))


def test_slides_that_any_number_would_spend_are_not_blamed():
    cause = first_cause(*godot_runs.played(godot_runs.RUNS["pit-60-circle"]), "stuck")
    assert "max_slides" not in cause.settings


@pytest.mark.parametrize("way", [-1, 1])
def test_a_rigid_body_that_hangs_on_a_corner_is_not_told_of_the_floor_far_below(way):
    def shelf(name, near, bottom, top):
        return solid(name, (near * way, bottom), (2 * way, bottom), (2 * way, top), (near * way, top))

    level = [shelf("Low", 0.75, -0.6, 0), shelf("High", 0.750004, 0.4, 1)]
    level.append(solid("Floor", (-9, -7), (9, -7), (9, -6), (-9, -6)))
    body, inputs = Capsule(shape="box", size=(0.85, 1.2)), hold(0, 4) + hold(way, 40)
    run = played("rigidbody", body, level, (0.3101 * way, 0.0149), inputs, gravity=9.81, speed=6, friction=0)
    cause = first_cause(*run, "stuck")
    assert (cause.code, cause.collider.name, cause.at) == ("hangs-on-corner", "Low", approx((0.75 * way, 0)))
    assert "below" not in cause.text


@pytest.mark.parametrize("way", [-1, 1])
@pytest.mark.parametrize("overlap", [0, 3])
def test_a_slick_box_that_hangs_on_a_wall_of_tiles_is_told_of_the_seam(way, overlap):
    def tile(name, bottom, top):
        return solid(name, (way, bottom), (2 * way, bottom), (2 * way, top), (way, top))

    level = [
        tile("Lower", -1, 0),
        tile("Upper", -overlap, 2),
        solid("Floor", (-9, -7), (9, -7), (9, -6), (-9, -6)),
    ]
    body, inputs = Capsule(shape="box", size=(1, 1)), hold(way, 40)
    run = played("rigidbody", body, level, (0.486 * way, 0.015), inputs, gravity=9.81, speed=6, friction=0)
    cause = first_cause(*run, "stuck")
    assert (cause.code, cause.collider.name, cause.at) == ("hangs-on-seam", "Lower", approx((way, 0)))
    assert cause.text.endswith("'Upper' covers it.")


@pytest.mark.parametrize("way", [-1, 1])
def test_round_feet_that_hang_on_a_step_are_not_told_of_their_flag(way):
    """The feet are 0.4 in radius, so with the soles at 0.15 a corner at 0.45 meets them at 76°."""
    step = solid("Step", (way, 0), (2 * way, 0), (2 * way, 0.45), (way, 0.45))
    run = played("rigidbody", BALL, [block(-9, 9, 0), step], (0.6 * way, 0.15), hold(way, 60), speed=5)
    cause = first_cause(*run, "stuck")
    assert (cause.code, cause.settings) == ("held-by-friction", ("friction",))


@pytest.mark.parametrize("way", [-1, 1])
def test_a_slick_body_that_climbs_a_leaning_wall_to_the_roof_is_told_of_the_lean(way):
    """At 6 m/s, a lean of 3° lifts it by 0.31 m/s in each frame, and gravity takes only 0.16."""
    wall = solid("Wall", (way, 0), (3 * way, 0), (3 * way, 4), ((1 + 4 * math.tan(math.radians(3))) * way, 4))
    level = [block(-9, 9, 0), wall, solid("Roof", (-9, 3), (9, 3), (9, 5), (-9, 5))]
    run = played("rigidbody", BOX, level, (0.68 * way, 1.9), hold(way, 90), gravity=9.81, speed=6, friction=0)
    cause = first_cause(*run, "stuck")
    assert (cause.code, cause.collider.name, cause.values["tilt"]) == ("borne-by-lean", "Wall", approx(87))


def test_a_log_that_starts_among_tiles_is_told_its_depth_under_the_surface():
    tiles = [
        solid("t", (x, y - 1), (x + 1, y - 1), (x + 1, y), (x, y)) for x in range(-3, 3) for y in (0, -1, -2)
    ]
    setup, _ = played("godot4", BOX, tiles, (0, 0), [])
    frames = blank_frames(30)
    frames["number"], frames["position"] = range(30), (0.1, -1.25)
    cause = first_cause(setup, measured_run(setup, frames), "overlap")
    assert cause.text.startswith("It is spawned 40 px deep")
    assert cause.from_level_alone


def test_a_fall_that_leaps_is_blamed_on_what_held_it_back():
    ramp = solid("ramp", (-4, 4 * math.tan(math.radians(50))), (-4, 0), (0, 0))
    setup, run = played(
        "godot4", BOX, [ramp, solid("far", (-9, -41), (9, -41), (9, -40))], (-3, 4.2), hold(0, 70)
    )
    cause = first_cause(setup, run, "lurch")
    # The part of a fall that runs along a slope is sin θ, and of that sin θ again is downward.
    assert (cause.code, cause.values["collider"]) == ("stores-speed", ramp)
    assert cause.values["fall"] == approx(cause.values["kept"] * math.sin(math.radians(50)) ** 2, rel=0.02)


def test_a_jump_from_a_ledge_that_the_ray_misses_is_blamed_on_the_ray():
    setup, _ = played("rigidbody", BOX, [block(-9, 0, 0, "ledge")], (0, 0), [])
    run = recorded(replace(setup, probe=PROBES["ray"]), (0.3, 0.015), hold(0, 10) + hold(0, 30, jump=True))
    cause = cause_of(run, Event("jump-refused", 10, 10))
    assert [each.code for each in cause.facts] == ["cast-beside", "jump-needs-flag"]
    assert cause.values["by"] == approx(0.3, abs=1e-3)


@pytest.mark.parametrize("controller", ["godot4", "rigidbody"])
def test_a_jump_that_runs_up_a_steep_slope_has_no_refusal_to_explain(controller):
    level = [block(-9, 9, 0), solid("slope", (0.45, 0), (9, 0), (9, 12))]
    _, run = played(controller, BOX, level, (0, 0.015), hold(0, 10) + hold(1, 30, jump=True), speed=9)
    assert run.frames["position"][:, 1].max() > 0.5
    assert "jump-refused" not in {each.kind for each in events_in(run)}
