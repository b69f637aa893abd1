"""Judging a probe's answer by what the geometry makes certain. What is not certain is no fault."""

from typing import Literal, NamedTuple

from probe_studio.physics import certainty
from probe_studio.physics.certainty import (
    contacts_near,
    hidden_floor,
    is_borderline,
    judged_support,
    required_verdict,
)
from probe_studio.physics.hit import Hit
from probe_studio.physics.support import Support
from probe_studio.physics.sweep import overlapped_by
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.physics.world import World
from probe_studio.probes.exact import SPOT_WORDS
from probe_studio.probes.probe import ProbeRun
from probe_studio.scene.body import Capsule
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.model import Collider, Scene
from probe_studio.scene.units import Units
from probe_studio.scene.vector import UP, Vec2, angle_between, tilt

FaultKind = Literal["false-air", "false-ground", "floor-lost", "wrong-normal", "sinks", "hovers"]
FAULT_TITLES = {
    **{name: EVENT_KINDS[name].title for name in ("false-air", "false-ground")},
    "floor-lost": "Misses the ground by a wall",
    "sinks": "Sinks",
    "hovers": "Hovers",
    "wrong-normal": "Wrong normal",
}

DISTANCE_TOLERANCE = NOTICEABLE
WALL_TOLERANCE = 5 * NOTICEABLE  # Beneath a wall, a probe's distance to the floor may be this far out.
NORMAL_TOLERANCE = certainty.NORMAL_TOLERANCE


class Fault(NamedTuple):
    kind: FaultKind
    amount: float = 0.0  # Metres, or degrees for a normal.
    true_normal: Vec2 | None = None
    floor: Hit | None = None  # The feet meet a wall first, and the fault concerns this floor beneath it.

    def label(self, units: Units) -> str:
        if self.floor and self.kind == "hovers":
            return f"hangs {units.length(self.amount)}"
        if self.kind in ("sinks", "hovers"):
            return f"{self.kind} {units.length(self.amount)}"
        if self.kind == "wrong-normal":
            return f"normal off by {self.amount:.1f}°"
        return FAULT_TITLES[self.kind].lower()

    def explain(self, units: Units) -> str:
        if self.floor and self.kind == "hovers":
            floor = self.floor.collider.quoted
            return f"The body would stay by the wall, {units.length(self.amount)} above {floor}."
        return {
            "floor-lost": "The floor is within its reach, but it stops at the wall and looks no further.",
            "false-air": "It finds no ground, but the feet are supported.",
            "false-ground": "It says grounded, but nothing supports the feet.",
            "wrong-normal": "No face here has the normal that it reports.",
            "sinks": f"Moving by its distance would put the body {units.length(self.amount)} too low.",
            "hovers": f"Moving by its distance would leave the body {units.length(self.amount)} too high.",
        }[self.kind]


class Truth(NamedTuple):
    """What the geometry says of one pose, whichever probe is asked."""

    overlapped: tuple[Collider, ...]  # Where the capsule does not fit, nothing is certain.
    support: Support | None
    normals: tuple[Vec2, ...] = ()  # A probe may report any of these. With none, its normal is not judged.
    ledge_counts: bool = False  # A probe that refuses a ledge is wrong.

    @property
    def is_plain(self) -> bool:
        """Is the body clear of the level, and firmly on one face or, with a flat sole, one corner?"""
        support = None if self.overlapped else self.support
        return support is not None and support.spot in ("face", "corner") and not is_borderline(support)


def find_truth(world: World, capsule: Capsule, *, strict_ledges: bool = False) -> Truth:
    overlapped, support = overlapped_by(world.geometry, capsule), judged_support(world.geometry, capsule)
    if support is None or not support.faces or support.spot == "wedge":
        return Truth(overlapped, support, (), strict_ledges)
    normals = [face.normal for face in support.faces]
    # A box's cast is a little thinner than the box, and so may meet a face that the box only just misses.
    if capsule.is_box:
        for each in contacts_near(world.geometry, capsule, support, DISTANCE_TOLERANCE):
            normals += [each.face.normal] * each.face.standable + [UP] * (each.normal == UP)
    return Truth(overlapped, support, tuple(dict.fromkeys(normals)), strict_ledges)


def truth_in(scene: Scene, world: World, capsule: Capsule) -> Truth:
    return find_truth(world, capsule, strict_ledges=scene.strict_ledges)


def find_faults(world: World, run: ProbeRun, truth: Truth) -> tuple[Fault, ...]:
    ground, support, reach = run.ground, truth.support, run.settings["reach"]
    if truth.overlapped or run.error:
        return ()
    if floor := floor_to_find(world, run, truth):
        return _faults_beneath_a_wall(run, floor)
    required = required_verdict(
        world.geometry, run.capsule, support, reach, run.skin, ledges=truth.ledge_counts
    )
    if required is not None and ground.grounded != required:
        return (Fault("false-air" if required else "false-ground"),)
    if support is None or not ground.grounded or support.spot == "wall" or is_borderline(support):
        return ()

    expected = support.drop - run.skin
    faults = []
    error = 0.0 if ground.distance is None else ground.distance - expected
    if abs(error) > DISTANCE_TOLERANCE:
        faults.append(Fault("sinks" if error > 0 else "hovers", abs(error)))
    if (normal := ground.normal) is not None and truth.normals:
        angles = [angle_between(each, normal) for each in truth.normals]
        angle, allowed = min(angles), angles
        if support.spot == "ledge" and angle > NORMAL_TOLERANCE:
            near = contacts_near(world.geometry, run.capsule, support, reach)
            allowed = angles + [
                angle_between(each.face.normal, normal) for each in near if each.face.standable
            ]
        if not normal.length or min(allowed) > NORMAL_TOLERANCE:
            nearest = truth.normals[angles.index(angle)]
            faults.append(Fault("wrong-normal", angle if normal.length else 90, nearest))
    return tuple(faults)


def floor_to_find(world: World, run: ProbeRun, truth: Truth) -> Hit | None:
    """The floor beneath a wall, if it is within the reach. Godot's snap is a move, which a wall stops."""
    if truth.support is None or truth.overlapped or run.probe.uses_move_and_slide:
        return None
    reach = run.settings["reach"] + run.skin - NOTICEABLE
    return hidden_floor(world.geometry, run.capsule, truth.support, reach)


def _faults_beneath_a_wall(run: ProbeRun, floor: Hit) -> tuple[Fault, ...]:
    if not run.ground.grounded:
        return (Fault("floor-lost", floor=floor),)
    error = 0.0 if run.ground.distance is None else run.ground.distance + run.skin - floor.distance
    fault = Fault("sinks" if error > 0 else "hovers", abs(error), floor=floor)
    return (fault,) if abs(error) > WALL_TOLERANCE else ()


def expectation(world: World, run: ProbeRun, truth: Truth, units: Units) -> str:
    """What the geometry says, in words."""
    support, reach = truth.support, run.settings["reach"]
    if support is None or support.drop > reach + run.skin + DISTANCE_TOLERANCE:
        return f"Not grounded: nothing is within {units.length(reach)} below the feet."
    if floor := floor_to_find(world, run, truth):
        wall = f"a wall of {tilt(support.contact.normal):.1f}°"
        distance = units.length(floor.distance - run.skin)
        return f"Grounded, at distance {distance}: the feet meet {wall} first, above {floor.collider.quoted}."
    touch = f"the feet touch {SPOT_WORDS[support.spot]}, on {support.contact.collider.quoted}"
    if support.spot == "wall":
        return f"Not grounded: {touch}, at {tilt(support.contact.normal):.1f}°."
    tilts = " or ".join(
        f"{each:.1f}°" for each in sorted({round(tilt(face.normal), 1) for face in support.faces})
    )
    normal = f" and tilt {tilts}" if tilts and support.spot != "wedge" else ""
    verdict = "If grounded," if support.spot == "ledge" and not truth.ledge_counts else "Grounded,"
    return f"{verdict} at distance {units.length(support.drop - run.skin)}{normal}: {touch}."
