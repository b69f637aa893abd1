"""Making the selected colliders move, and making them still again."""

import math

from probe_studio.editing import stops
from probe_studio.editing.snapping import grid_steps, rounded
from probe_studio.editing.transforms import selection_box
from probe_studio.scene.vector import Vec2
from probe_studio.ui.state.studio import Studio


def selection_moves(studio: Studio) -> bool:
    platforms = studio.document.world.geometry.platforms
    return platforms is not None and not studio.document.selection.colliders.isdisjoint(
        platforms.owners.tolist()
    )


def switch_title(studio: Studio) -> str:
    return "Make it still" if selection_moves(studio) else "Make it move"


def switch_motion(studio: Studio) -> None:
    """A new path leads sideways, towards the middle of the view, so that its far stop is in sight."""
    editor, document, camera = studio.editor, studio.document, studio.camera
    editor.finish_gesture()
    if selection_moves(studio) or not document.selection.colliders:
        editor.edit_selection("Make it still", stops.made_still)
        return
    low, high = selection_box(document.committed, document.selection)
    view, step = camera.width * camera.pixel, grid_steps(camera.pixel, document.scene.units)[0]
    length = min(max(1.5 * (high.x - low.x), view / 6), view / 3)
    offset = rounded(Vec2(math.copysign(length, camera.centre.x - (low.x + high.x) / 2), 0.0), step)
    studio.go_to_time(0.0)
    editor.edit_selection("Make it move", lambda scene, chosen: stops.made_to_move(scene, chosen, offset))
