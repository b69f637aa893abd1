"""The fields of one check, and the words for what it expects."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from probe_studio.audit.checks import Result, needed_file
from probe_studio.audit.checks.assertions import Assertion, value_text
from probe_studio.common.caching import memoize_by_identity
from probe_studio.common.files import one_line
from probe_studio.common.titles import ACTIVITY_TITLES, VERDICT_TITLES
from probe_studio.editing.check_edits import expectation_text, with_check, with_expectation
from probe_studio.editing.typed_numbers import number_text, typed_number
from probe_studio.physics.geometry import Geometry
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.model import ANY_EVENT, Check, Scene
from probe_studio.scene.units import Units
from probe_studio.scene.user_files import is_same_file
from probe_studio.ui.controls.fields import ChoiceField, FlagField, TextField
from probe_studio.ui.controls.widgets import holding, label
from probe_studio.ui.state.studio import Studio

_ABSENT = object()  # The check has no such expectation. None is taken: it expects that nothing is found.
_NOT_CHECKED = "Not checked"
_EVENTS_PER_LINE = 3
_MOST_COLLIDERS = 100  # A list of every tile would be slow to fill, and of no use.
_CHOICES: dict[str, Mapping[Any, str]] = {
    "grounded": VERDICT_TITLES,
    "state": {
        "ground": "On ground",
        "ledge": "On a ledge",
        "wedged": "Wedged",
        "steep": "Too steep",
        "air": "In the air",
    },
    "end_state": ACTIVITY_TITLES,
}
_OR_NONE = "Type “none” to expect that there is none"
# The title, the unit and the tip of each field.
_FIELDS = {
    "name": ("Name", "", ""),
    "probe": ("Probe", "", "The probe that this check is run with"),
    "grounded": ("Verdict", "", "What the probe must say"),
    "state": ("Footing", "", "The verdict in more detail"),
    "collider": ("Collider", "", "What the probe must find"),
    "distance": ("Distance", "{unit}", f"Down to the ground, within the tolerance. {_OR_NONE}"),
    "tilt": ("Tilt", "°", f"Of the normal, within 1°. {_OR_NONE}"),
    "point": ("Contact", "{unit}", f"x, y within the tolerance. {_OR_NONE}"),
    "normal": ("Normal", "", f"x, y within 1°, with “or” between several. {_OR_NONE}"),
    "never": ("It never", "", "The check fails if a ticked event happens in the run"),
    "stands_at": ("Stands at", "{unit}", "x, y of places near which it must stand, with “and” between them"),
    "reaches_x": ("Gets to x", "{unit}", "It must get at least this far from its start"),
    "end": ("Ends at", "{unit}", "x, y of the bottom of the feet after the last frame"),
    "end_state": ("Ends up", "", "What the body is doing after the last frame"),
    "reach": ("Reach", "{unit}", "How far below the feet ground still counts"),
    "time": ("Time", "s", "How far into their motion the platforms are"),
    "tolerance": ("Tolerance", "{unit}", "How far off a distance or a position may be"),
}
_POSE_LINES = (
    ("name",),
    ("probe", "grounded"),
    ("collider", "state"),
    ("point", "distance"),
    ("normal", "tilt"),
    ("reach", "tolerance"),
    ("time",),
)
_RUN_LINES = (
    ("name",),
    ("probe", "end_state"),
    ("never",),
    ("stands_at",),
    ("end", "reaches_x"),
    ("reach", "tolerance"),
    ("time",),
)


class CheckForm(QWidget):
    """For a run or for a pose. `chosen` gives the place of the check in the scene's."""

    def __init__(self, studio: Studio, chosen: Callable[[], int], *, for_runs: bool) -> None:
        super().__init__()
        self._studio, self._chosen = studio, chosen
        self._captions: dict[str, QLabel] = {}
        self._fields: list[TextField | ChoiceField | FlagField] = []
        self._kinds: dict[str, FlagField] = {}
        self._timing: tuple[QWidget, ...] = ()
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 2, 10, 2)
        grid.setVerticalSpacing(3)
        grid.setHorizontalSpacing(6)
        grid.setColumnStretch(1, 3)
        grid.setColumnStretch(3, 2)
        for line, keys in enumerate(_RUN_LINES if for_runs else _POSE_LINES):
            for place, key in enumerate(keys):
                self._captions[key] = caption = label(style="dim")
                field = self._events() if key == "never" else self._field(key)
                if isinstance(field, ChoiceField):
                    longest = _NOT_CHECKED if place else "The chosen probe"
                    field.setMinimumWidth(self.fontMetrics().horizontalAdvance(longest) + 32)
                side = Qt.AlignmentFlag.AlignTop if key == "never" else Qt.AlignmentFlag.AlignVCenter
                grid.addWidget(caption, line, 2 * place, Qt.AlignmentFlag.AlignRight | side)
                grid.addWidget(field, line, 2 * place + 1, 1, 3 if len(keys) == 1 else 1)
                self._timing = (caption, field) if key == "time" else self._timing
                for widget in (caption, field):
                    widget.setToolTip(_FIELDS[key][2])
        grid.setRowStretch(grid.rowCount(), 1)

    def refresh(self) -> None:
        for key, caption in self._captions.items():
            title, unit, _ = _FIELDS[key]
            caption.setText(f"{title} ({unit.format(unit=self._units.symbol)})" if unit else title)
        for field in self._fields:
            field.refresh()
        moves = self._studio.document.world.geometry.platforms is not None
        for widget in self._timing:
            widget.setVisible(moves)
        is_any = ANY_EVENT in (self._check.expect.get("never") or ())
        for name, box in self._kinds.items():
            box.setVisible(not is_any and (moves or not EVENT_KINDS[name].needs_platform))

    @property
    def _check(self) -> Check:
        return self._studio.scene.checks[self._chosen()]

    @property
    def _units(self) -> Units:
        return self._studio.scene.units

    def _writing(self, change: Callable[[Check, Any], Check]) -> Callable[[Scene, Any], Scene]:
        return lambda scene, value: with_check(
            scene, self._chosen(), change(scene.checks[self._chosen()], value)
        )

    def _field(self, key: str) -> QWidget:
        name = f"Check {key.replace('_', ' ')}"
        field: TextField | ChoiceField
        if key == "probe":
            write = self._writing(lambda check, probe: replace(check, probe=probe))
            field = ChoiceField(self._studio, name, self._probes, lambda: self._check.probe, write)
        elif key == "collider" or key in _CHOICES:
            write = self._writing(lambda check, value: _expecting(check, key, value))
            field = ChoiceField(
                self._studio, name, lambda: self._choices(key), lambda: self._expected(key), write
            )
        else:
            write = self._writing(lambda check, text: _with_text(check, key, text, self._units))
            field = TextField(self._studio, name, lambda: _text(self._check, key, self._units), write)
            field.when_empty = {
                "name": "Named by its position",
                "reach": "The probe's own",
                "tolerance": "The default",
                "time": "0",
            }.get(key, _NOT_CHECKED)
        self._fields.append(field)
        return field

    def _expected(self, key: str) -> object:
        return self._check.expect.get(key, _ABSENT)

    def _probes(self) -> dict[str, str]:
        probes, named = self._studio.probes, self._check.probe
        known = {"": "The chosen probe"} | {name: probe.label for name, probe in probes.items()}
        loaded = any(is_same_file(name, named) for name in probes)
        remark = "unknown" if not needed_file(self._check) else "loaded" if loaded else "not loaded"
        return _including(known, named, remark)

    def _choices(self, key: str) -> dict[Any, str]:
        if key == "collider":
            return _colliders_for(self._studio.document.starting_world.geometry, self._check)
        return _including({_ABSENT: _NOT_CHECKED, **_CHOICES[key]}, self._expected(key), "unknown")

    def _events(self) -> QWidget:
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        grid.addWidget(self._event(ANY_EVENT, "has any fault"), 0, 0, 1, _EVENTS_PER_LINE)
        kinds = sorted(EVENT_KINDS.values(), key=lambda kind: kind.needs_platform)
        self._kinds = {kind.name: self._event(kind.name, kind.title.lower()) for kind in kinds}
        for place, box in enumerate(self._kinds.values(), _EVENTS_PER_LINE):
            grid.addWidget(box, *divmod(place, _EVENTS_PER_LINE))
        return holding(grid)

    def _event(self, kind: str, words: str) -> FlagField:
        def forbidding(check: Check, ticked: bool) -> Check:
            others = tuple(each for each in check.expect.get("never") or () if each != kind)
            if kind == ANY_EVENT:  # The single kinds come into sight, each ticked, to be unticked.
                return _expecting(check, "never", (ANY_EVENT,) if ticked else tuple(EVENT_KINDS))
            return _expecting(check, "never", others + (kind,) * ticked or _ABSENT)

        box = FlagField(
            self._studio,
            f"Never {words}",
            lambda: kind in (self._check.expect.get("never") or ()),
            self._writing(forbidding),
        )
        box.setText(words)
        self._fields.append(box)
        return box


def failure_text(result: Result, comparison: Assertion, units: Units) -> str:
    """In the words of the fields."""
    key, expected, actual, _ = comparison
    if key == "never":
        event, *others = result.forbidden
        more = f", and {len(others)} more" * bool(others)
        return f"It {EVENT_KINDS[event.kind].title.lower()} at frame {event.first}{more}"
    if key == "stands_at":
        return f"It never stands near {value_text(key, expected, units)}"
    if key == "reaches_x":
        return f"It gets to x = {units.length(actual)}, short of {units.length(expected)}"

    def words(value: Any) -> str:
        return _CHOICES.get(key, {}).get(value, "").lower() or value_text(key, value, units)

    return f"{_FIELDS[key][0]}: expected {words(expected)}, got {words(actual)}"


@memoize_by_identity
def _colliders_for(geometry: Geometry, check: Check) -> dict[Any, str]:
    nearest, expected = (
        geometry.at(check.time).nearest_colliders(check.at, _MOST_COLLIDERS),
        check.expect.get("collider", _ABSENT),
    )
    choices: dict[Any, str] = {_ABSENT: _NOT_CHECKED, None: "No collider"}
    choices |= {each.name: one_line(each.name) or "(unnamed)" for each in nearest}
    is_far = expected not in choices and any(each.name == expected for each in geometry.colliders)
    return _including(choices, expected, "far away" if is_far else "not in the scene")


def _including(choices: dict[Any, str], value: object, remark: str) -> dict[Any, str]:
    """A file may hold a value that is not on offer, which must still be shown."""
    return choices if value in choices else choices | {value: f"{one_line(str(value))} ({remark})"}


def _expecting(check: Check, key: str, value: object) -> Check:
    expect = check.expect | {key: value}
    return replace(check, expect={name: each for name, each in expect.items() if each is not _ABSENT})


def _text(check: Check, key: str, units: Units) -> str:
    if key == "name":
        return check.name
    if key == "time":
        return number_text(check.time, exact=False)
    if key in ("reach", "tolerance"):
        length = getattr(check, key)
        return "" if length is None else number_text(length * units.pixels_per_metre, exact=False)
    return expectation_text(check, key, units)


def _with_text(check: Check, key: str, text: str, units: Units) -> Check:
    if key == "name":
        return replace(check, name=text)
    if key == "time":
        return replace(check, time=typed_number(text) if text.strip() else 0.0)
    if key in ("reach", "tolerance"):
        length: Any = typed_number(text) / units.pixels_per_metre if text.strip() else getattr(Check, key)
        return replace(check, **{key: length})
    return with_expectation(check, key, text, units)
