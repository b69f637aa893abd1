"""Tabs that come and go with what they have to show."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTabWidget, QWidget


class Tabs(QTabWidget):
    def __init__(
        self, name: str, pages: Mapping[str, QWidget], content: Mapping[str, Callable[[], object]]
    ) -> None:
        """`content` says whether a page has something to show. A page that it leaves out always has."""
        super().__init__()
        self.titles, self._content = list(pages), content
        self.tabBar().setAccessibleName(name)
        for title, page in pages.items():
            self.addTab(page, title)

    @property
    def chosen(self) -> str:
        return self.titles[self.currentIndex()]

    def has_content(self, title: str) -> bool:
        return title not in self._content or bool(self._content[title]())

    def choose(self, title: str) -> None:
        place = self.titles.index(title)
        with QSignalBlocker(self):
            self.setTabVisible(place, True)
        self.setCurrentIndex(place)

    def hide_empty(self) -> None:
        """The chosen tab stays, even if it is empty."""
        for place, title in enumerate(self.titles):
            if (shown := title == self.chosen or self.has_content(title)) != self.isTabVisible(place):
                self.setTabVisible(place, shown)
