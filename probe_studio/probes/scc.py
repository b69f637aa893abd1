"""The ground probe of Roystan Ross's Super Character Controller 2.0, in 2D, with its defects.

Wherever a defect shapes the answer, the reason names it.
"""

from typing import NamedTuple

from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import LIFT, REACH, Probe
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import DEFAULT_STAND_ANGLE, Collider, GroundState
from probe_studio.scene.vector import DOWN, ORIGIN, UP, Vec2, downhill, heading, tilt
from probe_studio.tracing.narration import degrees_beside
from probe_studio.tracing.parameters import Parameter
from probe_studio.tracing.stages import IDEAS
from probe_studio.tracing.steps import Role
from probe_studio.tracing.tracer import Tracer

SKIN = Parameter("skin", 0.01, 1e-6, 1.0, "The gap kept above the ground, and the offset of the rays")

_FAR_LINE = heading(80)  # farHit starts on a line that rises from the contact at this angle.
_FAR_OFFSETS = 3  # farHit starts this many of nearHit's offsets along that line.
_VERTICAL = 1e-5  # A face whose normal has less y than this is upright.
# How far off the axis a contact is steady, in radii: on a level face, and on one of `_STEADY_TILT` or more.
_STEADY_LEVEL, _STEADY_STEEP, _STEADY_TILT = 0.5, 0.85, 60.0
# In radii. A simulated ray that lands further from the sphere's contact found something else.
_SAME_SPOT = 0.05

# The original never checks three of its casts for a miss, and reads on with zeros.
BLANK = Hit(ORIGIN, ORIGIN, 0.0, Collider("", [(0, 0), (1, 0)], stand_angle=DEFAULT_STAND_ANGLE))  # type: ignore[arg-type]


Defect = tuple[Role | None, str]  # The role of the step at fault, if it does harm, and what goes wrong.


class Records(NamedTuple):
    collider: Collider
    primary: Hit
    near: Hit | None = None
    far: Hit | None = None
    flush: Hit | None = None
    step: Hit | None = None


def scc(world: Tracer, capsule: Capsule, reach: float, lift: float, skin: float) -> Ground:
    defects: list[Defect] = []
    records = _cast(world, capsule, lift, skin, defects)
    if records is None:
        why = "Neither the sphere cast nor the fallback ray found anything."
        return Ground("air", _with_defects(world, why, defects))
    world.hits = {name: None if (hit := getattr(records, name)) is BLANK else hit for name in world.hits}
    state, normal, why = _verdict(world, capsule, records, reach, defects)
    primary = records.primary
    world.note("Verdict", why, None if primary is BLANK else primary.point)
    return Ground(
        state, _with_defects(world, why, defects), primary.distance, primary.point, normal, records.collider
    )


def _cast(world: Tracer, capsule: Capsule, lift: float, skin: float, defects: list[Defect]) -> Records | None:
    radius, soles = capsule.radius, capsule.feet - (0.0, capsule.radius)

    def simulate(label: str, normal: Vec2) -> Hit | None:
        side = 0.0 if abs(normal.y) <= _VERTICAL else 1.0 if normal.y > 0 else -1.0
        spot = world.simulate_contact(capsule, Vec2(normal.x * side, normal.y))
        hit = world.raycast(spot + UP * lift, DOWN, label=label)
        return hit and hit._replace(distance=hit.distance - lift - skin)

    origin = capsule.feet + UP * lift
    sphere = world.sphere_cast(origin, max(radius - lift * lift, 0.0), DOWN, label="sphere")
    if world.skipped:
        defects.append(("cast", f"its sphere starts inside {world.skipped[0].quoted} and so never sees it"))
    if sphere is None:
        ray = world.raycast(origin, DOWN, label="fallback")
        return ray and Records(ray.collider, simulate("simulated", ray.normal) or ray)

    primary = simulate("simulated", sphere.normal) or BLANK
    if primary is BLANK:
        missed = "the simulated ray missed, and the miss is read as a hit at the world's origin, 0 m away"
        defects.append(("simulated", missed))
    elif (primary.point - sphere.point).length > _SAME_SPOT * radius + lift:
        away = world.length((primary.point - sphere.point).length)
        defects.append(
            ("simulated", f"the simulated ray landed {away} from the sphere's contact, on something else")
        )
    if abs(primary.point.x - soles.x) < skin:
        return Records(sphere.collider, primary)

    inward = (soles - primary.point).unit().x * skin
    near_origin = primary.point + (inward, skin)
    far_origin = primary.point + Vec2(-inward * _FAR_LINE.x, abs(inward) * _FAR_LINE.y) * _FAR_OFFSETS
    near = world.raycast(near_origin, DOWN, label="near") or BLANK
    far = world.raycast(far_origin, DOWN, label="far") or BLANK

    stand_angle, flush, step = sphere.collider.stand_angle, None, None
    if _tilt(primary) > stand_angle and primary.normal.x:
        foot = world.raycast(primary.point + primary.normal * skin, downhill(primary.normal), label="wall")
        flush = foot and simulate("flush", foot.normal)
    if _tilt(near) > stand_angle or near.distance > lift:
        if _tilt(near) <= near.collider.stand_angle:
            step = near
        elif near.normal.x:
            step = world.raycast(near_origin, downhill(near.normal), label="step")
    return Records(sphere.collider, primary, near, far, flush, step)


def _verdict(
    world: Tracer, capsule: Capsule, records: Records, reach: float, defects: list[Defect]
) -> tuple[GroundState, Vec2 | None, str]:
    collider, primary, near, far, flush, step = records
    limit = collider.stand_angle
    side = "below" if primary.distance > -NOTICEABLE else "nearer than its skin"
    found = f"{collider.quoted} is {world.length(abs(primary.distance))} {side}"

    def supports(hit: Hit) -> bool:
        return hit.distance < reach and _tilt(hit) < limit

    def off_axis(hit: Hit) -> float:
        return abs(hit.point.x - capsule.position.x)

    def steady_within(hit: Hit) -> float:
        steepness = min(_tilt(hit) / _STEADY_TILT, 1)
        return capsule.radius * (_STEADY_LEVEL + (_STEADY_STEEP - _STEADY_LEVEL) * steepness)

    if primary.distance > reach:
        return "air", None, f"{found}, past the reach of {world.length(reach)}."
    if near is None or far is None:
        if _tilt(primary) > limit and primary is not BLANK:
            defects.append(("cast", f"a face of {_tilt(primary):.1f}° is taken without the angle filter"))
        return "ground", primary.normal, f"{found}, and needs no edge test."

    if far is not BLANK:
        # The original tests farHit by the first collider's angle.
        world.can_stand_on(far._replace(collider=collider), "farHit")
    elif _tilt(primary) > limit and primary is not BLANK:
        world.can_stand_on(primary._replace(collider=collider), "the contact")
    if _tilt(far) > limit:
        if far is BLANK:
            # Beside a real wall, that mistake happens to give the right answer.
            missed = "farHit missed, and the miss is read as a wall of 90°"
            defects.append((None if _tilt(primary) > limit else "far", missed))
        angle = degrees_beside(_tilt(far), limit, False)
        wall = f"farHit reads {angle}, over the stand angle of {limit:g}°: a wall."
        if flush and flush.distance >= reach:
            below = world.length(flush.distance)
            return "steep", None, f"{wall} The ground beneath is {below} below, past the reach."
        if flush and supports(flush):
            if flush.distance - primary.distance > NOTICEABLE:
                hangs = "it gives the distance to the wall and not to the ground beneath, so the body hangs"
                defects.insert(0, ("wall", hangs))
            return "ground", flush.normal, f"{wall} Ground found {world.length(flush.distance)} below."
        return "steep", None, f"{wall} No ground was found beneath it."

    world.mark_steady_zone(capsule, steady_within(far), primary.point, steady_within(near))
    steady = off_axis(primary) <= steady_within(far)
    footing = (
        f"farHit reads {_tilt(far):.1f}°, and the contact is {world.length(off_axis(primary))} off the axis, "
        f"{'within' if steady else 'past'} the {world.length(steady_within(far))} that counts as steady."
    )
    if steady:
        return "ground", far.normal, f"{found}. {footing}"
    if supports(near) and off_axis(near) > steady_within(near):
        return "ledge", near.normal, f"{footing} nearHit gives support at {_tilt(near):.1f}°."
    if step and supports(step):
        return "ledge", step.normal, f"{footing} A step {world.length(step.distance)} below gives support."

    if _tilt(primary) > limit and not flush:
        behind = "farHit started behind the wall and hit the ground there, so the wall is taken for a ledge"
        defects.append(("far", behind))
    elif _tilt(primary) > limit:
        defects.append(
            ("far", "farHit started behind the wall, so the ground found beneath it is never used")
        )
    elif supports(near):
        refused = (
            "the contact is outside the steady zone, and the walkable face that nearHit found is rejected"
        )
        defects.append(("steady", refused))
    return "air", None, f"{footing} Nothing else gives support."


def _tilt(hit: Hit) -> float:
    return 90.0 if hit is BLANK else tilt(hit.normal)


def _with_defects(world: Tracer, reason: str, defects: list[Defect]) -> str:
    """The defect that matters most comes first."""
    for role, text in defects:
        if role:
            world.mark_defect(role, f"{text[0].upper()}{text[1:]}.".replace("FarHit", "farHit"))
    return reason + "".join(f" Defect of the original: {text}." for _, text in defects)


PROBE = Probe(
    "scc",
    "Super Character Controller 2.0 as shipped, defects included",
    scc,
    (REACH, LIFT, SKIN),
    title="Original Unity code",
    controller="scc",
    batched=True,
    for_round_feet=True,
    ideas=IDEAS,
)
