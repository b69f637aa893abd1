"""What the user sees of a fault in the program itself."""

import sys
import traceback
from types import TracebackType

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from probe_studio.ui.dialogs.asking import message_box
from probe_studio.ui.window import Window

_shown: set[tuple[str, int | None]] = set()  # The places whose exception is on show.


def show_exception(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Not modal, and once for each place, so that a fault in painting cannot keep the user from saving."""
    details = "".join(traceback.format_exception(kind, error, trace))
    print(details, file=sys.stderr)
    place = next(((each.filename, each.lineno) for each in reversed(traceback.extract_tb(trace))), ("", None))
    open_windows = [
        each for each in QApplication.topLevelWidgets() if isinstance(each, Window) and each.isVisible()
    ]
    if place in _shown or not open_windows:
        return
    _shown.add(place)
    window = next((each for each in open_windows if each.isActiveWindow()), open_windows[0])

    def show() -> None:
        text = "Something went wrong in Probe Studio. Your scene can still be saved."
        box = message_box(window, QMessageBox.Icon.Critical, f"{text}\n\n{kind.__name__}: {error}")
        box.setDetailedText(details)
        box.setModal(False)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.finished.connect(lambda: _shown.discard(place))
        box.show()

    QTimer.singleShot(0, window, show)
