"""The scene's name, note, units, rule for casts, common angles and opening view."""

from dataclasses import replace

from probe_studio.editing.snapping import fine_step, rounded
from probe_studio.scene.model import Scene, common_angles, with_angles
from probe_studio.ui.controls.fields import ChoiceField, FlagField, Form, NumberField, TextField
from probe_studio.ui.controls.widgets import button
from probe_studio.ui.panels.properties import ANGLES, check_angle
from probe_studio.ui.state.studio import Studio

_RULES = {"3d": "3D: skip what they start in", "2d": "2D: hit what they start in"}


class ScenePanel(Form):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        name = TextField(
            studio, "Scene name", lambda: studio.scene.name, lambda scene, text: replace(scene, name=text)
        )
        note = TextField(
            studio, "Note", lambda: studio.scene.note, lambda scene, text: replace(scene, note=text)
        )
        scale = NumberField(
            studio,
            "Pixels per metre",
            lambda: studio.scene.units.pixels_per_metre,
            lambda scene, value: replace(scene, units=replace(scene.units, pixels_per_metre=value)),
            step=1,
        )
        y_down = FlagField(
            studio,
            "y points down",
            lambda: studio.scene.units.y_down,
            lambda scene, value: replace(scene, units=replace(scene.units, y_down=value)),
        )
        casts = ChoiceField(
            studio,
            "Casts",
            lambda: _RULES,
            lambda: studio.scene.casts,
            lambda scene, rule: replace(scene, casts=rule),
        )
        self.add("Name", name)
        self.add("Note", note, tip="Shown above the canvas")
        self.add(
            "Pixels per metre", scale, y_down, tip="The window shows and takes your game's own coordinates"
        )
        self.add("Casts", casts, tip="Unity's Physics has the first rule, and Physics2D the second")
        for title, key, tip in ANGLES:
            self._add_angle(title, key, tip)
        self.add(
            "", button("Save this view with the scene", self._keep_view, "The scene will open like this")
        )

    def _add_angle(self, title: str, key: str, tip: str) -> None:
        studio = self.studio

        def read() -> float | None:
            return common_angles(studio.scene.colliders).get(key)

        def write(scene: Scene, angle: float) -> Scene:
            check_angle(angle)
            return replace(scene, colliders=with_angles(scene.colliders, **{key: angle}))

        field = NumberField(studio, f"{title} of every collider", read, write, step=1)
        field.edits_all_colliders = True
        tip = f"{tip}. This sets it for every collider, and new ones take it too"
        self.add(f"{title} (°)", field, when=lambda: bool(studio.scene.colliders), tip=tip)

    def _keep_view(self) -> None:
        camera = self.studio.camera
        low, high = (
            rounded(corner, fine_step(camera.pixel, self.studio.scene.units)) for corner in camera.visible()
        )
        self.studio.editor.try_edit("Keep view", lambda scene, _: replace(scene, view=(low, high)))
