"""The manual's window: its pages, a search of them, and the way back."""

from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QMargins, QSignalBlocker, QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QWidget

from probe_studio.common.bundled import DOCS, README
from probe_studio.common.files import text_if_any
from probe_studio.common.manual import anchor_of, link_target, manual_pages, search, sections_of
from probe_studio.ui.controls.markdown_view import MarkdownView
from probe_studio.ui.controls.widgets import OneLineLabel, button, column, row
from probe_studio.ui.dialogs.fitting import fit_to_screen
from probe_studio.ui.state.studio import Studio

_LARGEST, _AROUND = QSize(1160, 900), QMargins(30, 30, 30, 30)


class _Visit(NamedTuple):
    page: Path
    scroll: int


class Manual(QDialog):
    def __init__(self, parent: QWidget, studio: Studio) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Probe Studio manual")
        self._studio, self._theme, self.page = studio, studio.theme, README
        self._pages = {page: sections_of(page) for page in manual_pages()}
        self._listed = [sections[0] for sections in self._pages.values()]
        self._behind: list[_Visit] = []
        self._ahead: list[_Visit] = []

        self.query = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.contents, self.view, self.status = QListWidget(), MarkdownView(), OneLineLabel()
        self.back = button("‹ Back", lambda: self._return(self._behind, self._ahead), "Alt+Left")
        self.forward = button("Forward ›", lambda: self._return(self._ahead, self._behind), "Alt+Right")
        self.back.setShortcut(QKeySequence.StandardKey.Back)
        self.forward.setShortcut(QKeySequence.StandardKey.Forward)
        for part, name in ((self.query, "Search"), (self.contents, "Pages"), (self.view, "Page")):
            part.setAccessibleName(name)
        self.query.setFixedWidth(240)
        self.contents.setFixedWidth(240)
        self.contents.setWordWrap(True)
        self.contents.setSpacing(2)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        top = row(self.query, self.back, self.forward, self.status, margins=(8, 6))
        top.setStretchFactor(self.status, 1)
        self.setLayout(column(top, row(self.contents, self.view, margins=(8, 0))))
        self.resize(parent.size().shrunkBy(_AROUND).boundedTo(_LARGEST))

        self.query.textChanged.connect(self._list)
        self.query.returnPressed.connect(self._next_result)
        self.contents.currentRowChanged.connect(self._choose)
        self.view.anchorClicked.connect(self.follow)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self._begin_search)
        studio.changed_throttled.connect(self._follow_theme)
        self._list()

    def open_page(self, page: Path, anchor: str = "") -> None:
        if not self.view.document().isEmpty():
            self._behind.append(self._here)
            self._ahead.clear()
        self._show(page, anchor)

    def follow(self, link: QUrl) -> None:
        if link.scheme():
            opened = QDesktopServices.openUrl(link)
            self.status.setText("" if opened else f"No browser could open {link.toString()}")
        elif (target := link_target(self.page, link.path())).is_file():
            self.open_page(target, link.fragment())
        else:
            self.status.setText(f"{link.path().removeprefix('../')} is in Probe Studio's source repository.")

    @property
    def _here(self) -> _Visit:
        return _Visit(self.page, self.view.verticalScrollBar().value())

    def _show(self, page: Path, anchor: str = "") -> None:
        self.page, text = page, text_if_any(page)
        if page.suffix == ".md":
            self.view.show_markdown(text, page.parent, self._theme)
        else:
            self.view.show_source(text)
        self.view.scroll_to(anchor, self.query.text().split(), self._theme)
        self.back.setEnabled(bool(self._behind))
        self.forward.setEnabled(bool(self._ahead))
        self.status.setText("" if page in self._pages else page.name)
        self._mark_page()

    def _restore(self, visit: _Visit) -> None:
        self._show(visit.page)
        self.view.verticalScrollBar().setValue(visit.scroll)

    def _return(self, source: list[_Visit], other: list[_Visit]) -> None:
        other.append(self._here)
        self._restore(source.pop())

    def _follow_theme(self) -> None:
        if self._theme != self._studio.theme:
            self._theme = self._studio.theme
            self._restore(self._here)

    def _list(self) -> None:
        query, pages = self.query.text().strip(), self._pages
        every = [section for sections in pages.values() for section in sections]
        self._listed = search(every, query) if query else [sections[0] for sections in pages.values()]
        with QSignalBlocker(self.contents):
            self.contents.clear()
            for page, heading, _ in self._listed:
                title = pages[page][0].heading
                indent = "    " if not query and page != README and page.parent != DOCS else ""
                self.contents.addItem(indent + title if heading == title else f"{title} › {heading}")
        self.status.setText("" if self._listed else f"No page has “{query}”.")
        if not query:
            self.view.setExtraSelections([])
        self._mark_page()

    def _mark_page(self) -> None:
        if not self.query.text().strip():
            with QSignalBlocker(self.contents):
                self.contents.setCurrentRow(
                    list(self._pages).index(self.page) if self.page in self._pages else -1
                )

    def _choose(self, place: int) -> None:
        if place >= 0:
            self.open_page(self._listed[place].page, anchor_of(self._listed[place].heading))

    def _next_result(self) -> None:
        if self._listed:
            self.contents.setCurrentRow((self.contents.currentRow() + 1) % len(self._listed))

    def _begin_search(self) -> None:
        self.query.setFocus()
        self.query.selectAll()


def show_manual(parent: QWidget, studio: Studio, page: Path | None = None) -> None:
    """A window has one manual, which stays where it was left unless a page is asked for."""
    known = parent.findChild(Manual)
    manual = known or Manual(parent, studio)
    fit_to_screen(manual)
    manual.show()
    if page or not known:
        manual.query.clear()
        manual.open_page(page or README)
        manual.view.setFocus()
    manual.raise_()
    manual.activateWindow()
