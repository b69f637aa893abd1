"""The standard of a cause: changing a setting that it names changes the frame that decided it."""

import random
from contextlib import closing
from dataclasses import replace

import pytest

from probe_studio import Capsule, Scene, World
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.controllers.step import Setup, advance
from probe_studio.plugins.user_controller import UserController, template
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs.causes import cause_of
from probe_studio.runs.events import events_in
from probe_studio.runs.frames import input_at
from probe_studio.scene.units import Units
from tests.support.building import solid
from tests.support.own_code import loaded
from tests.support.playing import hold, recorded

SEEDS = range(25)
# What each controller may be given, beside its defaults.
CHOICES = {
    "godot4": {
        "max_slides": [1, 2, 4, 4],
        "floor_snap_length": [0, 1 / 32, 0.3],
        "floor_max_angle": [30, 45, 60],
        "floor_stop_on_slope": [True, True, False],
        "floor_block_on_wall": [True, True, False],
        "floor_constant_speed": [True, False],
    },
    "rigidbody": {"friction": [0, 0.4, 1], "speed": [3, 8]},
    "swept": {"clamping": [True, False], "walk_speed": [4, 12], "friction": [0, 30]},
    "scc": {"clamping": [True, False], "walk_speed": [4, 12]},
    "simple": {"snap_length": [0.01, 0.15, 0.6], "speed": [5, 12]},
    "box_and_rays": {
        "gravity_when_grounded": [True, True, False],
        "slope_ray_length": [0, 0.03, 1.5],
        "horizontal_rays": [2, 4],
    },
    "godot_script": {"floor_snap_length": [0, 0.3], "max_slides": [1, 4]},
}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with closing(UserController(tmp_path_factory.mktemp("properties") / "mine.py")) as made:
        yield made


def rough_level(rng):
    """Slabs that meet in seams, lips, steps and slopes, under a shelf and before a wall."""
    x, y, level = 1.0, 0.0, [solid("start", (-9, -20), (1, -20), (1, 0), (-9, 0))]
    for number in range(4):
        width, y = rng.uniform(0.8, 2), y + rng.choice([0, 0, 0, 0.02, -0.05, -0.4])
        top = y + width * rng.choice([0, 0, 0.3, -0.3, 0.7, -0.7, -1.6, 1.4])
        level.append(solid(f"slab {number}", (x, -20), (x + width, -20), (x + width, top), (x, y)))
        x, y = x + width, top
    for left in (1, 2):
        level.append(
            solid(f"shelf {left}", (left, 2), (left + 1, 2), (left + 1, 2.3), (left, 2.3), one_way=True)
        )
    return [*level, solid("wall", (x, -20), (x + 2, -20), (x + 2, 20), (x, 20))]


def random_run(controller, choices, seed):
    rng = random.Random(seed)
    shape = "box" if "horizontal_rays" in choices else rng.choice(["box", "capsule"])
    probe = controller.builtin_probe or rng.choice(["box-cast" if shape == "box" else "near-far", "ray"])
    body = Capsule((0, 0.02), shape=shape, size=(0.8, 1.2))
    scene = Scene(rough_level(rng), body, units=Units(32))
    scene = controller.with_settings(scene, {name: rng.choice(values) for name, values in choices.items()})
    if not controller.builtin_probe:
        scene = PROBES[probe].with_settings(scene, {"reach": rng.choice([0.03, 0.1, 0.5])})
    inputs = hold(0, 6) + hold(1, rng.randrange(10, 50)) + hold(0, 15) + hold(1, 60, jump=rng.random() < 0.5)
    return recorded(Setup(scene, World(scene), PROBES[probe], controller), body.position, inputs)


def other_values(value, name):
    if isinstance(value, bool):
        return [not value]
    if "angle" in name:
        return [1, 89]
    if name.endswith(("_rays", "_slides")):
        return [1, 2 * value, 8 * value]
    return [0.0, value / 4, value * 2, value * 16, value + 1.2, value + 20]


def outcome(setup, run, index, lead):
    state = run.state_before(max(index - lead, 0))
    for each in range(max(index - lead, 0), index + 1):
        state = advance(setup, state, input_at(run.frames, each), silent=True).state
    return state.position, state.velocity, state.grounded


def changes_the_frame(run, cause, name):
    setup = run.setup
    owner = setup.controller if name in setup.controller.settings_in(setup.scene) else setup.probe
    scenes = (
        owner.with_settings(setup.scene, {name: value})
        for value in other_values(owner.settings_in(setup.scene)[name], name)
    )
    # The gap that the flag is lost by has grown over the frames before, in which the clamp would have acted.
    lead = 2 if name == "clamping" else 0
    before = outcome(setup, run, cause.frame, lead)
    return any(outcome(replace(setup, scene=scene), run, cause.frame, lead) != before for scene in scenes)


@pytest.mark.parametrize("name", CHOICES)
def test_a_setting_that_a_cause_names_changes_its_frame(own, name):
    controller = CONTROLLERS.get(name) or loaded(own, template(name))
    named, idle = 0, []
    for seed in SEEDS[: 5 if controller.is_users else None]:
        run = random_run(controller, CHOICES[name], seed)
        for event in {each.kind: each for each in events_in(run)}.values():
            cause = cause_of(run, event)
            named += len(cause.settings)
            idle += [
                (seed, event.kind, each, cause.text)
                for each in cause.settings
                if not changes_the_frame(run, cause, each)
            ]
    assert named
    assert not idle
