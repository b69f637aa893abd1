"""The HTML report, with a picture of each finding."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from probe_studio.audit import reports
from probe_studio.audit.findings import Finding
from probe_studio.audit.inspection import inspect
from probe_studio.audit.standing import Audit
from probe_studio.physics.world import World
from probe_studio.scene.body import Capsule
from probe_studio.ui.painting import export
from probe_studio.ui.painting.camera import Box, padded
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.theme import LIGHT

_SIZE = 620, 420


def view_of(capsule: Capsule, finding: Finding) -> Box:
    """The body, and the ground of the finding, which may lie far below a small one."""
    return padded(np.array([*capsule.corners, finding.contact]), capsule.radius)


def html_report(audit: Audit, against: Audit | None, drawn: Callable[[], None] = lambda: None) -> bytes:
    """`drawn` is called after each picture, and may raise to cancel."""
    export.start_without_a_display()
    worlds = {id(each): World(each.scene) for each in (audit, against) if each}

    def png_of(source: Audit, finding: Finding) -> bytes:
        scene, world = (
            replace(source.scene, capsule=source.scene.capsule.at(finding.worst)),
            worlds[id(source)],
        )
        picture = Picture(scene, world, inspect(scene, world, source.probe), LIGHT, findings=(finding,))
        drawn()
        return export.png_of([picture], export.camera_for(view_of(scene.capsule, finding), *_SIZE))

    return reports.as_html(audit, against, png_of)
