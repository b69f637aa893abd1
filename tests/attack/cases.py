"""A level and a character from a seed: both healthy, or with one fault planted at a known place."""

import math
import random
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from probe_studio import Capsule, Scene, Vec2, World
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.controllers.step import Setup
from probe_studio.plugins.controller_code import ControllerCode
from probe_studio.plugins.user_code import UserSource
from probe_studio.plugins.user_controller import UserController, template
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs.scripts import Script
from probe_studio.scene.player import Held
from probe_studio.scene.units import METRES, Units
from tests.attack import levels

BODIES = ("spheres", "capsule", "box")
CHARACTERS = ("swept", "scc", "godot4", "rigidbody", "godot_script.py", "simple.py", "box_and_rays.py")
STEEPEST = 38  # Degrees. Healthy slopes are floors to every character.


class Case(NamedTuple):
    setup: Setup
    about: str
    floor_angle: float  # The steepest slope that the character takes for a floor.
    rest: float  # The most room that it leaves under its soles, when it stands on the level.
    symptom: str = ""  # What the oracle must see of a planted fault.
    witness: Script | None = None  # A run that meets the fault.
    place: tuple[float, float] = (-math.inf, math.inf)  # The xs between which the fault lies.


@cache
def users(name, edits=()):
    """A template, with some of its text replaced. It runs in this process, as in an audit's worker."""
    text, path = template(name.removesuffix(".py")), Path(name)
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    code = ControllerCode(UserSource(ControllerCode, path, text, 0, math.inf, math.inf))
    fields = {"function": code, "parameters": code.parameters, "uses_move_and_slide": "godot" in name}
    return UserController(path).controller._replace(**fields)


class Draft:
    """A healthy character and the start of its level, for a fault to change."""

    def __init__(self, rng, character, shape):
        self.rng, self.character, self.shape, self.edits = rng, character, shape, ()
        self.is_godot = character.startswith("godot")
        scale = rng.choice((16, 32, 64, 100))
        self.units = Units(scale, True) if self.is_godot or rng.random() < 0.3 else METRES
        self.width = round(rng.uniform(0.5, 1.0) * scale) / scale
        self.height = round(self.width * rng.uniform(1.2, 2.0) * scale) / scale
        self.level = levels.Builder(rng, self.width, self.height, STEEPEST)
        self.sections = [*levels.LEVEL_SECTIONS, *levels.SLOPING_SECTIONS]
        self.form = rng.choice(("solid", "solid", "loop", "line", "blocks"))
        self.speed, self.rate = self.width * rng.uniform(5, 10), rng.choice((50, 60, 60, 120))
        self.stride, gravity, jump = self.speed / self.rate, rng.uniform(20, 40), 1.8 * self.height
        # In one frame the body may leave the steepest slope up and come over the steepest slope down.
        snap = 2.2 * self.stride * math.tan(math.radians(STEEPEST))
        self.probe, self.probe_settings = "box-cast" if shape == "box" else "near-far", {}
        self.floor_angle, self.rest = 80.0, 0.002
        self.settings = {"frame_rate": self.rate, "gravity": gravity}
        if character in ("swept", "scc"):
            self.settings |= {"walk_speed": self.speed, "jump_height": jump}
            self.probe_settings["reach"] = snap
        else:
            self.settings |= {"speed": self.speed, "jump_speed": math.sqrt(2 * gravity * jump)}
        if character == "scc" and shape != "box":
            self.probe, self.rest = "scc", 0.012
        elif self.is_godot:
            self.probe, self.floor_angle, self.rest = "godot4", 45.6, 0.1 / scale
            self.settings["floor_snap_length"] = snap
        elif character == "rigidbody":
            # No friction suits both slopes and walls, and any seam may catch a rigid body.
            self.probe_settings["reach"], self.rest, self.settings["friction"] = 0.05, 0.021, 0.0
            self.sections, self.form = list(levels.LEVEL_SECTIONS), rng.choice(("solid", "loop", "line"))
        elif character == "simple.py":
            self.settings["snap_length"] = snap
        elif character == "box_and_rays.py":
            self.floor_angle = 60.0

    def keep_level(self):
        """For a fault of the character that any slope would show."""
        self.sections = [each for each in self.sections if each in levels.LEVEL_SECTIONS]

    def add_sections(self, count):
        for section in self.rng.choices(self.sections, k=count):
            self.level.add(section)

    def across(self, section):
        """Adds the section. Returns a start before it, the keys that walk over it, and its ends."""
        first, last = self.level.add(section)
        frames = math.ceil((last[0] - first[0] + 2 * self.width) / self.stride) + 40
        return (first[0] - 1.5 * self.width, first[1]), [Held(1, frames=frames)], (first[0], last[0])

    def case(self, symptom="", start=None, keys=(), place=None):
        rng = self.rng
        side = rng.choice((1, -1))
        offset = np.round([rng.uniform(-1, 1), rng.uniform(-0.2, 0.2)], 3) * rng.choice((0, 10, 500))

        def moved(points):
            return np.multiply(points, (side, 1)) + offset

        def soles(point):
            return Vec2(*moved(point).tolist()) + (0.0, 0.7 * self.rest)

        colliders = [replace(each, points=moved(each.points)) for each in self.level.colliders(self.form)]
        body = Capsule(soles((self.width, 0))).reshaped(self.shape, self.width, self.height)
        own = users(self.character, self.edits) if self.character.endswith(".py") else None
        scene = Scene(
            colliders, body, units=self.units, probe=self.probe, controller="" if own else self.character
        )
        scene = (own or CONTROLLERS[self.character]).with_settings(scene, self.settings)
        scene = PROBES[self.probe].with_settings(scene, self.probe_settings)
        about = f"{self.form} of {', '.join(self.level.sections)}"
        case = Case(Setup(scene, World(scene), PROBES[self.probe], own), about, self.floor_angle, self.rest)
        if not symptom:
            return case
        inputs = Held(frames=10), *(replace(each, move=each.move * side) for each in keys)
        xs = sorted(side * x + offset[0] for x in place)
        return case._replace(symptom=symptom, witness=Script(soles(start), inputs), place=tuple(xs))


def lip(draft):
    def lip(level):
        level.go(0, draft.height * draft.rng.uniform(0.02, 0.08))

    return "stalled", *draft.across(lip)


def seam(draft):
    def seams(level):
        for _ in range(12):
            level.flat(1.25)

    draft.form, draft.sections = "blocks", [levels.roof]
    start, keys, place = draft.across(seams)
    return "stalled", (start[0], start[1] + draft.height / 4), [Held(frames=30), *keys], place


def short_snap(draft):
    degrees = draft.rng.uniform(20, STEEPEST)
    short = draft.stride * math.tan(math.radians(degrees)) * draft.rng.uniform(0.2, 0.6)
    if draft.character in ("swept", "scc"):
        draft.probe_settings["reach"] = short
    else:
        draft.settings["floor_snap_length" if draft.is_godot else "snap_length"] = short
    draft.keep_level()
    return "airborne", *draft.across(_descent(degrees))


def no_clamp(draft):
    draft.settings["clamping"] = False
    draft.keep_level()
    return "airborne", *draft.across(_descent(draft.rng.uniform(20, STEEPEST)))


def wedge(draft):
    def wedge(level):
        degrees = draft.rng.uniform(52, 72)
        level.ramp(-degrees, 1.5)
        level.ramp(degrees, 1.5)

    first, last = draft.level.add(wedge)
    return "hanging", ((first[0] + last[0]) / 2, first[1]), [Held(frames=120)], (first[0], last[0])


def friction_hang(draft):
    def cliff(level):
        level.go(0, 4 * draft.height)

    # Each step presses the body to the wall at its speed, and friction must outweigh one step of gravity.
    draft.settings["friction"] = (
        draft.rng.uniform(1.5, 4) * draft.settings["gravity"] / draft.rate / draft.speed
    )
    draft.sections = [levels.tiles, levels.shelf]
    start, keys, place = draft.across(cliff)
    return "hanging", start, [*keys, Held(1, True, 20), Held(1, frames=90)], place


def idle_slide(draft):
    draft.settings["friction"], draft.sections = draft.rng.uniform(0, 0.2), [levels.tiles, levels.shelf]
    if draft.is_godot:
        draft.edits = ((" y -= gravity * dt\n", " pass\n    y -= gravity * dt\n"),)
        draft.settings["floor_stop_on_slope"] = False
        del draft.settings["friction"]
    return "sliding", *_standing_on_a_slope(draft, [Held(frames=40)])


def short_check(draft):
    """A ray from the middle of a box is too short for a slope, on which the box rests on a corner."""
    draft.probe, draft.probe_settings["reach"], draft.settings["friction"] = "ray", 0.04, 1.0
    draft.sections = [levels.tiles]
    return "refused", *_standing_on_a_slope(draft, _WAIT_AND_JUMP)


def narrow_check(draft):
    def ledge(level):
        level.go(0, -2 * draft.height)

    draft.probe = "ray"
    (x, y), _ = draft.level.add(ledge)
    return "refused", (x + 0.3 * draft.width, y), _WAIT_AND_JUMP, (x, x)


def wide_check(draft):
    def cliff(level):
        level.go(0, 4 * draft.height)

    draft.probe, draft.probe_settings["reach"] = "foot-circle", draft.width * draft.rng.uniform(0.56, 0.7)
    start, keys, place = draft.across(cliff)
    return "grounded in the air", start, [*keys, Held(1, True, 20), Held(1, frames=60)], place


def sinking(draft):
    draft.probe = "ray"
    draft.keep_level()
    return "sunk", *_standing_on_a_slope(draft, [Held(frames=20)])


def refuses_slopes(draft):
    draft.edits = (("if input.jump and", "if input.jump and world.get_floor_normal().y > 0.99 and"),)
    draft.keep_level()
    return "refused", *_standing_on_a_slope(draft, _WAIT_AND_JUMP)


def refuses_a_layer(draft):
    """The ground check's mask lacks one stretch of a level floor."""

    def mat(level):
        (x, y), length = level.end, draft.width * draft.rng.uniform(2, 4)
        level.go(0, -draft.height)
        level.go(length)
        level.go(0, draft.height)
        level.block("mat", x, y - draft.height, x + length, y)

    mask = "not any(each.name == 'mat' for each in world.overlap(capsule.position, 0.05))"
    draft.edits = (("if input.jump and", f"if input.jump and {mask} and"),)
    first, last = draft.level.add(mat)
    return "refused", ((first[0] + last[0]) / 2, first[1]), _WAIT_AND_JUMP, (first[0], last[0])


def tunnelling(draft):
    """A rising body is not tested against the level, and a thin roof is within its jump."""

    def thin_roof(level):
        x, y = level.end
        level.flat()
        level.block("thin roof", x, y + 1.2 * draft.height, level.end[0], y + 1.3 * draft.height)

    rises = "    if y > 0:\n        return state.position + (x * dt, y * dt), (x, y), False\n"
    draft.edits = (
        ("    return world.move_and_slide(state", f"{rises}    return world.move_and_slide(state"),
    )
    draft.sections = [levels.tiles]
    first, last = draft.level.add(thin_roof)
    return "through", ((first[0] + last[0]) / 2, first[1]), _WAIT_AND_JUMP, (first[0], last[0])


def drops_through(draft):
    """The body is pushed down a little as it lands, as when a script gives its shape back its full height."""
    push = f"(0, {0.3 * draft.height})"
    landing = (
        "    was_on_floor, after = world.is_on_floor(), world.move_and_slide(state, (x, y))\n"
        "    on_shelf = any(each.one_way for each in world.overlap(after.position, 0.05))\n"
        "    lands = on_shelf and world.is_on_floor() and not was_on_floor and y < -2\n"
        f"    return after._replace(position=after.position - {push}) if lands else after"
    )
    draft.edits = (("    return world.move_and_slide(state, (x, y))", landing),)
    first, last = draft.level.add(levels.shelf)
    return "through", ((first[0] + last[0]) / 2, first[1]), _WAIT_AND_JUMP, (first[0], last[0])


def flicker(draft):
    draft.settings["gravity_when_grounded"] = False
    x, y = draft.level.end
    return "flickering", (x - draft.width, y), [Held(frames=40)], (0, x)


_WAIT_AND_JUMP = Held(frames=40), Held(0, True, 30), Held(frames=120)


def _descent(degrees):
    def descent(level):
        level.ramp(-degrees, 7)

    return descent


def _standing_on_a_slope(draft, keys):
    degrees = draft.rng.uniform(20, STEEPEST)
    (left, top), (right, bottom) = draft.level.add(_descent(degrees))
    half, angle = draft.width / 2, math.radians(degrees)
    lift = half * (math.tan(angle) if draft.shape == "box" else 1 / math.cos(angle) - 1)
    return ((left + right) / 2, (top + bottom) / 2 + lift), keys, (left, right)


_GODOT, _ROUND = ("godot4", "godot_script.py"), ("spheres", "capsule")
# Each fault, with the characters and the bodies that can have it.
FAULTS = {
    fault.__name__.replace("_", "-"): (fault, characters, bodies)
    for fault, characters, bodies in (
        (lip, tuple(each for each in CHARACTERS if each != "scc"), ("box",)),
        (seam, ("rigidbody",), ("box",)),
        (short_snap, ("swept", "scc", *_GODOT, "simple.py"), BODIES),
        (no_clamp, ("swept", "scc"), BODIES),
        (wedge, _GODOT, BODIES),
        (friction_hang, ("rigidbody",), BODIES),
        (idle_slide, ("rigidbody", "godot_script.py"), BODIES),
        (short_check, ("rigidbody",), ("box",)),
        (narrow_check, ("rigidbody",), ("box",)),
        (wide_check, ("rigidbody",), BODIES),
        (sinking, ("swept",), _ROUND),
        (refuses_slopes, ("godot_script.py",), BODIES),
        (refuses_a_layer, ("godot_script.py",), BODIES),
        (tunnelling, ("godot_script.py",), BODIES),
        (drops_through, ("godot_script.py",), BODIES),
        (flicker, ("box_and_rays.py",), ("box",)),
    )
}
# Every fault, character and body that go together. The box with rays takes any body for its bounds.
KINDS = [
    ("healthy", character, body)
    for character in CHARACTERS
    for body in (("box",) if character == "box_and_rays.py" else BODIES)
] + [
    (name, each, body)
    for name, (_, characters, bodies) in FAULTS.items()
    for each in characters
    for body in bodies
]


def case_of(fault, character, body, seed):
    draft = Draft(random.Random(f"{fault} {character} {body} {seed}"), character, body)
    if fault == "healthy":
        draft.add_sections(4)
        return draft.case()
    draft.level.add(levels.tiles)
    planted = FAULTS[fault][0](draft)
    draft.add_sections(1)
    return draft.case(*planted)
