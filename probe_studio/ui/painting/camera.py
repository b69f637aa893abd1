"""Between world metres (y up) and screen pixels (y down)."""

from typing import NamedTuple

import numpy as np

from probe_studio.physics.geometry import Geometry
from probe_studio.scene.limits import MAX_COORDINATE
from probe_studio.scene.model import Floats, Scene
from probe_studio.scene.vector import Pair, Vec2

Box = tuple[Vec2, Vec2]

MIN_SCALE, MAX_SCALE = 1e-5, 1e7  # Pixels a metre.
_MARGIN = 0.08  # Of a fitted box, on each side.


class Camera(NamedTuple):
    centre: Vec2
    scale: float  # Pixels a metre.
    width: float
    height: float

    @property
    def pixel(self) -> float:
        return 1 / self.scale

    def screen_from_world(self, point: Pair) -> Vec2:
        (x, y), scale, width, height = self
        return Vec2((point[0] - x) * scale + width / 2, (y - point[1]) * scale + height / 2)

    def world_from_screen(self, point: Pair) -> Vec2:
        return self.centre + Vec2(point[0] - self.width / 2, self.height / 2 - point[1]) * self.pixel

    def screen_from_points(self, points: Floats) -> Floats:
        # numpy is slow to take a named tuple, and to run along an axis of two.
        screen, (x, y) = np.empty((len(points), 2)), self.centre
        screen[:, 0] = (points[:, 0] - x) * self.scale + self.width / 2
        screen[:, 1] = (y - points[:, 1]) * self.scale + self.height / 2
        return screen

    def screen_from_lines(self, lines: Floats) -> Floats:
        """Rows of (x1, y1, x2, y2)."""
        return self.screen_from_points(lines.reshape(-1, 2)).reshape(-1, 4)

    def visible(self, margin: float = 0.0) -> Box:
        """The lowest and the highest corner in view, with a margin in pixels."""
        half = Vec2(self.width / 2 + margin, self.height / 2 + margin) * self.pixel
        return self.centre - half, self.centre + half

    def sees(self, point: Pair, margin: float = 0.0) -> bool:
        (x, y), scale = self.centre, self.scale
        return (
            abs(point[0] - x) * scale <= self.width / 2 + margin
            and abs(point[1] - y) * scale <= self.height / 2 + margin
        )

    def panned(self, pixels: Pair) -> "Camera":
        return self._at(self.centre + Vec2(-pixels[0], pixels[1]) * self.pixel)

    def zoomed(self, factor: float, about: Pair) -> "Camera":
        """The world point under the screen point `about` stays there."""
        zoomed = self._replace(scale=min(max(self.scale * factor, MIN_SCALE), MAX_SCALE))
        return zoomed._at(self.centre + (self.world_from_screen(about) - zoomed.world_from_screen(about)))

    def _at(self, centre: Vec2) -> "Camera":
        return self._replace(
            centre=Vec2(*(min(max(each, -MAX_COORDINATE), MAX_COORDINATE) for each in centre))
        )


def framing(box: Box, width: float, height: float) -> Camera:
    size = box[1] - box[0]
    scale = min(width / max(abs(size.x), 1e-9), height / max(abs(size.y), 1e-9))
    return Camera((box[0] + box[1]) * 0.5, min(max(scale, MIN_SCALE), MAX_SCALE), width, height)


def padded(points: Floats, least: float, margin: float = _MARGIN) -> Box:
    columns = np.ascontiguousarray(points.T)  # numpy is far quicker along rows than across them.
    low, high = columns.min(axis=1), columns.max(axis=1)
    pad = np.maximum((high - low) * margin, least)
    return Vec2(*(low - pad).tolist()), Vec2(*(high + pad).tolist())


def whole_scene(scene: Scene, geometry: Geometry) -> Box:
    capsule = scene.capsule
    room = capsule.radius * (2 if scene.colliders else 5)
    return padded(np.vstack([geometry.ranges.reshape(-1, 2), capsule.corners]), room)


def opening_view(scene: Scene, geometry: Geometry) -> Box:
    return scene.view or whole_scene(scene, geometry)


def at_least(box: Box, size: Pair) -> Box:
    """The box, grown about its middle."""
    middle, half = (box[0] + box[1]) * 0.5, Vec2(*map(max, box[1] - box[0], size)) * 0.5
    return middle - half, middle + half


def around(box: Box, room: float) -> Box:
    return padded(np.array(box), room)
