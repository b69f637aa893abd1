"""The tabs of forms beneath the stages: which is on show, and how much room it takes."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLineEdit, QScrollArea, QSplitter, QWidget

from probe_studio.probes.game_probe import GAME_PROBE
from probe_studio.ui import panels
from probe_studio.ui.controls.page import Page
from probe_studio.ui.controls.tabs import Tabs
from probe_studio.ui.controls.widgets import scrolling
from probe_studio.ui.state.studio import Studio

_LEAST_HEIGHT = 196  # Pixels.
_MAX_SHARE = 0.6  # Of the side panel's height.
_NO_LIMIT = 2**24 - 1  # Qt's largest size.
_HEIGHTS_AROUND = 2.0  # Of the body.


class FormTabs(Tabs):
    """They belong in the lower half of a splitter."""

    def __init__(self, studio: Studio) -> None:
        builders: dict[str, Callable[[], QWidget]] = {
            "Body": lambda: panels.parameter_form.BodyForm(studio, self.edit_ground_check),
            "Probe": lambda: panels.parameter_form.ProbeForm(studio),
            "Scene": lambda: panels.scene_settings.ScenePanel(studio),
            "Selection": lambda: panels.properties.PropertiesPanel(studio),
        }
        forms = {name: _form_page(build, name) for name, build in builders.items()}
        super().__init__(
            "Properties",
            forms,
            {"Probe": lambda: studio.offers_probes, "Selection": lambda: studio.document.selection.colliders},
        )
        self._studio, self.forms = studio, forms
        self._selection, self._character = studio.document.selection, (studio.controller, studio.probe)
        self.is_open: bool = True
        self._opened_by_selection = False
        self._fallback = "Body"  # This tab comes back when the selection's goes.
        self.tabBarClicked.connect(
            lambda place: self.set_open(place != self.currentIndex() or not self.is_open)
        )
        self.currentChanged.connect(self._fit_soon)
        studio.changed.connect(self._follow_selection)
        studio.changed.connect(self._follow_character)
        studio.changed_throttled.connect(self._hide_empty)

    def set_open(self, opening: bool = True) -> None:
        """Closed, they are only their tabs, which leaves the room to the stages."""
        self._opened_by_selection = False
        if opening != self.is_open:
            self.is_open, bar = opening, self.tabBar()
            self.setMaximumHeight(_NO_LIMIT if opening else bar.sizeHint().height())
            height = _LEAST_HEIGHT if opening else bar.sizeHint().height()
            self.setMinimumHeight(bar.sizeHint().height())
            self._take_height(height)
            if stack := self.forms[self.chosen].parentWidget():
                stack.setVisible(opening)
            bar.setProperty("closed", not opening)
            bar.style().polish(bar)
            bar.update()
            self._fit_soon()

    def show_form(self, name: str) -> None:
        self.choose(name)
        self.set_open()

    def edit_ground_check(self) -> None:
        """The view comes near enough for the check and its handles to be seen."""
        studio = self._studio
        if studio.probe is not GAME_PROBE:
            studio.choose_probe(GAME_PROBE.name)
            studio.show_message("")  # An import may still be saying that another probe stands in.
        self.show_form("Probe")
        soles, around = studio.scene.capsule.position, (_HEIGHTS_AROUND * studio.scene.capsule.height,) * 2
        studio.frame((soles - around, soles + around))

    def _fit(self) -> None:
        """A long form takes room from the stages."""
        if self.is_open and (form := self.forms[self.chosen].content.widget()):
            needed = max(form.heightForWidth(form.width()), form.sizeHint().height())
            if self.chosen == "Probe" and self._studio.probe is GAME_PROBE:
                needed = self._splitter.height()  # A pasted line adds rows, and this probe has one stage.
            most = round(self._splitter.height() * _MAX_SHARE)
            height = max(min(needed + self.tabBar().height(), most), _LEAST_HEIGHT)
            self._take_height(height)

    def _fit_soon(self) -> None:
        """A form is measured later, once it has laid out its rows."""
        QTimer.singleShot(0, self, self._fit)

    @property
    def _splitter(self) -> QSplitter:
        parent = self.parentWidget()
        assert isinstance(parent, QSplitter)
        return parent

    def _take_height(self, height: int) -> None:
        self._splitter.setSizes([max(self._splitter.height() - height, 1), height])

    def focus_first_field(self) -> None:
        self.show_form("Selection" if self.has_content("Selection") else "Body")
        field = next(each for each in self.findChildren(QLineEdit) if each.isVisible())
        field.setFocus(Qt.FocusReason.TabFocusReason)

    def _follow_character(self) -> None:
        if (chosen := (self._studio.controller, self._studio.probe)) != self._character:
            self._character = chosen
            self._fit_soon()

    def _follow_selection(self) -> None:
        selection = self._studio.document.selection
        if selection != self._selection:
            self._selection = selection
            if selection.stop is not None:  # A path's fields have come, or grown.
                self._fit_soon()
            if selection.colliders:
                unasked = self._opened_by_selection or not self.is_open
                self._fallback = self._fallback if self.chosen == "Selection" else self.chosen
                self.show_form("Selection")
                self._opened_by_selection = unasked
            elif self._opened_by_selection:
                self.set_open(False)

    def _hide_empty(self) -> None:
        if not self.has_content(self.chosen):
            self.choose(self._fallback if self.has_content(self._fallback) else "Body")
        self.hide_empty()


def _form_page(form: Callable[[], QWidget], name: str) -> Page[QScrollArea]:
    return Page(lambda: scrolling(form(), name))
