"""How much of a level to show of a finding, a run or a jump, so that the place can be recognised."""

import numpy as np

from probe_studio.audit.findings import Finding
from probe_studio.controllers.catalogue import controller_of
from probe_studio.editing.picking import points_in
from probe_studio.physics.geometry import Geometry
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Floats, Scene
from probe_studio.scene.pending import is_imported
from probe_studio.scene.vector import Vec2
from probe_studio.ui.painting.camera import Box, Camera, at_least, framing, padded
from probe_studio.ui.painting.finding_marks import finding_at

_SURROUNDINGS = 4.5, 6.0, 8.0  # Heights of the body: the first view that has a corner in it is taken.
_WIDE = 2.0  # Such a view is this many times as wide as it is tall.
_RUN_MARGIN = 0.17  # Of a run's box. With less, the camera would follow the body near the view's edge.
_SMALLEST_BODY = 16  # Pixels of its height. A run that would need it smaller is followed instead.
_HIGHEST_JUMP = 10  # Heights of the body.


def finding_view(scene: Scene, geometry: Geometry, finding: Finding) -> Box:
    """The body at the fault, and the ground of the finding, which may lie far below a small one.

    A walk's finding has room for some of its path. One in a game's level has its surroundings too.
    """
    finding, body = finding_at(finding, geometry), scene.capsule
    # A walk that is still going on has findings with no replay and no collider yet.
    is_of_a_run = finding.replay is not None or not finding.collider
    room = Vec2(1.5 * body.height, body.radius) * is_of_a_run
    low, high = body.at(finding.worst).corners
    box = padded(np.array([low - room, high + room, finding.contact]), body.radius)
    for heights in _SURROUNDINGS if is_imported(scene) else ():
        box = at_least(box, Vec2(_WIDE, 1.0) * (heights * body.height))
        faces = geometry.faces_near(*box)
        if len(points_in(np.vstack([faces.a, faces.b]), *box)):
            break
    return box


def run_view(scene: Scene, path: Floats, camera: Camera) -> Box | None:
    """The body all along a path of its soles. None if it would be too small to see."""
    body = scene.capsule
    box = padded(
        np.vstack([path + corner - body.position for corner in body.corners]), body.radius, _RUN_MARGIN
    )
    return box if framing(box, camera.width, camera.height).scale * body.height >= _SMALLEST_BODY else None


def jump_view(scene: Scene, probe: Probe) -> Box:
    """The body, the ground that it stands on, and the top of a jump from there."""
    body, settings = scene.capsule, controller_of(scene, probe).settings_in(scene)
    rise = scene.player.jump_height
    if settings.get("jump_speed") is not None and settings.get("gravity"):
        rise = settings["jump_speed"] ** 2 / (2 * abs(settings["gravity"]))
    low, high = body.corners
    return padded(
        np.array([low, high + (0.0, min(rise, _HIGHEST_JUMP * body.height))]), body.radius, _RUN_MARGIN
    )
