"""The run that a lesson opens on, turns and loops."""

from probe_studio.editing.lessons import Lesson, scripted_run
from probe_studio.editing.picking import points_in
from probe_studio.runs.recording import simulate
from probe_studio.runs.timeline import TimelineRun
from probe_studio.ui.jobs.playback import Playback
from probe_studio.ui.layout import Panes
from probe_studio.ui.painting.camera import around, opening_view
from probe_studio.ui.state.studio import Studio


class LessonRuns:
    def __init__(self, studio: Studio, playback: Playback, panes: Panes) -> None:
        self._studio, self._playback, self._panes = studio, playback, panes
        self._has_opened_timeline = False

    def begin(self, lesson: Lesson | None) -> None:
        """A scene has been opened. A lesson leaves the room to the canvas until it is watched."""
        self._playback.clear()
        self._close_timeline()
        if lesson:  # A form would cover the stages that the note speaks of.
            self._panes.tabs.set_open(False)
        if lesson and lesson.opens_on_run and (script := scripted_run(self._studio.scene)):
            self._playback.run(script)
            self._playback.cursor = lesson.frame

    def _close_timeline(self) -> None:
        if self._has_opened_timeline and self._panes.open_drawer == "Timeline":
            self._panes.show_drawer("")
        self._has_opened_timeline = False

    def turn(self, lesson: Lesson | None, frame: int | None) -> None:
        """The note of a lesson on a pose speaks of that pose, so any run makes way for it."""
        if lesson and not lesson.opens_on_run:
            self.begin(lesson)
        else:
            self._playback.pause()
            self._playback.loop = None
            self._close_timeline()
            self._playback.cursor = frame  # With none, the rerun ends on its first event.

    def watch(self) -> None:
        """Loops the part of the lesson's run that is near what the lesson shows."""
        studio, playback = self._studio, self._playback
        if not (script := scripted_run(studio.scene)):
            return
        played = TimelineRun(previous=playback.timeline_run.previous)
        played.set_run(simulate(studio.setup(), script))
        view = around(
            opening_view(studio.scene, studio.document.world.geometry), studio.scene.capsule.height / 2
        )
        near = points_in(played.frames["position"], *view)
        playback.open(played)
        playback.loop = (int(near[0]), int(near[-1])) if len(near) else None
        self._has_opened_timeline |= self._panes.open_drawer != "Timeline"
        self._panes.show_drawer("Timeline")
        studio.frame(view)
        playback.replay()
