"""Judging a probe's answer by what the geometry makes certain. What is not certain is no fault."""

from typing import Literal, NamedTuple

from probe_studio.common.wording import FAULT_TITLES
from probe_studio.physics.faces import Contact
from probe_studio.physics.support import Support, find_support
from probe_studio.physics.sweep import overlapped_by
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.physics.world import World
from probe_studio.probes.exact import SPOT_WORDS
from probe_studio.probes.probe import ProbeRun
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider, Scene
from probe_studio.scene.units import Units
from probe_studio.scene.vector import UP, Vec2, angle_between, tilt

FaultKind = Literal["false-air", "false-ground", "wrong-normal", "sinks", "hovers"]

DISTANCE_TOLERANCE = NOTICEABLE
NORMAL_TOLERANCE = 1.0  # Degrees.
_NEAR_THE_REACH = 50 * NOTICEABLE  # This far past the reach, a probe's own offsets may still find support.


class Fault(NamedTuple):
    kind: FaultKind
    amount: float = 0.0  # Metres, or degrees for a normal.
    true_normal: Vec2 | None = None

    def label(self, units: Units) -> str:
        if self.kind in ("sinks", "hovers"):
            return f"{self.kind} {units.length(self.amount)}"
        if self.kind == "wrong-normal":
            return f"normal off by {self.amount:.1f}°"
        return FAULT_TITLES[self.kind].lower()

    def explain(self, units: Units) -> str:
        return {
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
    overlapped, support = overlapped_by(world.geometry, capsule), find_support(world.geometry, capsule)
    if support is None or not support.faces or support.spot == "wedge":
        return Truth(overlapped, support, (), strict_ledges)
    normals = [face.normal for face in support.faces]
    # A box's cast is a little thinner than the box, and so may meet a face that the box only just misses.
    for each in _contacts_near(world, capsule, support, DISTANCE_TOLERANCE) if capsule.is_a_box else ():
        normals += [each.face.normal] * each.face.standable + [UP] * (each.normal == UP)
    return Truth(overlapped, support, tuple(dict.fromkeys(normals)), strict_ledges)


def truth_in(scene: Scene, world: World, capsule: Capsule) -> Truth:
    return find_truth(world, capsule, strict_ledges=scene.strict_ledges)


def find_faults(world: World, run: ProbeRun, truth: Truth) -> tuple[Fault, ...]:
    ground, support, reach = run.ground, truth.support, run.settings["reach"]
    if truth.overlapped or run.error:
        return ()
    if support is None or support.drop > reach + run.skin + DISTANCE_TOLERANCE:
        return (Fault("false-ground"),) if ground.grounded else ()
    if support.spot == "wall":
        certain = ground.grounded and not _support_is_near(world, run.capsule, support, reach)
        return (Fault("false-ground"),) if certain else ()
    if is_borderline(support):
        return ()
    expected = support.drop - run.skin
    if not ground.grounded:
        certain = (support.spot != "ledge" or truth.ledge_counts) and expected <= max(
            reach - DISTANCE_TOLERANCE, -run.skin
        )
        return (Fault("false-air"),) if certain else ()

    faults = []
    error = 0.0 if ground.distance is None else ground.distance - expected
    if abs(error) > DISTANCE_TOLERANCE:
        faults.append(Fault("sinks" if error > 0 else "hovers", abs(error)))
    if (normal := ground.normal) is not None and truth.normals:
        allowed = list(truth.normals)
        nearest = min(allowed, key=lambda each: angle_between(each, normal))
        if support.spot == "ledge":
            allowed += [
                each.face.normal
                for each in _contacts_near(world, run.capsule, support, reach)
                if each.face.standable
            ]
        if not normal.length or min(angle_between(each, normal) for each in allowed) > NORMAL_TOLERANCE:
            faults.append(
                Fault("wrong-normal", angle_between(nearest, normal) if normal.length else 90, nearest)
            )
    return tuple(faults)


def is_borderline(support: Support) -> bool:
    """Spots on the border between two rows of the table, where the answer of either is right."""
    if support.hold < DISTANCE_TOLERANCE:
        return True  # A box's cast must be a little thinner than the box, or it would catch on walls.
    if support.others and support.contact.collider.one_way:
        return True  # No cast from one contact can feel upwards for a one-way collider.
    if support.spot != "ledge":
        return False
    if any(not hit.collider.can_stand_on(hit.normal) for hit in support.others):
        return True
    limit = max(hit.collider.stand_angle for hit in (support.contact, *support.faces))
    return tilt(support.contact.normal) > limit - NORMAL_TOLERANCE / 2


def _contacts_near(world: World, capsule: Capsule, support: Support, reach: float) -> list[Contact]:
    """The faces within `reach` of the feet, once they have dropped to their first touch."""
    return world.geometry.contacts(capsule.parts[0].shape, capsule.feet - (0.0, support.drop), reach)


def _support_is_near(world: World, capsule: Capsule, support: Support, reach: float) -> bool:
    """Is there a standable face, a tip to perch on, or something opposite to be wedged against?"""
    near, centre = (
        _contacts_near(world, capsule, support, reach + _NEAR_THE_REACH),
        capsule.feet - (0.0, support.drop),
    )
    if any(each.normal.x * support.contact.normal.x <= 0 or each.face.standable for each in near):
        return True
    ends = [(each.face.a, each.face.b) for each in near]
    tops = {max(pair, key=lambda end: end.y) for pair in ends} - {
        min(pair, key=lambda end: end.y) for pair in ends
    }
    half, radius = capsule.parts[0].shape
    beyond_the_core = (
        Vec2(max(abs(x - centre.x) - half.x, 0), max(centre.y - y - half.y, 0))
        for x, y in tops
        if y < centre.y
    )
    return any(each.length <= radius + reach + _NEAR_THE_REACH for each in beyond_the_core)


def expectation(run: ProbeRun, truth: Truth, units: Units) -> str:
    """What the geometry says, in words."""
    support, reach = truth.support, run.settings["reach"]
    if support is None or support.drop > reach + run.skin + DISTANCE_TOLERANCE:
        return f"Not grounded: nothing is within {units.length(reach)} below the feet."
    touch = f"the feet touch {SPOT_WORDS[support.spot]}, on {support.contact.collider.quoted}"
    if support.spot == "wall":
        return f"Not grounded: {touch}, at {tilt(support.contact.normal):.1f}°."
    tilts = " or ".join(
        f"{each:.1f}°" for each in sorted({round(tilt(face.normal), 1) for face in support.faces})
    )
    normal = f" and tilt {tilts}" if tilts and support.spot != "wedge" else ""
    verdict = "If grounded," if support.spot == "ledge" and not truth.ledge_counts else "Grounded,"
    return f"{verdict} at distance {units.length(support.drop - run.skin)}{normal}: {touch}."
