"""Work that must be waited for, such as reading a large file. Meanwhile the window paints, and can cancel."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from probe_studio.common.errors import Cancelled
from probe_studio.common.files import one_line
from probe_studio.common.garbage import making_things_to_stay
from probe_studio.ui.controls.widgets import button, column, label, row

T = TypeVar("T")

_PATIENCE: float | None = 0.03  # Seconds. Work that is done by then shows no dialog.
_POLL = 10  # Milliseconds.
_WIDTH = 360


def waited_for(
    window: QWidget, doing: str, work: Callable[[], T], if_cancelled: Callable[[], object] = lambda: None
) -> T:
    """Returns or raises what the work does, or raises Cancelled.

    Cancelled work runs on to its end, so it must change nothing that is on show. `if_cancelled` follows it.
    """

    def done() -> T:
        with making_things_to_stay():
            return work()

    thread = ThreadPoolExecutor(1)
    job = thread.submit(done)
    thread.shutdown(wait=False)
    if not wait([job], _PATIENCE).done:
        dialog = _Waiting(window, doing, job.done)
        finished = dialog.exec()
        dialog.deleteLater()
        if not finished:
            job.add_done_callback(lambda _: if_cancelled())
            raise Cancelled
    return job.result()


class _Waiting(QDialog):
    def __init__(self, parent: QWidget, doing: str, is_done: Callable[[], bool]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Probe Studio")
        self.doing, bar = label(f"{one_line(doing)}…", wrap=True), QProgressBar(maximum=0)
        bar.setFixedHeight(14)
        cancel = button("Cancel", self.reject)
        self.setLayout(column(self.doing, row(bar, cancel, spacing=12), margins=(16, 12), spacing=10))
        self.setFixedWidth(_WIDTH)
        poll = QTimer(self, interval=_POLL)
        poll.timeout.connect(lambda: self.accept() if is_done() else None)
        self.finished.connect(poll.stop)
        poll.start()
