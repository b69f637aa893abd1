"""Cutting a solid into convex pieces, and putting a chain's links in the engine's order."""

from functools import lru_cache

import numpy as np

from probe_studio.physics.faces import Faces
from probe_studio.scene.model import Floats, Ints
from probe_studio.scene.vector import Vec2

Outline = tuple[Vec2, ...]


def convex_pieces(points: Floats) -> list[Floats]:
    """Godot's own cut of a simple outline in metres. It is empty if the outline cannot be cut so."""
    return _convex_pieces(points.tobytes())


@lru_cache(4096)
def _convex_pieces(packed: bytes) -> list[Floats]:
    given = [Vec2(x, -y) for x, y in np.frombuffer(packed).reshape(-1, 2).tolist()]
    outline = [point for index, point in enumerate(given) if point != given[index - 1]]
    if sum(_turn(outline[0], outline[index - 1], point) for index, point in enumerate(outline)) < 0:
        outline.reverse()
    return [np.array(piece) * (1, -1) for piece in _merged(_triangles(outline))]


def _turn(a: Vec2, b: Vec2, c: Vec2) -> float:
    """The turn is positive at a convex vertex. Rounding to metres must not bend a straight line."""
    first, second = (b.x - a.x) * (c.y - a.y), (b.y - a.y) * (c.x - a.x)
    return 0.0 if abs(first - second) <= 1e-9 * abs(first) else first - second


def _triangles(outline: list[Vec2]) -> list[Outline]:
    def around(index: int) -> Outline:
        return outline[index - 1], outline[index], outline[(index + 1) % len(outline)]

    def sharpness(index: int) -> float:
        """The sharpness is minus infinity for a vertex that is no ear."""
        a, b, c = around(index)
        others = (each for each in outline if each not in (a, b, c))
        holds = (
            _turn(a, b, each) >= 0 and _turn(b, c, each) >= 0 and _turn(c, a, each) >= 0 for each in others
        )
        return -np.inf if _turn(a, b, c) <= 0 or any(holds) else round((a - b).unit().dot((c - b).unit()), 9)

    triangles, ears = [], [sharpness(index) for index in range(len(outline))]
    while len(outline) > 3:
        index = ears.index(max(ears))
        if ears[index] == -np.inf:
            return []
        triangles.append(around(index))
        del outline[index], ears[index]
        for neighbour in (index - 1, index % len(outline)):
            ears[neighbour] = sharpness(neighbour)
    return [*triangles, tuple(outline)]


def _merged(pieces: list[Outline]) -> list[Outline]:
    for place, _ in enumerate(pieces):
        edge = 0
        while edge < len(piece := pieces[place]):
            # The ring runs from the edge's end round to its start.
            turned = piece[edge + 1 :] + piece[: edge + 1]
            edge += 1
            for later, other in enumerate(pieces[place + 1 :], place + 1):
                if turned[0] not in other or turned[-1] not in other:
                    continue
                start = other.index(turned[-1])
                rest = (other[start:] + other[:start])[1:-1]
                if _turn(turned[-2], turned[-1], rest[0]) > 0 and _turn(rest[-1], turned[0], turned[1]) > 0:
                    pieces[place], edge = turned + rest, 0
                    del pieces[later]
                    break
    return pieces


def upright_strips(faces: Faces, low: Vec2, high: Vec2) -> list[Floats]:
    """The part of a solid that is in a box, from all of its faces that are above, in or below that box."""
    faces = faces[faces.solid & (faces.a[:, 0] != faces.b[:, 0])]
    a, b = faces.a, faces.b
    spans = np.clip(np.sort(np.column_stack([a[:, 0], b[:, 0]])), low.x, high.x)
    cuts = np.unique(spans)
    first, end = np.searchsorted(cuts, spans).T
    face = np.repeat(np.arange(len(faces)), end - first)
    strip = np.arange(len(face)) + np.repeat(end - np.cumsum(end - first), end - first)

    def height(which: Ints, x: Floats) -> Floats:
        share = (x - a[which, 0]) / (b[which, 0] - a[which, 0])
        heights: Floats = a[which, 1] * (1 - share) + b[which, 1] * share
        return heights

    # Going up a strip, faces take turns to enter the solid and to leave it.
    order = np.lexsort((height(face, (cuts[strip] + cuts[strip + 1]) / 2), strip))
    bottom, top, strip = face[order[0::2]], face[order[1::2]], strip[order[0::2]]
    _, begins, widths = np.unique(bottom * len(faces) + top, return_index=True, return_counts=True)
    left = strip[begins]
    order = np.argsort(left, kind="stable")
    bottom, top = bottom[begins][order], top[begins][order]
    left, right = cuts[left][order], cuts[left + widths][order]
    xs = np.column_stack([left, right, right, left])
    ys = height(np.column_stack([top, top, bottom, bottom]), xs)
    return list(np.stack([xs, ys], axis=2)[(ys.max(axis=1) >= low.y) & (ys.min(axis=1) <= high.y)])


def chain_links(points: Floats) -> list[Floats]:
    """The two ends of each link, in the order of the leaves of Godot's tree."""
    return _chain_links(points.tobytes())


@lru_cache(4096)
def _chain_links(packed: bytes) -> list[Floats]:
    points = np.frombuffer(packed).reshape(-1, 2)
    return _split(np.stack([points[:-1], points[1:]], axis=1))


def _split(links: Floats) -> list[Floats]:
    if len(links) < 2:
        return list(links)
    links = along_longer_side(links)
    return _split(links[: len(links) // 2]) + _split(links[len(links) // 2 :])


def along_longer_side(links: Floats) -> Floats:
    width, height = np.ptp(links.reshape(-1, 2), axis=0)
    middles = links[:, :, 0].sum(axis=1) if width > height else -links[:, :, 1].sum(axis=1)
    return links[np.argsort(middles, kind="stable")]
