import json
import math

import pytest
from pytest import approx

from probe_studio import Capsule, Ground
from probe_studio.audit.checks.pinning import pinned_run
from probe_studio.cli.main import main
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs.events import events_in
from tests.support.building import FLOOR, line, rest_on_slope, slope, solid
from tests.support.playing import hold, play, run_and_events

SHAPES = ("spheres", "capsule", "box")
LEDGE = line("ledge", (-9, 0), (0, 0), (0, -9), (200, -9))


@pytest.mark.parametrize("casts", ["3d", "2d"])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("depth", [0.01, 1.7])
def test_a_buried_start_overlaps_in_frame_0(depth, shape, casts):
    floor = solid("floor", (-5, -3), (5, -3), (5, 0), (-5, 0))
    run, events = run_and_events(
        [floor], Capsule((0, -depth)).reshaped(shape, 1, 2), hold(0, 10), casts=casts
    )
    assert events == [("overlap", 0, 0)]
    assert run.frames["position"][-1] == approx((0, 0), abs=1e-5)


@pytest.mark.parametrize("speed", [1, 4, 7, 20])
@pytest.mark.parametrize(
    "size",
    [
        *((shape, width, 2 * width) for shape in SHAPES for width in (0.04, 0.2, 0.5, 2)),
        ("box", 3, 0.05),
        ("box", 0.05, 3),
    ],
)
def test_walking_off_a_plain_ledge_is_no_event(size, speed):
    inputs = hold(1, 80 + math.ceil(120 / speed))
    run, events = run_and_events([LEDGE], Capsule((-0.3, 0)).reshaped(*size), inputs, walk_speed=speed)
    assert (run.frames["position"][-1, 1], events) == (approx(-9), [])


@pytest.mark.parametrize("size", [("spheres", 0.2, 0.4), ("box", 1, 2), ("box", 0.05, 1), ("box", 1, 0.05)])
def test_being_pulled_down_a_step_is_a_snap(size):
    probe = PROBES["exact"]
    stair = line("stair", (-3, 0), (0, 0), (0, -0.4), (9, -0.4))
    _, events = run_and_events([stair], Capsule((-1, 0)).reshaped(*size), hold(1, 50), probe)
    assert [event.kind for event in events] == ["snap"]


@pytest.mark.parametrize("size", [(0.05, 2), (2, 0.05), (1, 1)])
def test_a_box_of_any_proportions_skips_down_a_slope_and_not_over_a_small_step(size):
    body = Capsule((0, size[0] / 2 * math.tan(math.radians(40)))).reshaped("box", *size)
    _, events = run_and_events([slope(-40)], body, hold(1, 50), clamping=False)
    assert "lost-ground" in {event.kind for event in events}
    kerb = line("kerb", (-3, 0), (1, 0), (1, -0.02), (9, -0.02))
    assert run_and_events([kerb], body.at((0, 0)), hold(1, 60))[1] == []


def wide_sensor(world, capsule, reach):
    touches = world.overlap_box(capsule.position, (1.02, 0.1))
    return Ground("ground" if touches else "air", "")


@pytest.mark.parametrize("shape", SHAPES)
def test_jumping_up_a_wall_is_false_ground_and_pinning_forbids_it(shape):
    level = [FLOOR, solid("wall", (1, 0), (3, 0), (3, 30), (1, 30))]
    body, inputs = Capsule().reshaped(shape, 1, 2), hold(1, 30) + hold(1, 4, jump=True) * 30
    run, events = run_and_events(level, body, inputs, PROBES["ray"]._replace(function=wide_sensor))
    heights = [run.frames["position"][first, 1] for kind, first, _ in events if kind == "false-ground"]
    assert min(heights) > 0.5
    assert pinned_run(run, events).expect["never"][0] == "any"
    run, events = run_and_events(level, body, inputs)
    assert (events, pinned_run(run, events).expect["never"]) == ([], ("any",))


def test_a_box_on_a_ledge_that_its_ray_misses_is_false_air():
    _, events = run_and_events([LEDGE], Capsule((0.3, 0)).reshaped("box", 1, 2), hold(0, 5), PROBES["ray"])
    assert ("false-air", 0, 4) in events


def test_the_dead_band_of_the_original_is_false_air():
    x, y = rest_on_slope(58)
    run = play("scc", [slope(58)], (x, y + 0.01), hold(0, 5), controller="swept")
    assert "false-air" in {event.kind for event in events_in(run)}


@pytest.mark.parametrize(("controller", "speed"), [("swept", 5 * 30 / 60), ("scc", 0)])
def test_only_swept_steers_a_fall(controller, speed):
    run = play("near-far", [FLOOR], (0, 20), hold(1, 31), controller=controller)
    assert run.frames["velocity"][-1, 0] == approx(speed)


def test_play_names_an_unknown_input_once_and_speaks_the_scenes_units(tmp_path, capsys):
    scene, inputs = tmp_path / "scene.json", tmp_path / "inputs.json"
    floor = {"closed": True, "points": [[-5, 0], [5, 0], [5, 2], [-5, 2]]}
    scene.write_text(json.dumps({"colliders": [floor], "units": {"pixels_per_metre": 16, "y_down": True}}))
    inputs.write_text(json.dumps([{"right": True}] * 3))
    arguments = ["play", str(scene), "--inputs", str(inputs), "--at", "1,1.9"]
    assert main(arguments) == 0
    text, warnings = capsys.readouterr()
    assert warnings.count("right") == 1
    assert "overlap, frames 0–0, at (16.00, -32.00)" in text
    assert "idle, to (16.00, -32.00)" in text
    main([*arguments, "--json"])
    frames = json.loads(capsys.readouterr().out)
    assert [(each["grounded"], each["velocity"], each["events"]) for each in frames] == [
        (True, [0, 0], events) for events in (["overlap"], [], [])
    ]
