"""A Box2D world that holds the body, and only the part of the level that is near it."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import Box2D

from probe_studio.controllers.rigidbody.pieces import (
    LINEAR_SLOP,
    LONGEST,
    SKIN,
    Piece,
    pieces_near,
    pieces_of,
)
from probe_studio.controllers.rigidbody.records import (
    History,
    Impulse,
    Move,
    SolvedContact,
    Start,
    StepResult,
)
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.hit import BEYOND_ANY_LEVEL
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider
from probe_studio.scene.vector import ORIGIN, Vec2, new_tuple

VELOCITY_ITERATIONS = 8
POSITION_ITERATIONS = 3
_ORIGIN_GRID = 128.0  # Metres. Box2D's origin follows the body on this grid, since it computes in float32.
_WAIST_INSET = 1.1 * LINEAR_SLOP  # The inset keeps a capsule's box off a wall that its ends rest on.
_DEEPEST_LANDING = 2 * SKIN + LINEAR_SLOP  # Feet that are deeper in a one-way collider are passing through.
_LEAST_UPWARD = 0.01  # A normal with less of an upward part than this is that of a side.
_EVERYWHERE = Vec2(-BEYOND_ANY_LEVEL, -BEYOND_ANY_LEVEL), Vec2(BEYOND_ANY_LEVEL, BEYOND_ANY_LEVEL)


class _Platform(NamedTuple):
    """A kinematic body, whose origin is the collider's pivot."""

    body: Any
    owner: int
    collider: Collider
    pivot: Vec2  # From Box2D's origin.


class Simulation:
    """A simulation is a function of the level and its `history`. Fixtures are known by their hashes."""

    def __init__(self, geometry: Geometry, start: Start, first: Move) -> None:
        capsule = start.capsule
        self.history: History | None = None
        self._start, self._position = start, capsule.position
        self._origin = Vec2(*(round(each / _ORIGIN_GRID) * _ORIGIN_GRID for each in capsule.position))
        self._world, self._gravity = Box2D.b2World((0.0, -first.gravity)), first.gravity
        self._world.Step(start.dt, 0, 0)  # Box2D would scale the impulses of its very first step to nothing.
        self._fixture = Box2D.b2FixtureDef()
        self._fixture.friction = start.friction  # The geometric mean of two equal frictions is that friction.
        self._pieces, self._platforms = dict[int, Piece](), list[_Platform]()

        left_bottom, right_top = (each - capsule.position for each in capsule.corners)
        pad = 3 * SKIN, 3 * SKIN
        low, high = start.low + left_bottom - pad, start.high + right_top + pad
        self._add(Box2D.b2_staticBody, pieces_near(geometry, low, high), self._origin)
        for owner in geometry.platforms_near(low, high):
            collider, pivot = geometry.colliders[owner], geometry.colliders[owner].pivot
            body = self._add(Box2D.b2_kinematicBody, pieces_of(geometry, owner, *_EVERYWHERE), pivot)
            self._platforms.append(_Platform(body, owner, collider, pivot - self._origin))
        self._drive_platforms(first)

        moving = Box2D.b2BodyDef()
        moving.type, moving.fixedRotation, moving.allowSleep = Box2D.b2_dynamicBody, True, False
        moving.position = tuple(capsule.position - self._origin)
        self._body = self._world.CreateBody(moving)  # The mass is 1, so an impulse is a velocity.
        self._parts = [self._attach(self._body, shape) for shape in _shapes_of(capsule.at(ORIGIN))]
        if start.impulses:
            self._world.Step(0.0, 0, 0)  # A step of no time only finds the contacts.
            kept = {each.key: each[1:] for each in start.impulses}
            for key, point in self._contact_points():
                point.normalImpulse, point.tangentImpulse = kept.get(key, (0.0, 0.0))
        self._listener: _Listener | None = None
        self._has_effectors = any(_is_effector(each) for each in self._pieces.values())

    def _add(self, kind: int, pieces: Iterable[Piece], origin: Vec2) -> Any:
        definition, capsule = Box2D.b2BodyDef(), self._start.capsule
        definition.type = kind
        body, span = self._world.CreateBody(definition), LONGEST + capsule.width + capsule.height
        for each in pieces:
            shape = _shape_of(each.points, each.before, each.after, origin, span)
            self._pieces[self._attach(body, shape)] = each
        return body

    def _attach(self, body: Any, shape: Any) -> int:
        self._fixture.shape = shape
        return hash(body.CreateFixture(self._fixture))

    def goes_on_with(self, capsule: Capsule, dt: float, friction: float) -> bool:
        """Is the body where this world left it, and are it and the settings unchanged?"""
        start = self._start
        same = self._position, start.capsule.parts, start.dt, start.friction
        return same == (capsule.position, capsule.parts, dt, friction)

    def holds(self, soles: Vec2, reach: float) -> bool:
        (x, y), (left, bottom), (right, top) = soles, self._start.low, self._start.high
        return left <= x - reach and x + reach <= right and bottom <= y - reach and y + reach <= top

    def step(self, move: Move, *, traced: bool) -> StepResult:
        body, (x, y), contacts = self._body, self._origin, list[SolvedContact]()
        if move.gravity != self._gravity:
            self._world.gravity, self._gravity = (0.0, -move.gravity), move.gravity
        if self._platforms:
            self._drive_platforms(move)
        if not self._listener and (traced or self._has_effectors):
            self._listener = self._world.contactListener = _Listener(
                self._pieces, self._parts[0], self._origin
            )
        if self._listener:
            self._listener.begin(move.time, contacts if traced else None)
        body.linearVelocity = move.velocity
        self._world.Step(self._start.dt, VELOCITY_ITERATIONS, POSITION_ITERATIONS)
        at = body.position
        self._position = new_tuple(Vec2, (at.x + x, at.y + y))
        length = self.history.length + 1 if self.history else 1
        self.history = new_tuple(History, (length, move, self._start, self.history))
        platform = next(self._platforms_underfoot(), None) if self._platforms else None
        found = self._position, _vector(body.linearVelocity), self.history, platform, tuple(contacts)
        return new_tuple(StepResult, found)

    def _drive_platforms(self, move: Move) -> None:
        """Each is put where the step begins, and given the velocity that takes it to where the step ends."""
        dt = self._start.dt
        for body, _, collider, (x, y) in self._platforms:
            motion = collider.motion
            assert motion
            _, end_x, end_y, end_degrees = end = motion.key_at(move.time)
            _, dx, dy, degrees = motion.key_at(move.since) if collider.is_driven(move.time, dt) else end
            body.transform = (x + dx, y + dy), math.radians(degrees % 360)
            body.linearVelocity = (end_x - dx) / dt, (end_y - dy) / dt
            if motion.turns:
                body.angularVelocity = math.radians(math.remainder(end_degrees - degrees, 360)) / dt

    def _platforms_underfoot(self) -> Iterator[int]:
        for platform in self._platforms:
            for edge in platform.body.contacts:
                contact = edge.contact
                if contact.touching and contact.enabled:
                    manifold, level_first = contact.worldManifold, hash(contact.fixtureA) in self._pieces
                    if (manifold.normal.y if level_first else -manifold.normal.y) > _LEAST_UPWARD:
                        yield platform.owner

    def impulses(self) -> tuple[Impulse, ...]:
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
        self.begin(0.0, None)

    def begin(self, time: float, contacts: list[SolvedContact] | None) -> None:
        """A step that is not traced has no list."""
        self._time, self._contacts = time, contacts

    def PreSolve(self, contact: Any, _: Any) -> None:
        pair = hash(contact.fixtureA), hash(contact.fixtureB)
        level_first = pair[0] in self._piece_of
        piece = self._piece_of[pair[not level_first]]
        if self._contacts is None and not _is_effector(piece):
            return
        manifold = contact.worldManifold  # The vectors are freed with the manifold, so a name must hold it.
        normal = _vector(manifold.normal)
        depth, normal = _depth(contact, normal), (normal if level_first else -normal) + ORIGIN
        if piece.collider.motion:
            piece = piece._replace(points=tuple(map(piece.collider.pose_at(self._time).apply, piece.points)))
        ignored = piece.collider.one_way and not (self._feet in pair and _lands_on(piece, normal, depth))
        contact.enabled = not ignored
        if piece.collider.is_slick_at(normal):
            contact.friction = 0.0
        else:
            contact.ResetFriction()
        if self._contacts is None:
            return
        count = contact.manifold.pointCount
        point = sum(map(Vec2._make, manifold.points[:count]), ORIGIN) * (1 / count)
        if piece.collider.motion:  # The platform is shown where the step ends, and the point goes with it.
            platform = (contact.fixtureA if level_first else contact.fixtureB).body
            drawn = _vector(platform.GetLocalPoint(point)) + piece.collider.pivot
            point = piece.collider.pose_at(self._time).apply(drawn)
        else:
            point += self._origin
        self._latest[pair] = len(self._contacts)
        self._contacts.append(SolvedContact(piece, point, normal, depth, ignored))

    def PostSolve(self, contact: Any, impulse: Any) -> None:
        if self._contacts is None:
            return
        index = self._latest[hash(contact.fixtureA), hash(contact.fixtureB)]
        found = self._contacts[index]
        drag = Vec2(found.normal.y, -found.normal.x) * sum(impulse.tangentImpulses)
        self._contacts[index] = found._replace(
            push=found.push + sum(impulse.normalImpulses), drag=found.drag + drag
        )


def _is_effector(piece: Piece) -> bool:
    return piece.collider.one_way or piece.collider.side_arc > 0


def _depth(contact: Any, normal: Vec2) -> float:
    """The separation of b2WorldManifold, negated, which the Python binding leaves out."""
    manifold = contact.manifold
    reference, incident = contact.fixtureA, contact.fixtureB
    if manifold.type_ == Box2D.b2Manifold.e_faceB:
        reference, incident, normal = incident, reference, -normal
    plane, other = _vector(reference.body.GetWorldPoint(manifold.localPoint)), incident.body
    gap = min(normal.dot(_vector(other.GetWorldPoint(each.localPoint)) - plane) for each in manifold.points)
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
    return new_tuple(Vec2, (of_box2d.x, of_box2d.y))
