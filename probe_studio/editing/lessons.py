"""The lesson scenes, and the slider that turns a collider."""

import json
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from probe_studio.common import bundled
from probe_studio.editing.selection import of_colliders
from probe_studio.editing.transforms import rotated, selection_centre
from probe_studio.scene.model import Scene
from probe_studio.scene.player import Player
from probe_studio.scene.vector import heading

_TURNING_NOISE = 1e-8  # Metres.


class Lesson(NamedTuple):
    chapter: str
    title: str
    path: Path


def find_lessons() -> list[Lesson]:
    chapters = {
        "method": "The method, figure by figure",
        "defects": "Where the original goes wrong",
        "motion": "Faults that show in motion",
    }
    return [
        Lesson(chapter, json.loads(path.read_text("utf-8"))["name"], path)
        for folder, chapter in chapters.items()
        for path in sorted((bundled.SCENES / folder).glob("*.json"))
    ]


def has_only_lesson_changes(lesson: Scene, scene: Scene) -> bool:
    """Has nothing been changed but the capsule's place, the probe, the player and the slider?"""

    turned_back = with_slider_at(scene, slider_angle(lesson) or 0.0)
    rest = [
        replace(
            each,
            colliders=(),
            capsule=each.capsule.at((0, 0)),
            probe="",
            controller="",
            probe_settings={},
            player=Player(),
        )
        for each in (lesson, scene)
    ]
    return (
        rest[0] == rest[1]
        and len(lesson.colliders) == len(scene.colliders)
        and all(
            old.settings() == new.settings()
            and old.points.shape == new.points.shape
            and np.allclose(old.points, new.points, rtol=0, atol=_TURNING_NOISE)
            for old, new in zip(lesson.colliders, turned_back.colliders, strict=True)
        )
    )


def slider_angle(scene: Scene) -> float | None:
    """The angle of the first segment of the collider that the scene's slider turns, if it has one."""
    index = _slider_collider(scene)
    return (
        None if index is None else (scene.colliders[index].vertex(1) - scene.colliders[index].vertex(0)).angle
    )


def with_slider_at(scene: Scene, degrees: float, skin: float = 0.0) -> Scene:
    """Turn that collider about its centre, and rest the capsule where it touches that centre."""
    index, angle = _slider_collider(scene), slider_angle(scene)
    if index is None or angle is None:
        return scene
    selection, capsule = of_colliders([index]), scene.capsule
    pivot = selection_centre(scene, selection)
    soles = pivot + heading(degrees + 90) * capsule.radius + (0.0, skin - min(capsule.spheres))
    return replace(rotated(scene, selection, degrees - angle, pivot), capsule=capsule.at(soles))


def _slider_collider(scene: Scene) -> int | None:
    named = (index for index, collider in enumerate(scene.colliders) if collider.name == scene.slider)
    return next(named, None) if scene.slider else None
