"""A quick share of what `python -m tests.ports` measures, and the scene's numbers in a saved file."""

from functools import cache
from itertools import islice

import numpy as np
import pytest
from pytest import approx
from trimesh.transformations import euler_matrix

from probe_studio import Capsule, Collider, Scene
from probe_studio.probes.ports import GODOT_PORT, PORTS, UNITY_PORT, port_source
from tests.ports import levels
from tests.ports.judging import at_each_height, poses_of, score, without_corner_distances
from tests.ports.levels import UP, Level, Pose
from tests.ports.running import JOLT, PHYSICS, in_godot, under_mono
from tests.support.installed import needs_godot, needs_mono

MONO = "mono"
EXTRUDED = {"bundled": 6, "hard": 12, "far_out": 12, "walls": 8, "pressed": 4, "creases": 16}
SOLID = {"pits": 3, "bumpy": 3, "boxes": 2}
RUNNERS = {MONO: needs_mono} | dict.fromkeys(PHYSICS, needs_godot)
with_each_runner = pytest.mark.parametrize(
    "runner", [pytest.param(each, marks=needs) for each, needs in RUNNERS.items()]
)


def counts_for(runner):
    return EXTRUDED if runner == MONO else EXTRUDED | SOLID


def answers_of(runner, tried, source=None):
    return under_mono(tried, source) if runner == MONO else in_godot(tried, runner, source)["probe"]


@cache
def runs_of(name):
    return at_each_height(getattr(levels, name), (EXTRUDED | SOLID)[name])


@cache
def results_of(runner):
    """One start of the runner answers for every kind of level, at every height."""
    runs = {(name, state): run for name in counts_for(runner) for state, run in runs_of(name).items()}
    answers = iter(answers_of(runner, [level for run in runs.values() for level in run]))
    return {key: list(islice(answers, len(poses_of(run)))) for key, run in runs.items()}


@pytest.mark.parametrize(
    ("runner", "name"),
    [pytest.param(each, name, marks=needs) for each, needs in RUNNERS.items() for name in counts_for(each)],
)
def test_the_file_finds_the_ground_resting_lifted_and_sunk(runner, name):
    for state, run in runs_of(name).items():
        poses, answers = poses_of(run), results_of(runner)[name, state]
        is_rounded = (runner, name) == (JOLT, "boxes")
        result = score(poses, without_corner_distances(poses, answers) if is_rounded else answers)
        assert result.right >= 99.5, state
        if name == "hard":
            assert result.ledges > 20
            assert result.refused < 2, state


@needs_godot
@pytest.mark.parametrize("physics", PHYSICS)
def test_godots_probe_names_the_floor_and_leaves_out_triggers_and_other_layers(physics):
    def slab(top, **more):
        return {"box": [9, 1, 9], "turn": np.eye(3), "at": UP * (top - 0.5), **more}

    poses = [Pose("face", UP * height, height, [UP]) for height in (0.3, 0.49, 0.51)]
    result = in_godot([Level([slab(0.2, trigger=True), slab(0.1, layer=2), slab(0)], poses)], physics)
    assert result["probe"] == [approx([0.3, *UP], abs=1e-3), approx([0.49, *UP], abs=1e-3), None]
    assert result["colliders"] == [2, 2, None]


@needs_godot
@pytest.mark.parametrize("physics", PHYSICS)
def test_godots_probe_names_the_collider_of_a_wedge_too(physics):
    assert in_godot([levels.pits(0)], physics)["colliders"] == [0]


@with_each_runner
def test_a_ray_that_slips_past_a_ledge_does_not_lend_it_the_normal_of_the_slope_below(runner):
    ledge = Collider("ledge", [(-2, 0), (0, 0), (0, -0.3), (2, -1.8)])
    pose = Pose(
        "ledge", np.array([0.3, -0.1, 0]), 0, [UP]
    )  # A 3-4-5 triangle, leaning just as the slope does.
    assert answers_of(runner, [levels.extruded([ledge], np.eye(3), [pose])]) == [approx([0, *UP], abs=1e-3)]


@needs_godot
def test_feet_on_the_very_point_of_a_tipped_crate_get_the_normal_of_its_top():
    turn = euler_matrix(0.5, 0, 0.2)[:3, :3]
    # From the corner the centre lies along the top's normal, but leans out over both of the other faces.
    corner, outwards = turn @ (0.5, 0.5, -0.5), turn @ (0.3, 1, -0.05)
    pose = Pose("ledge", corner + (outwards / np.linalg.norm(outwards) - UP) * levels.RADIUS, 0, [])
    crate = Level([{"box": [1, 1, 1], "turn": turn, "at": [0, 0, 0]}], [pose])
    assert answers_of("GodotPhysics3D", [crate]) == [approx([0, *turn @ UP], abs=1e-3)]


@with_each_runner
def test_a_saved_file_has_the_scenes_radius_reach_and_commonest_stand_angle(runner):
    slope = Collider("slope", [(-1, -(3**0.5)), (1, 3**0.5)], stand_angle=70)
    others = [Collider(f"c{at}", [(5, at), (6, at)], stand_angle=each) for at, each in enumerate((30, 70))]
    scene = Scene([*others, slope], Capsule(radius=0.25), probe_settings={"near-far": {"reach": 1.5}})
    # On 60°, feet of radius r rest with their soles r above the slope.
    poses = [Pose("face", UP * (0.25 + height), height, []) for height in (1.4, 1.6)]
    source = port_source(UNITY_PORT if runner == MONO else GODOT_PORT, scene)
    answers = answers_of(runner, [levels.extruded([slope], np.eye(3), poses)], source)
    assert answers == [approx([1.4, -(3**0.5) / 2, 0.5, 0], abs=2e-3), None]


@pytest.mark.parametrize("port", PORTS)
def test_a_box_on_no_ground_leaves_the_files_own_defaults(port):
    scene = Scene([], Capsule(shape="box", size=(0.2, 0.3)))
    assert port_source(port, scene) == port.file.read_text("utf-8")
