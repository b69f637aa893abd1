"""The HTML report, with a picture of each finding."""

from collections.abc import Callable
from dataclasses import replace

from probe_studio.audit import reports
from probe_studio.audit.findings import Finding
from probe_studio.audit.inspection import inspect, inspect_played
from probe_studio.audit.result import Audit
from probe_studio.controllers.step import Setup
from probe_studio.physics.world import World
from probe_studio.runs.events import events_in
from probe_studio.runs.frames import position_at
from probe_studio.runs.run import Run
from probe_studio.runs.runner import run_scripts
from probe_studio.runs.scripts import Script
from probe_studio.ui.painting import export
from probe_studio.ui.painting.art import Art
from probe_studio.ui.painting.figures.ride import ride_in
from probe_studio.ui.painting.finding_marks import FindingMarks
from probe_studio.ui.painting.framing import finding_view
from probe_studio.ui.painting.picture import Paths, Picture
from probe_studio.ui.theme import LIGHT

_SIZE = 620, 420


def replay_of(setup: Setup, script: Script) -> Run:
    return next(run_scripts(setup, [script], replaying=True))


def _replayed(setup: Setup, finding: Finding, run: Run) -> Picture:
    """The deciding frame, on the path of the whole replay."""
    frames, index = run.frames, min(finding.deciding_frame, len(run.frames) - 1)
    scene = replace(setup.scene, capsule=setup.scene.capsule.at(position_at(frames, index)))
    events = events_in(run)
    paths, inspection = Paths(frames, frames[:0], events, None), inspect_played(run, index)
    inspection = inspection and inspection.during([finding.kind])
    return Picture(
        scene,
        run.setup_at(index).world,
        inspection,
        LIGHT,
        marks=FindingMarks([finding]),
        paths=paths,
        ride=ride_in(run, events, index),
    )


def html_report(
    audit: Audit,
    against: Audit | None,
    drawn: Callable[[], None] = lambda: None,
    replay: Callable[[Setup, Script], Run] = replay_of,
    art: Art | None = None,
) -> bytes:
    """`drawn` is called after each picture, and may raise to cancel."""
    export.start_headless()
    worlds = {id(each): World(each.scene) for each in (audit, against) if each}

    def png_of(source: Audit, finding: Finding) -> bytes:
        world, scene = worlds[id(source)], source.scene
        if finding.replay:
            setup = source.setup_in(world)
            picture = _replayed(setup, finding, replay(setup, finding.replay))
            view = finding_view(scene, picture.geometry, finding)
        else:
            scene = replace(scene, capsule=scene.capsule.at(finding.worst))
            picture = Picture(
                scene, world, inspect(scene, world, source.probe), LIGHT, marks=FindingMarks([finding])
            )
            view = finding_view(scene, world.geometry, finding)
        drawn()
        return export.png_of([picture._replace(art=art)], export.camera_for(view, *_SIZE))

    return reports.as_html(audit, against, png_of)
