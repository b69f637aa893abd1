"""Work that must be waited for, such as reading a large file. Meanwhile the window paints, and can cancel."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QProgressDialog, QPushButton, QWidget

from probe_studio.common.errors import Cancelled
from probe_studio.common.files import one_line
from probe_studio.ui.controls.widgets import label
from probe_studio.ui.cursor import busy_cursor
from probe_studio.ui.tasks import Task

T = TypeVar("T")

_MINIMUM_DURATION = 400  # Milliseconds. Work that is done by then shows no dialog.
_WIDTH = 360


def waited_for(
    window: QWidget,
    doing: str,
    work: Callable[[Callable[[], None]], T],
    if_cancelled: Callable[[], object] = lambda: None,
) -> T:
    """Returns or raises what the work does, or raises Cancelled.

    Cancelled work runs on until it ends, or calls the function that it is given. So it must change nothing
    that is on show. `if_cancelled` follows it, on a thread.
    """
    dialog, results = _Progress(window, doing), list[Future[T]]()
    task = Task(dialog, None)

    def finish(result: Future[T]) -> None:
        results.append(result)
        dialog.until_shown.quit()
        dialog.accept()

    for signal in (dialog.canceled, dialog.rejected):
        signal.connect(task.cancel)
    task.start(lambda report: work(partial(report, None)), finish)
    with busy_cursor():  # Input is kept for later until the dialog is there to block it.
        dialog.until_shown.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    if dialog.isVisible():
        dialog.exec()
    task.cancel()
    dialog.reset()
    dialog.deleteLater()
    if not results:
        task.after_work(if_cancelled)
        raise Cancelled
    return results[0].result()


def waited_for_game(window: QWidget, doing: str, work: Callable[[], T]) -> T:
    """For work that runs the user's game from this process. It leaves no engine running."""
    from probe_studio.engines.godot.engine import close_engines

    def then_closed(_: object) -> T:
        try:
            return work()
        finally:
            close_engines()

    return waited_for(window, doing, then_closed)


class _Progress(QProgressDialog):
    def __init__(self, parent: QWidget, doing: str) -> None:
        super().__init__(parent, maximum=0)
        self.until_shown = QEventLoop(self)
        self.setWindowTitle("Probe Studio")
        self.setModal(True)
        self.setLabel(label(f"{one_line(doing)}…", wrap=True))
        for cancel in self.findChildren(QPushButton):  # Escape cancels too, and a stray Space must not.
            cancel.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            cancel.setAutoDefault(False)
        self.setMinimumWidth(_WIDTH)
        self.setMinimumDuration(_MINIMUM_DURATION)
        self.setValue(0)  # That duration is counted from here.

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.until_shown.quit()
