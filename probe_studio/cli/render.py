"""`probe-studio render`."""

from argparse import Namespace
from dataclasses import replace

import numpy as np

from probe_studio.audit.inspection import inspect
from probe_studio.cli.common import checked_run, chosen_probe, open_scene, position_in
from probe_studio.physics.world import World
from probe_studio.ui.painting import export
from probe_studio.ui.painting.camera import opening_view, padded
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.theme import Theme


def run(options: Namespace) -> int:
    scene = open_scene(options.scene)
    if options.at:
        scene = replace(scene, capsule=scene.capsule.at(position_in(scene, options.at)))
    world = World(scene)
    box = opening_view(scene, world.geometry)
    if options.at:  # A saved view need not hold the capsule's new place.
        around = padded(np.array(scene.capsule.corners), 0.2 * scene.capsule.radius)
        box = padded(np.array([*box, *around]), 0.0, margin=0.0)
    with chosen_probe(options.probe) as choice:
        scene, probe = choice.applied_to(scene, options.scene)
        inspection = inspect(scene, world, probe)
    checked_run(inspection.run, scene.units)
    export.start_headless()
    picture = Picture(scene, world, inspection, Theme(options.theme))
    export.save_picture([picture], export.camera_for(box, *options.size), options.output)
    return 0
