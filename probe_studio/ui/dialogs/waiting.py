"""Work that must be waited for, such as reading a large file. Meanwhile the window paints, and can cancel."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from probe_studio.common.errors import Cancelled
from probe_studio.common.files import one_line
from probe_studio.ui.controls.widgets import button, column, label, row

T = TypeVar("T")

_PATIENCE: float | None = 0.045  # Seconds. Work that is done by then shows no dialog.
_LARGE_FILE = 2**21  # Bytes.
_POLL = 10  # Milliseconds.
_WIDTH = 360


def started(work: Callable[[], T]) -> Future[T]:
    """Its thread does not keep the program from ending, as an executor's would."""
    job = Future[T]()

    def run() -> None:
        try:
            result = work()
        except BaseException as error:
            job.set_exception(error)
        else:
            job.set_result(result)

    threading.Thread(target=run, daemon=True).start()
    return job


def ends_soon(job: Future[T]) -> bool:
    return bool(wait([job], _PATIENCE).done)


def waited_for(
    window: QWidget,
    doing: str,
    work: Callable[[Callable[[], None]], T],
    if_cancelled: Callable[[], object] = lambda: None,
    *,
    reading: Path | None = None,
) -> T:
    """Returns or raises what the work does, or raises Cancelled.

    Cancelled work runs on until it ends, or calls the function that it is given. So it must change nothing
    that is on show. `if_cancelled` follows it. If it is `reading` a large file, the dialog comes at once.
    """
    cancelled = threading.Event()

    def stop_if_cancelled() -> None:
        if cancelled.is_set():
            raise Cancelled

    job = started(lambda: work(stop_if_cancelled))
    if _is_large(reading) or not ends_soon(job):
        dialog = _Waiting(window, doing, job.done)
        dialog.rejected.connect(cancelled.set)
        if not dialog.exec():
            cancelled.set()  # Quitting ends the dialog without rejecting it.
            job.add_done_callback(lambda _: if_cancelled())
        dialog.deleteLater()
    stop_if_cancelled()
    return job.result()


def _is_large(path: Path | None) -> bool:
    return path is not None and os.path.isfile(path) and path.stat().st_size > _LARGE_FILE


class _Waiting(QDialog):
    def __init__(self, parent: QWidget, doing: str, is_done: Callable[[], bool]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Probe Studio")
        self.doing, bar = label(f"{one_line(doing)}…", wrap=True), QProgressBar(maximum=0)
        bar.setFixedHeight(14)
        cancel = button("Cancel", self.reject)
        cancel.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Escape cancels too, and a stray Space must not.
        self.setLayout(column(self.doing, row(bar, cancel, spacing=12), margins=(16, 12), spacing=10))
        self.setFixedWidth(_WIDTH)
        poll = QTimer(self, interval=_POLL)
        poll.timeout.connect(lambda: self.accept() if is_done() else None)
        self.finished.connect(poll.stop)
        poll.start()
