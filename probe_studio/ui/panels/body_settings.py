"""The rows that set the body's shape, size and place."""

from dataclasses import replace

from probe_studio.editing.typed_numbers import number_text, typed_numbers
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Scene
from probe_studio.ui.controls.fields import ChoiceField, Form, NumberField, TextField, point_fields
from probe_studio.ui.controls.widgets import button

_SHAPES = {"spheres": "Stack of spheres", "capsule": "Capsule", "box": "Box"}


def add_body(form: Form) -> None:
    studio = form.studio

    def body() -> Capsule:
        return studio.scene.capsule

    def scale() -> float:
        return studio.scene.units.pixels_per_metre

    def with_shape(scene: Scene, shape: str) -> Scene:
        width, height = scene.capsule.width, scene.capsule.height
        reshaped = scene.capsule.reshaped(shape, width if shape == "box" else min(width, height), height)
        changed = scene if shape == scene.capsule.shape else replace(scene, capsule=reshaped)
        return studio.editor.workspace.with_capsule_carried(changed)

    def side(name: str) -> NumberField:
        def write(scene: Scene, value: float) -> Scene:
            size = {"width": scene.capsule.width, "height": scene.capsule.height, name: value}
            return replace(scene, capsule=scene.capsule.reshaped(scene.capsule.shape, **size))

        return NumberField(
            studio, name.capitalize(), lambda: getattr(body(), name), write, scale=scale, decimals=9
        )

    def with_spheres(scene: Scene, text: str) -> Scene:
        offsets = tuple(each / scale() for each in typed_numbers(text))
        return replace(scene, capsule=replace(scene.capsule, spheres=offsets))

    def is_stack() -> bool:
        return body().shape == "spheres"

    def misfits() -> bool:
        return bool(studio.probe.caution_for(body()))

    form.add(
        "Shape",
        ChoiceField(studio, "Body shape", lambda: _SHAPES, lambda: body().shape, with_shape),
    )
    form.add("Size ({unit})", side("width"), side("height"), tip="Width and height. Or drag its handles")
    tip = "x and y of the middle of the bottom of the feet"
    position = point_fields(
        studio,
        "Body",
        lambda _: body().position,  # In a run this is the frame's, which the scene to be edited lacks.
        lambda scene, point: replace(scene, capsule=scene.capsule.at(point)),
        decimals=6,  # A resting place is worked out, and nobody's own number.
    )
    form.add("Position ({unit})", *position, tip=tip)
    radius = NumberField(
        studio,
        "Radius",
        lambda: body().radius,
        lambda scene, value: replace(scene, capsule=scene.capsule.resized(value)),
        scale=scale,
    )
    form.add("Radius ({unit})", radius, when=is_stack, tip="The spheres keep their proportions")
    spheres = TextField(
        studio,
        "Spheres",
        lambda: ", ".join(number_text(each * scale(), exact=scale() == 1) for each in body().spheres),
        with_spheres,
    )
    tip = "The height of each sphere's centre above the bottom of the feet"
    form.add("Sphere heights ({unit})", spheres, when=is_stack, tip=tip)
    form.add(
        "The lowest sphere is not one radius up, so the position is not the bottom of the feet.",
        when=lambda: not body().feet_touch_soles,
    )
    form.add("The chosen probe is meant for round feet.", when=misfits)
    offer = button("Use a box cast", lambda: studio.choose_probe("box-cast"))
    offer.setAccessibleName(offer.text())
    form.add("", offer, when=misfits)
