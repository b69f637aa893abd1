"""The fields of the selected collider's motion."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from probe_studio.editing import stops
from probe_studio.editing.editor import check_unlocked
from probe_studio.editing.selection import Selection
from probe_studio.editing.stops import Stop
from probe_studio.editing.structure import Edited
from probe_studio.scene.model import Collider, Scene
from probe_studio.scene.motion import Motion
from probe_studio.ui.controls.fields import FlagField, Form, LiveRow, NumberField, point_fields
from probe_studio.ui.controls.moving import selection_moves, switch_motion
from probe_studio.ui.controls.widgets import IconButton, button, holding, label, row
from probe_studio.ui.state.studio import Studio

# The heading and the tip of each column.
_COLUMNS = (
    ("Δx", "How far it is from where it is drawn"),
    ("Δy", "How far it is from where it is drawn"),
    ("Turn °", "Anticlockwise, about the pivot"),
    ("Takes s", "The seconds from the stop before"),
    ("Waits s", "The seconds that it stays here"),
)


class _Platform:
    """The one selected collider, while it moves."""

    def __init__(self, studio: Studio) -> None:
        self.studio = studio

    @property
    def index(self) -> int:
        return min(self.studio.document.selection.colliders)

    @property
    def collider(self) -> Collider:
        return self.studio.scene.colliders[self.index]

    @property
    def motion(self) -> Motion:
        assert self.collider.motion
        return self.collider.motion

    def exists(self) -> bool:
        return len(self.studio.document.selection.colliders) == 1 and self.collider.motion is not None

    def listed_stops(self) -> list[Stop]:
        return stops.editable_stops(self.collider) if self.exists() else []

    def writing(self, change: Callable[[Scene, int, Any], Scene]) -> Callable[[Scene, Any], Scene]:
        def write(scene: Scene, value: Any) -> Scene:
            check_unlocked(scene, self.studio.document.selection)
            return change(scene, self.index, value)

        return write


def add_motion(form: Form) -> None:
    studio = form.studio
    editor, platform = studio.editor, _Platform(studio)

    def is_recorded() -> bool:
        return platform.exists() and not platform.listed_stops()

    def flag(name: str, key: str, tip: str) -> FlagField:
        write = platform.writing(lambda scene, index, value: stops.with_motion(scene, index, **{key: value}))
        field = FlagField(studio, name, lambda: getattr(platform.motion, key), write)
        field.setToolTip(tip)
        return field

    def simplified(scene: Scene, chosen: Selection) -> Edited:
        keys, error = stops.simplified(scene.colliders[platform.index])
        studio.show_message(f"The path now strays by up to {scene.units.length(error)} from what it was.")
        return stops.with_motion(scene, platform.index, keys=keys), Selection(chosen.colliders, stop=0)

    def add_stop() -> None:
        editor.edit_selection("Add stop", lambda scene, _: stops.with_another_stop(scene, platform.index))

    def still_button() -> QWidget:
        return button("Make it still", partial(switch_motion, studio))

    def is_still() -> bool:
        return bool(studio.document.selection.colliders) and not selection_moves(studio)

    form.add("", button("Make it move", partial(switch_motion, studio)), when=is_still)
    form.add("", still_button(), when=lambda: selection_moves(studio) and not platform.exists())
    form.add_across(_StopTable(platform), lambda: bool(platform.listed_stops()))
    form.add(lambda: f"Its path has {len(platform.motion.keys):,} keys, too many to edit.", when=is_recorded)
    simplifying = button(
        "Simplify",
        partial(editor.edit_selection, "Simplify path", simplified),
        f"Keep the {stops.MOST_STOPS} or fewer that matter most",
    )
    form.add_across(holding(row(simplifying, still_button())), is_recorded)
    adding = button("Add a stop", add_stop, "Or double-click the path")
    form.add_across(holding(row(adding, still_button())), lambda: bool(platform.listed_stops()))
    back = FlagField(
        studio,
        "Comes back",
        lambda: stops.comes_back(platform.listed_stops()),
        platform.writing(stops.with_return),
    )
    back.setToolTip("Its last leg goes to the first stop. Turn this off for a wheel")
    cycle = NumberField(
        studio,
        "Cycle",
        lambda: platform.motion.duration,
        platform.writing(stops.with_duration),
        step=0.1,
        decimals=6,
    )
    form.add("Cycle (s)", cycle, when=is_recorded, tip="Makes the whole motion faster or slower")
    form.add("", back, when=lambda: len(platform.listed_stops()) > 1)
    repeats = flag("Repeats", "repeat", "It starts again after its last stop")
    carries = flag("Carries", "carries", "Off, it is moved with no velocity, and leaves a rider behind")
    form.add("", repeats, carries, when=platform.exists)
    pivot = point_fields(
        studio,
        "Pivot",
        lambda scene: scene.colliders[platform.index].pivot,
        platform.writing(lambda scene, index, point: stops.with_motion(scene, index, pivot=point)),
        decimals=6,
    )
    form.add("Pivot x, y ({unit})", *pivot, when=lambda: platform.exists() and platform.motion.turns)


class _StopTable(LiveRow):
    """A row for each stop. Rows are built as they are needed."""

    def __init__(self, platform: _Platform) -> None:
        super().__init__()
        self._platform, self._rows = platform, list[tuple[QLabel, list[NumberField], QWidget]]()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(2)
        for place, (heading, tip) in enumerate(_COLUMNS, 1):
            self._grid.addWidget(caption := label(heading, "dim"), 0, place)
            self._grid.setColumnStretch(place, 1)
            caption.setToolTip(tip)

    def refresh(self) -> None:
        places = stops.places_of(self._platform.listed_stops())
        while len(self._rows) < len(places):
            self._add_row(len(self._rows))
        for number, (caption, fields, remove) in enumerate(self._rows):
            is_used = number < len(places)
            if not is_used and any(field.is_being_typed_in for field in fields):
                continue  # A half-typed number may put a stop on the one before it, which merges them.
            for widget in (caption, *fields, remove):
                widget.setVisible(is_used and (number > 0 or widget is not fields[3]))
            if is_used:
                caption.setText(f"{places[number]} ")
                for field in fields:
                    field.refresh()

    def _add_row(self, number: int) -> None:
        platform, studio = self._platform, self._platform.studio

        def stop(scene: Scene) -> Stop:
            return stops.editable_stops(scene.colliders[platform.index])[number]

        def writing(change: Callable[..., Scene], key: str) -> Callable[[Scene, Any], Scene]:
            return platform.writing(lambda scene, index, value: change(scene, index, number, **{key: value}))

        def field(title: str, key: str, change: Callable[..., Scene], step: float) -> NumberField:
            return NumberField(
                studio,
                f"{name} {title}",
                lambda: getattr(stop(studio.scene), key),
                writing(change, key),
                step=step,
                decimals=3,
            )

        name, placing = f"Stop {number + 1}", writing(stops.with_stop_placed, "offset")
        fields = [
            *point_fields(studio, name, lambda scene: stop(scene).offset, placing, step=0.1, decimals=3),
            field("angle", "degrees", stops.with_stop_placed, 1),
            field("travel time", "travel", stops.with_stop_timed, 0.1),
            field("pause", "wait", stops.with_stop_timed, 0.1),
        ]
        remove = IconButton(
            studio,
            "close",
            f"Remove stop {number + 1}",
            lambda: studio.editor.edit_selection(
                "Remove stop", lambda scene, _: stops.without_stop(scene, platform.index, number)
            ),
        )
        remove.setFixedSize(20, 22)
        caption = label()
        for place, widget in enumerate((caption, *fields, remove)):
            self._grid.addWidget(widget, number + 1, place)
        for each in fields:
            each.setMinimumWidth(30)
        self._rows.append((caption, fields, remove))
