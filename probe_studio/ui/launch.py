"""Starting the program."""

import os
import signal
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import (
    QEventLoop,
    QMessageLogContext,
    QStandardPaths,
    Qt,
    QTimer,
    QtMsgType,
    qInstallMessageHandler,
)
from PySide6.QtWidgets import QApplication, QLabel

from probe_studio.common.errors import UserError
from probe_studio.ui.dialogs.failure import show_exception
from probe_studio.ui.theme import apply_palette, theme_named
from probe_studio.ui.window import Window

if TYPE_CHECKING:
    from probe_studio.plugins.choice import Choice

_HEADLESS_HINT = "The commands that `probe-studio --help` lists need none"
_FIRST_FRAME = 60  # Milliseconds, in which the window is painted before anything competes with it.
_TO_BE_SHOWN = 0.25  # Seconds. A window that starts minimised never is.
_LIBRARIES = "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"


def open_window(path: Path | None, choice: "Choice | None", controller: str = "") -> int:
    application = _start_qt()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends it at once, and the draft stays.
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppDataLocation)
    window = Window(Path(os.environ.get("PROBE_STUDIO_HOME") or data))
    _show_empty(window)
    if not window.isVisible():  # The user has closed the window already.
        return 0

    # The rest is loaded only now that the window is there.
    from probe_studio.physics import kernel_loader
    from probe_studio.ui.actions.opening import apply_probe_choice, offer_recovery, open_any
    from probe_studio.ui.wiring import build_ui
    from probe_studio.ui.workbench import open_benches

    start_loading = kernel_loader.load_in_background()
    bench = build_ui(window)
    sys.excepthook = show_exception

    def begin() -> None:
        start_loading()
        if path:
            open_any(bench, path)
        else:
            bench.files.reopen_last_scene()
        # The user may quit while any of these waits.
        if bench in open_benches:
            offer_recovery(bench)
        if choice and bench in open_benches:
            apply_probe_choice(bench, choice)
        if controller and bench in open_benches:
            bench.user_controllers.load_as_named(controller)

    QTimer.singleShot(_FIRST_FRAME, window, begin)
    return application.exec()


def _show_empty(window: Window) -> None:
    """Returns once it is painted. Input waits for the parts that will take it."""
    apply_palette(theme_named(window.preferences.get("theme", "system")))
    note = QLabel("Starting…", alignment=Qt.AlignmentFlag.AlignCenter)
    note.setEnabled(False)
    window.setCentralWidget(note)
    window.show()
    ends = time.monotonic() + _TO_BE_SHOWN
    while not window.windowHandle().isExposed() and time.monotonic() < ends:
        time.sleep(0.001)
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)


def _start_qt() -> QApplication:
    chosen = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    if sys.platform not in ("win32", "darwin") and not chosen:
        raise UserError(f"there is no display to open the window on (DISPLAY is not set). {_HEADLESS_HINT}")
    said: list[str] = []

    def instead_of_aborting(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
        said.append(message)
        if kind == QtMsgType.QtFatalMsg:
            display = os.environ.get("DISPLAY")
            cause = (
                f"the display {display} does not answer"
                if any("could not connect to display" in each for each in said)
                else f"Qt says: {said[0].splitlines()[0]} On Debian, try: apt-get install {_LIBRARIES}"
            )
            print(
                f"probe-studio: the window cannot be opened: {cause}. {_HEADLESS_HINT}",
                file=sys.stderr,
                flush=True,
            )
            os._exit(2)  # Qt aborts as soon as this returns.

    qInstallMessageHandler(instead_of_aborting)
    application = QApplication(["probe-studio"])
    qInstallMessageHandler(None)
    application.setApplicationName("probe-studio")
    return application
