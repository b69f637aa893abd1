"""`probe-studio render`."""

from argparse import Namespace
from dataclasses import replace

import numpy as np

from probe_studio.audit.inspection import inspect
from probe_studio.cli.common import checked_run, chosen_probe, open_scene, position_in
from probe_studio.common.errors import UserError
from probe_studio.controllers.step import Setup
from probe_studio.editing.lessons import Lesson, find_lessons, lesson_of, scripted_run
from probe_studio.physics.world import World
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs.recording import simulate
from probe_studio.runs.timeline import TimelineRun
from probe_studio.ui.jobs.shown_runs import shown_run
from probe_studio.ui.painting import export
from probe_studio.ui.painting.camera import opening_view, padded
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.theme import Theme


def run(options: Namespace) -> int:
    if options.output.resolve() == options.scene.resolve():
        raise UserError(f"{options.output}: a picture is not written over the level that it shows")
    scene = open_scene(options.scene)
    lesson, own_probe = lesson_of(scene, find_lessons()), scene.probe
    if options.at:
        scene = replace(scene, capsule=scene.capsule.at(position_in(scene, options.at)))
    world = World(scene).at(options.time)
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
    if lesson and probe.name == own_probe:  # Another probe has other stages.
        picture = as_lesson(picture, lesson, plays=not (options.at or options.time))
    export.save_picture([picture], export.camera_for(box, *options.size), options.output)
    return 0


def as_lesson(picture: Picture, lesson: Lesson, *, plays: bool = True) -> Picture:
    """The picture as the lesson opens in the window: on its stage, or at the fault in its run."""
    picture = picture._replace(stage=lesson.stage, lesson_layers=frozenset(lesson.layers))
    scene, script = picture.scene, scripted_run(picture.scene)
    if not (plays and lesson.opens_on_run and script):
        return picture
    setup, timeline = Setup(scene, picture.world, PROBES[scene.probe]), TimelineRun()
    timeline.set_run(simulate(setup, script))
    index = lesson.frame or timeline.mark_of(timeline.events[0])
    frame, paths = shown_run(timeline, index, lambda: setup, growing=False)
    assert frame
    inspection, cause = frame.trace(), frame.cause()
    return picture._replace(
        scene=replace(scene, capsule=scene.capsule.at(frame.position)),
        world=picture.world.at(frame.time),
        inspection=inspection and inspection.during(frame.events, cause),
        stage=(cause.stage if cause else None) or lesson.stage,
        paths=paths,
        ride=frame.ride,
    )
