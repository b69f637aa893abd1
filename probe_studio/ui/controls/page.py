"""A place for a panel that may never be looked at, so that a start pays only for what is in sight."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

Content = TypeVar("Content", bound=QWidget)


class Page(QWidget, Generic[Content]):
    """A page's content is built, whole, when it is first shown or asked for."""

    def __init__(self, build: Callable[[], Content]) -> None:
        super().__init__()
        self._build, self._layout = build, QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)

    @cached_property
    def content(self) -> Content:
        made = self._build()
        self._layout.addWidget(made)
        self._put_in_tab_order()
        return made

    def showEvent(self, event: QShowEvent) -> None:
        self.content.show()

    def _put_in_tab_order(self) -> None:
        """Qt puts new widgets at the end of the window's order, and they belong where the page is."""
        order: list[QWidget] = [self]
        each = self.nextInFocusChain()
        while each and each is not self:
            if (
                self.isAncestorOf(each)
                and each.focusPolicy() & Qt.FocusPolicy.TabFocus
                and not each.focusProxy()
            ):
                order.append(each)
            each = each.nextInFocusChain()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # Qt orders only widgets that can take the focus.
        for before, after in pairwise(order):
            QWidget.setTabOrder(before, after)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
