"""The lesson scenes, and what each suggests trying."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from probe_studio.common import bundled
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.editing.character import with_character
from probe_studio.editing.selection import of_colliders, of_vertices
from probe_studio.editing.slider import with_slider_at
from probe_studio.editing.stops import with_motion
from probe_studio.editing.structure import joined, split
from probe_studio.runs.scripts import Script, script_of_check
from probe_studio.scene.model import Scene, count_segments
from probe_studio.scene.player import Player
from probe_studio.scene.reading import read_scene
from probe_studio.scene.units import METRES
from probe_studio.scene.vector import ORIGIN


class Lesson(NamedTuple):
    chapter: str
    title: str
    path: Path
    layers: list[str]  # The lesson draws only these layers.
    suggestion: dict[str, Any]  # The title of its "now try" button, what that does, and the note after it.
    stage: str | None = None  # The lesson opens with this stage lit.
    opens_on_run: bool = False  # The lesson opens on the frame that decides its run's first event.
    offers_method: bool = False  # The lesson offers to save the method as code.
    frame: int | None = None  # The lesson opens on this frame instead, by which the fault has grown plain.


def find_lessons() -> list[Lesson]:
    chapters = json.loads((bundled.RESOURCES / "lessons.json").read_text("utf-8"))
    found = []
    for chapter, lessons in chapters.items():
        for name, each in lessons.items():
            path = bundled.SCENES / name
            title = json.loads(path.read_text("utf-8"))["name"]
            found.append(Lesson(chapter, title, path, suggestion=each.pop("try"), **each))
    return found


def lesson_of(scene: Scene, lessons: list[Lesson]) -> Lesson | None:
    """A lesson is known by its contents, wherever its file is. A changed one is the user's own scene."""
    named = (each for each in lessons if each.title == scene.name)
    return next((each for each in named if read_scene(each.path).scene == scene), None)


def scripted_run(scene: Scene) -> Script | None:
    """The run that a lesson plays: that of its first check with inputs."""
    return next((script_of_check(check) for check in scene.checks if check.inputs), None)


def with_suggestion(scene: Scene, suggestion: dict[str, Any], skin: float) -> Scene:
    """The scene after a lesson's "now try", except for a change of probe, which is the window's to make."""
    if "probe_settings" in suggestion:
        scene = replace(scene, probe_settings=suggestion["probe_settings"])
    if "stand_angle" in suggestion:
        colliders = (replace(each, stand_angle=suggestion["stand_angle"]) for each in scene.colliders)
        scene = replace(scene, colliders=tuple(colliders))
    if "at" in suggestion:
        scene = replace(scene, capsule=scene.capsule.at(suggestion["at"]))
    if "settings" in suggestion:
        controller = CONTROLLERS[suggestion["controller"]]  # Another may have been chosen since.
        scene = controller.with_settings(with_character(scene, controller), suggestion["settings"])
    if "carries" in suggestion:
        for index in (index for index, each in enumerate(scene.colliders) if each.motion):
            scene = with_motion(scene, index, carries=suggestion["carries"])
    if "join" in suggestion:
        scene = joined(scene, of_colliders(range(len(scene.colliders))))[0]
    if "slider" in suggestion:
        scene = with_slider_at(scene, suggestion["slider"], skin)
    return split(scene, of_vertices([(0, suggestion["split"])]))[0] if "split" in suggestion else scene


def holds_work(example: Scene, scene: Scene, *, lesson: bool) -> bool:
    """Has a bundled scene been changed in a way that is worth asking to save?

    Moving the capsule and trying settings never is. Nor is reshaping a lesson's terrain.
    """
    tried: dict[str, Any] = {"probe": "", "probe_settings": {}, "controller": "", "player": Player()}
    tried |= {"controller_settings": {}, "units": METRES}
    rests = [
        replace(each, colliders=(), capsule=each.capsule.at(ORIGIN), **tried) for each in (example, scene)
    ]
    faces = [count_segments(each.colliders) for each in (example, scene)]
    return rests[0] != rests[1] or (faces[1] > faces[0] if lesson else scene.colliders != example.colliders)
