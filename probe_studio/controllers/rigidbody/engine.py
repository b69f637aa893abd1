"""One step of Box2D, in a world of its own.

A lasting world cannot be copied, so no frame of it could be gone back to. This one is built from the body's
position, its velocity and its contacts' last impulses, among only the pieces that the step can reach.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import Box2D

from probe_studio.controllers.rigidbody.contacts import Impulse, SolvedContact, StepResult
from probe_studio.controllers.rigidbody.pieces import LINEAR_SLOP, LONGEST, SKIN, Piece, pieces_near
from probe_studio.physics.geometry import Geometry
from probe_studio.scene.body import Capsule
from probe_studio.scene.vector import ORIGIN, Vec2

VELOCITY_ITERATIONS = 8
POSITION_ITERATIONS = 3
_LONGEST_MOVE = Box2D.b2_maxTranslation  # Box2D slows a body that would go further in one step.
_ORIGIN_GRID = 128.0  # Metres. Box2D's origin follows the body on this grid, since it computes in float32.
_WAIST_INSET = 1.1 * LINEAR_SLOP  # The inset keeps a capsule's box off a wall that its ends rest on.
_DEEPEST_LANDING = 2 * SKIN + LINEAR_SLOP  # Feet that are deeper in a one-way collider are passing through.
_LEAST_UPWARD = 0.01  # A normal with less of an upward part than this is that of a side.


class Physics(NamedTuple):
    dt: float
    gravity: float
    friction: float


def step(
    geometry: Geometry,
    capsule: Capsule,
    velocity: Vec2,
    impulses: tuple[Impulse, ...],
    physics: Physics,
    *,
    traced: bool,
) -> StepResult:
    """`impulses` are those that the step before gave back."""
    low, high = capsule.corners
    falling = velocity - (0.0, physics.gravity * physics.dt)
    reach = min(falling.length * physics.dt, _LONGEST_MOVE) + 2 * SKIN
    while True:
        pad = Vec2(1.0, 1.0) * (reach + 3 * SKIN)
        simulation = _Simulation(pieces_near(geometry, low - pad, high + pad), capsule, velocity, physics)
        stepped = simulation.step(impulses, traced=traced)
        moved = (stepped.position - capsule.position).length
        if not moved > reach:
            return stepped
        reach = 2 * moved  # The body was pushed out, perhaps into a piece that was left out.


class _Simulation:
    """A Box2D world that lasts for one step. Its fixtures are known by their hashes."""

    def __init__(self, pieces: Iterable[Piece], capsule: Capsule, velocity: Vec2, physics: Physics) -> None:
        self._origin = Vec2(*(round(each / _ORIGIN_GRID) * _ORIGIN_GRID for each in capsule.position))
        self._world, self._dt = Box2D.b2World(gravity=(0.0, -physics.gravity)), physics.dt
        self._world.Step(
            physics.dt, 0, 0
        )  # Box2D would scale the impulses of its very first step to nothing.
        fixture = Box2D.b2FixtureDef()
        fixture.friction = physics.friction  # The geometric mean of two equal frictions is that friction.

        def attach(body: Any, shape: Any) -> int:
            fixture.shape = shape
            return hash(body.CreateFixture(fixture))

        level, span = self._world.CreateBody(Box2D.b2BodyDef()), LONGEST + capsule.width + capsule.height
        self._pieces = {
            attach(level, _shape_of(each.points, each.before, each.after, self._origin, span)): each
            for each in pieces
        }
        moving = Box2D.b2BodyDef()
        moving.type, moving.fixedRotation = Box2D.b2_dynamicBody, True
        moving.position, moving.linearVelocity = tuple(capsule.position - self._origin), tuple(velocity)
        self._body = self._world.CreateBody(moving)  # The mass is 1, so an impulse is a velocity.
        self._parts = [attach(self._body, shape) for shape in _shapes_of(capsule.at(ORIGIN))]

    def step(self, impulses: tuple[Impulse, ...], *, traced: bool) -> StepResult:
        if impulses:
            self._world.Step(0.0, 0, 0)  # A step of no time only finds the contacts.
            kept = {each.key: each[1:] for each in impulses}
            for key, point in self._contact_points():
                point.normalImpulse, point.tangentImpulse = kept.get(key, (0.0, 0.0))
        listener = None
        if traced or any(each.collider.one_way or each.collider.side_arc for each in self._pieces.values()):
            listener = self._world.contactListener = _Listener(self._pieces, self._parts[0], self._origin)
        self._world.Step(self._dt, VELOCITY_ITERATIONS, POSITION_ITERATIONS)
        position, velocity = _vector(self._body.position) + self._origin, _vector(self._body.linearVelocity)
        contacts = tuple(listener.contacts) if listener and traced else ()
        return StepResult(position, velocity, self._impulses(), contacts)

    def _impulses(self) -> tuple[Impulse, ...]:
        if self._world.contactCount < 2:  # A lone contact is solved exactly from a cold start.
            return ()
        return tuple(
            Impulse(key, point.normalImpulse, point.tangentImpulse)
            for key, point in self._contact_points()
            if point.normalImpulse
        )

    def _contact_points(self) -> Iterator[tuple[tuple[int, ...], Any]]:
        for contact in self._world.contacts:
            if contact.touching:
                first, second = hash(contact.fixtureA), hash(contact.fixtureB)
                piece, part = (first, second) if first in self._pieces else (second, first)
                for point in contact.manifold.points:
                    yield (*self._pieces[piece].key, self._parts.index(part), point.id.key), point


class _Listener(Box2D.b2ContactListener):  # type: ignore[misc]
    """Records the contacts as Box2D solves them, and changes them as a platform effector does."""

    def __init__(self, piece_of: dict[int, Piece], feet: int, origin: Vec2) -> None:
        super().__init__()
        self._piece_of, self._feet, self._origin = piece_of, feet, origin
        self._latest: dict[tuple[int, int], int] = {}
        self.contacts: list[SolvedContact] = []

    def PreSolve(self, contact: Any, _: Any) -> None:
        pair = hash(contact.fixtureA), hash(contact.fixtureB)
        manifold = contact.worldManifold  # The vectors are freed with the manifold, so a name must hold it.
        level_first = pair[0] in self._piece_of
        piece, normal = self._piece_of[pair[not level_first]], _vector(manifold.normal)
        normal = (normal if level_first else -normal) + ORIGIN
        count = contact.manifold.pointCount
        point = sum(map(Vec2._make, manifold.points[:count]), ORIGIN) * (1 / count) + self._origin
        depth = _depth(contact, _vector(manifold.normal))
        ignored = piece.collider.one_way and not (self._feet in pair and _lands_on(piece, normal, depth))
        contact.enabled = not ignored
        if piece.collider.is_slick_at(normal):
            contact.friction = 0.0
        else:
            contact.ResetFriction()
        self._latest[pair] = len(self.contacts)
        self.contacts.append(SolvedContact(piece, point, normal, depth, ignored))

    def PostSolve(self, contact: Any, impulse: Any) -> None:
        index = self._latest[hash(contact.fixtureA), hash(contact.fixtureB)]
        found = self.contacts[index]
        drag = Vec2(found.normal.y, -found.normal.x) * sum(impulse.tangentImpulses)
        self.contacts[index] = found._replace(
            push=found.push + sum(impulse.normalImpulses), drag=found.drag + drag
        )


def _depth(contact: Any, normal: Vec2) -> float:
    """The separation of b2WorldManifold, negated, which the Python binding leaves out."""
    manifold = contact.manifold
    reference, incident = contact.fixtureA, contact.fixtureB
    if manifold.type_ == Box2D.b2Manifold.e_faceB:
        reference, incident, normal = incident, reference, -normal
    plane = _vector(reference.body.position) + _vector(manifold.localPoint) - _vector(incident.body.position)
    gap = min(normal.dot(_vector(each.localPoint) - plane) for each in manifold.points)
    return float(reference.shape.radius + incident.shape.radius - gap)


def _lands_on(piece: Piece, normal: Vec2, depth: float) -> bool:
    a, b, *more = piece.points
    an_underside = piece.collider.closed and not more and a.x <= b.x
    is_top = normal.y > _LEAST_UPWARD and piece.collider.is_in_surface_arc(normal)
    return is_top and depth <= _DEEPEST_LANDING and not an_underside


@lru_cache(1024)
def _shape_of(
    points: tuple[Vec2, ...], before: Vec2 | None, after: Vec2 | None, origin: Vec2, span: float
) -> Any:
    """Box2D copies a shape into each fixture, so worlds can share it."""
    if len(points) > 2:
        return Box2D.b2PolygonShape(vertices=[tuple(point - origin) for point in points])
    a, b = (point - origin for point in points)
    along = (b - a).unit()
    # A float32 would blur an edge whose ends are far off, so those are brought in to `span`.
    start, end = a + along * max(-a.dot(along) - span, 0.0), b - along * max(b.dot(along) - span, 0.0)
    edge = Box2D.b2EdgeShape(vertices=[tuple(start), tuple(end)])
    if before:
        edge.vertex0, edge.hasVertex0 = tuple(before - points[0] + start), True
    if after:
        edge.vertex3, edge.hasVertex3 = tuple(after - points[1] + end), True
    return edge


@lru_cache(8)
def _shapes_of(capsule: Capsule) -> list[Any]:
    """The feet come first. A circle has no skin in Box2D, so it is given the one that a box has."""
    half_width, half_height = capsule.width / 2, capsule.height / 2
    if capsule.is_box:
        return [Box2D.b2PolygonShape(box=(half_width, half_height, (0.0, half_height), 0.0))]
    shapes = [Box2D.b2CircleShape(radius=capsule.radius + SKIN, pos=tuple(at)) for at in capsule.centres]
    waist = half_width - _WAIST_INSET, half_height - capsule.radius
    if capsule.shape == "capsule" and min(waist) > LINEAR_SLOP:
        shapes.append(Box2D.b2PolygonShape(box=(*waist, (0.0, half_height), 0.0)))
    return shapes


def _vector(of_box2d: Any) -> Vec2:
    return Vec2(of_box2d.x, of_box2d.y)
